"""The points of a shape that tools snap to."""

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.arrays import Float64Array
from ...geometry.shapes import Shapes
from ...geometry.support import CORNERS, end_centers, surface_samples
from ...kinds.kind import DISC
from ...kinds.table import kind_of
from ...queries.results import Hit
from ..queries.scene_rays import ray_cast
from . import vectors
from .colliders import colliders

# AUTO takes an end or a tip that the ray passes within this share of the shape's half width.
NEAR_FEATURE = 0.5

AXES = np.concatenate([np.eye(3), -np.eye(3)])


def snapped(
    hit: Hit, direction: Float64Array, target: str
) -> tuple[Float64Array, Float64Array, str]:
    """The position, the normal and the name of the point to snap to, for a hit by a unit ray.

    `target` is SURFACE, AXIS, END, TIP or AUTO. A mesh has only its surface, which has no name.
    """
    shape = None if target == "SURFACE" else hit.shape
    if shape is None:
        return hit.position, -hit.normal if hit.backface else hit.normal, ""
    shape = shape.with_scale_in_sizes()
    features = [
        (position, normal, name)
        for name, (positions, normals) in _features(shape, target).items()
        for position, normal in zip(positions, normals, strict=True)
    ]
    if features:
        offsets = np.array([feature[0] for feature in features]) - hit.position
        misses = np.linalg.norm(np.cross(offsets, direction), axis=1)
        widths = shape.size[0] * np.linalg.norm(shape.axes[0], axis=0)
        is_near = misses <= NEAR_FEATURE * widths[:2].min() / 2
        if target != "AUTO" or is_near.any():
            # Of features in line with the eye, the one on this side wins.
            costs = np.linalg.norm(offsets, axis=1) + 2 * misses
            return features[int(np.where(is_near | (target != "AUTO"), costs, np.inf).argmin())]
    center, axis, half_length = shape.center[0], shape.axes[0, :, 2], shape.length[0] / 2
    along = np.clip((hit.position - center) @ axis / (axis @ axis), -half_length, half_length)
    return center + along * axis, axis / np.linalg.norm(axis), "Axis"


def along_ray(
    origin: ArrayLike, direction: ArrayLike, target: str, with_colliders: bool
) -> tuple[Float64Array, Float64Array, str]:
    """`snapped`, for the first surface along a ray."""
    passed = None if with_colliders else colliders()
    hit = ray_cast(origin, direction, exclude=passed, meshes=True)
    if hit is None:
        raise ValueError("the ray from origin along direction meets no surface")
    return snapped(hit, vectors.unit("direction", direction), target)


def _features(shape: Shapes, target: str) -> dict[str, tuple[Float64Array, Float64Array]]:
    kind = kind_of(shape.codes[0])
    if not kind.is_bounded or target == "AXIS":
        return {}

    def outward(local: Float64Array) -> Float64Array:
        normals = local @ np.linalg.inv(shape.axes[0])
        units: Float64Array = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        return units

    def outermost(local: Float64Array) -> tuple[Float64Array, Float64Array]:
        return surface_samples(shape, local)[0], outward(local)

    poles = AXES[[5, 2]]
    has_discs = kind.section == DISC
    if not kind.is_round:
        tips, ends = {"Corner": outermost(CORNERS)}, {"Face Center": outermost(AXES)}
    else:
        name = "End Center" if kind.has_ends else "Center"
        tips, ends = {"Tip": outermost(poles)}, {name: (end_centers(shape)[0], outward(poles))}
        if has_discs and kind.can_taper:  # Only the narrower end is a tip.
            tips = {"Tip": outermost(poles[[int(shape.radius_top[0] <= shape.radius[0])]])}
    if target == "AUTO":
        return ends if has_discs and not kind.can_taper else tips | ends
    return tips if target == "TIP" else ends
