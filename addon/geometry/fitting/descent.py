"""Shrinks shapes around points, by a primal-dual interior point method on the log of the volume."""

from typing import NamedTuple

import numpy as np

from ..arrays import Float64Array
from .families import PAD, Family

ITERATIONS = 24
# Each iteration aims to leave this share of the distance to the optimum.
CENTERING = 0.2
# A step goes at most this share of the way to a constraint.
TO_BOUNDARY = 0.95
# Stands in for the curvature that the model leaves out. More stalls a cone short of its tip.
DAMPING = 0.02
# In radians, and in shares of the shape's width.
LARGEST_STEP = 0.3
# Below this error in the log of the volume, the equations lose their digits.
LEAST_ERROR = 1e-9
DIFFERENCES = np.concatenate([np.zeros((1, 3)), 1e-6 * np.eye(3)])

# How a point moves along X, Y and Z in a step of position and rotation, from (1, x, y, z).
MOTION = np.zeros((3, 6, 4))
MOTION[:, :3, 0] = np.eye(3)
MOTION[:, 3:, 1:] = np.cross(np.eye(3)[None], np.eye(3)[:, None]).transpose(0, 2, 1)


class Poses(NamedTuple):
    """B shapes of one family."""

    center: Float64Array
    axes: Float64Array
    extents: Float64Array

    def local(self, points: Float64Array) -> Float64Array:
        return self.axes.transpose(0, 2, 1) @ (points - self.center[..., None])


def descend(family: Family, poses: Poses, points: Float64Array, error: float) -> Poses:
    """Locally smallest shapes around (B, 3, M) points, which may be left a hair outside.

    `error` is about how far the log of the volume is from its least, at the start.
    """
    widths = family.widths(poses.extents)
    room = error / 3 * widths * family.steps[:, 6:].any(axis=0)
    poses = poses._replace(extents=poses.extents + room)
    for iteration in range(ITERATIONS):
        local, widths = poses.local(points), family.widths(poses.extents)
        distance, slopes, bend = _constraints(family, local, poses.extents)
        if iteration == 0:
            least = (np.abs(slopes[:, 6:]) * widths[..., None]).sum(axis=1) * (error / 6)
            slack = np.maximum(-distance, least)
            force = error / distance.shape[1] / slack
        left = (force * slack).sum(axis=1, keepdims=True)
        stiffness, excess = force / slack, distance + slack
        target = np.maximum(CENTERING * left, LEAST_ERROR) / distance.shape[1] / slack

        hessian = (slopes * stiffness[:, None]) @ slopes.transpose(0, 2, 1)
        hessian += _damping(local, widths, bend * force[:, None, : local.shape[2]])
        gradient = (slopes @ (target + stiffness * excess)[..., None])[..., 0]
        gradient[:, 6:] += _log_volume_gradient(family, poses.extents, widths)
        step = _solve(family.steps, hessian, -gradient)

        slack_step = -excess - (step[:, None] @ slopes)[:, 0]
        force_step = target - force - stiffness * slack_step
        units = np.concatenate([widths, np.ones_like(widths), widths], axis=1)
        stride = np.abs(step / units).max(axis=1, keepdims=True)
        share = np.minimum(
            _room(slack, slack_step), LARGEST_STEP / np.maximum(stride, LARGEST_STEP)
        )
        slack, force = slack + share * slack_step, force + _room(force, force_step) * force_step
        poses = _moved(poses, share * step)
    return poses


def _constraints(
    family: Family, local: Float64Array, extents: Float64Array
) -> tuple[Float64Array, Float64Array, Float64Array]:
    """(B, C) values that must not be positive, their (B, 9, C) gradients, and the curvature."""
    distance, normal, growth, bend = family.faces(local, extents)
    count, point = len(local), local[:, :, None]
    slopes = np.empty((count, 9, *distance.shape[1:]))
    slopes[:, :3], slopes[:, 6:] = -normal, growth
    for axis, one, other in ((3, 1, 2), (4, 2, 0), (5, 0, 1)):
        slopes[:, axis] = normal[:, one] * point[:, other] - normal[:, other] * point[:, one]
    limits = np.zeros((count, 9, len(family.limits)))
    limits[:, 6:] = family.limits.T
    return (
        np.concatenate([distance.reshape(count, -1), extents @ family.limits.T], axis=1),
        np.concatenate([slopes.reshape(count, 9, -1), limits], axis=2),
        bend,
    )


def _damping(local: Float64Array, widths: Float64Array, curvature: Float64Array) -> Float64Array:
    """(B, 9, 9): the cost of moving points across curved faces, and of any long step."""
    weights = curvature + (DAMPING / local.shape[2] / widths**2)[..., None]
    terms = np.concatenate([np.ones_like(local[:, :1]), local], axis=1)[:, None]
    moments = (terms * weights[:, :, None]) @ terms.transpose(0, 1, 3, 2)
    matrix = np.zeros((len(local), 9, 9))
    matrix[:, :6, :6] = (MOTION @ moments @ MOTION.transpose(0, 2, 1)).sum(axis=1)
    matrix[:, range(3, 6), range(3, 6)] += DAMPING
    matrix[:, range(6, 9), range(6, 9)] = DAMPING / widths**2
    matrix[:, 8, 8] += curvature[:, 2].sum(axis=1)  # A capsule's length moves its balls.
    return matrix


def _log_volume_gradient(
    family: Family, extents: Float64Array, widths: Float64Array
) -> Float64Array:
    logs = np.log(family.volume(extents[:, None] + PAD + DIFFERENCES * widths[:, None]))
    return np.asarray((logs[:, 1:] - logs[:, :1]) / (DIFFERENCES.max() * widths))


def _solve(steps: Float64Array, hessian: Float64Array, right: Float64Array) -> Float64Array:
    """Newton's step among the allowed ones. Scaling and a ridge keep the system regular."""
    reduced = steps @ hessian @ steps.T
    scale = 1 / np.sqrt(reduced.diagonal(axis1=1, axis2=2))
    reduced = reduced * scale[:, None] * scale[..., None] + 1e-14 * np.eye(len(steps))
    return np.linalg.solve(reduced, (right @ steps.T * scale)[..., None])[..., 0] * scale @ steps


def _room(positive: Float64Array, step: Float64Array) -> Float64Array:
    """The share of a step, at most all of it, that leaves every value of a row positive."""
    return np.asarray(
        TO_BOUNDARY / np.maximum(-(step / positive).min(axis=1, keepdims=True), TO_BOUNDARY)
    )


def _moved(poses: Poses, step: Float64Array) -> Poses:
    # Cayley's form of a rotation is orthogonal for any step.
    half = 0.5 * step[:, 3:6]
    cross = (half @ MOTION[:, 3:, 1:].transpose(1, 0, 2).reshape(3, 9)).reshape(-1, 3, 3)
    turn = np.eye(3) + 2 * (cross + cross @ cross) / (1 + (half * half).sum(axis=1))[:, None, None]
    center = poses.center + (poses.axes @ step[:, :3, None])[..., 0]
    return Poses(center, poses.axes @ turn, np.maximum(poses.extents + step[:, 6:], 0.0))
