"""Where descents start: the best few of many orientations, each unlike the others."""

import numpy as np

from ..arrays import Float64Array, Int64Array
from ..constructors import axes_about
from .clouds import Cloud, hemisphere
from .descent import Poses
from .families import PAD, Family

STARTS = 6
# Orientations whose axes are closer than this cosine would end at the same shape.
ALIKE = np.cos(np.radians(15))


def _rolled(rotations: Float64Array, count: int) -> Float64Array:
    """Each rotation turned about its Z, in `count` steps of a quarter turn."""
    angles = np.arange(count) * (0.5 * np.pi / count)
    turns = np.tile(np.eye(3), (count, 1, 1))
    turns[:, 0, 0] = turns[:, 1, 1] = np.cos(angles)
    turns[:, 1, 0], turns[:, 0, 1] = np.sin(angles), -np.sin(angles)
    return (rotations[:, None] @ turns).reshape(-1, 3, 3)


EACH_AXIS = np.array([np.roll(np.eye(3), shift, axis=0) for shift in range(3)])
AXIS_ROTATIONS = np.concatenate([EACH_AXIS, axes_about(hemisphere(96))])
# One of any box's axes is within 55 degrees of Z, which is the upper 43% of a hemisphere.
BOX_ROTATIONS = np.concatenate(
    [_rolled(EACH_AXIS, 12), _rolled(axes_about(hemisphere(96)[54:]), 6)]
)


def starting_poses(family: Family, clouds: list[Cloud], outlines: Float64Array) -> Poses:
    """The same number of enclosing shapes for each cloud, in one run of rows a cloud."""
    count = len(clouds)
    if not family.can_turn:
        rotations = np.tile(np.eye(3), (count, 1, 1, 1))
    else:
        turns = AXIS_ROTATIONS if family.kind.is_round else BOX_ROTATIONS
        turned = np.array([cloud.principal for cloud in clouds])[:, None] @ turns
        rotations = np.concatenate([np.tile(EACH_AXIS, (count, 1, 1, 1)), turned], axis=1)
    local = rotations.transpose(0, 1, 3, 2).reshape(count, -1, 3) @ outlines
    local = local.reshape(-1, *outlines.shape[1:])
    middle = 0.5 * (local.min(axis=2) + local.max(axis=2))
    local -= middle[..., None]
    height, extents = family.guess(local)
    middle[:, 2] += height
    volumes = family.volume(extents + PAD).reshape(count, -1)
    rows = _best_unlike(volumes, rotations, slice(2 if family.kind.is_round else 0, 3))
    axes = rotations.reshape(-1, 3, 3)[rows]
    return Poses((axes @ middle[rows, :, None])[..., 0], axes, extents[rows])


def _best_unlike(volumes: Float64Array, rotations: Float64Array, compared: slice) -> Int64Array:
    count, choices = volumes.shape
    axes, chosen = rotations[..., compared], []
    for _ in range(min(STARTS, choices)):
        best = volumes.argmin(axis=1)
        chosen.append(best + choices * np.arange(count))
        cosines = axes[np.arange(count), best].transpose(0, 2, 1)[:, None] @ axes
        is_alike = (np.abs(cosines) > ALIKE).any(axis=3).all(axis=2)
        volumes = np.where(is_alike, np.inf, volumes)
    return np.transpose(chosen).ravel()
