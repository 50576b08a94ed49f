"""The smallest shape of a kind around points."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ...kinds.table import KINDS
from .. import arguments
from ..arrays import Float64Array
from ..shapes import Shapes, concatenate
from .clouds import Cloud
from .families import FAMILIES, Family
from .search import Fits, smallest
from .tidying import tidy_axes

FIT_KINDS = ("BEST", *(kind.name for kind in KINDS if any(f.kind == kind for f in FAMILIES)))
# Shapes grow by this share of their coordinates, so that rounding leaves no point outside.
ROUNDING = 16 * np.finfo(float).eps
# Clouds are searched together, up to this many of their outline points at once.
BATCH_POINTS = 2048


def fit(points: ArrayLike, kind: str = "BEST", *, taper: bool = True) -> Shapes:
    """The shape of least volume that encloses (N, 3) points.

    `kind` names a bounded kind as `Shapes.kind` does, or is BEST for the smallest of them. Without
    `taper` a capsule has one radius, and BEST leaves out cones.
    """
    return fit_each([points], kind, taper=taper)


def fit_each(
    clouds: Sequence[ArrayLike], kind: str, *, taper: bool = True, margin: ArrayLike = 0.0
) -> Shapes:
    """`fit` for many clouds at once. `margin` is the least clearance, for all or for each."""
    if not isinstance(kind, str) or kind not in FIT_KINDS:
        raise ValueError(f"kind must be one of {', '.join(FIT_KINDS)}, not {kind!r}")
    families = [family for family in FAMILIES if kind in ("BEST", family.kind.name)]
    if not taper:  # A kind that always tapers stays if it was asked for.
        families = [family for family in families if not family.tapers] or families
    margins = np.broadcast_to(
        arguments.sizes("margin", arguments.rows("margin", margin)), len(clouds)
    )
    prepared = [Cloud.of(_checked(points)) for points in clouds]
    shapes = {}
    for batch in _batches(prepared):
        winners, found = smallest(families, [prepared[row] for row in batch])
        for place, (row, best) in enumerate(zip(batch, winners, strict=True)):
            shapes[row] = _shape(families[best], found[best], place, prepared[row], margins[row])
    return concatenate(shapes[row] for row in range(len(clouds)))


def _checked(points: ArrayLike) -> Float64Array:
    array = arguments.rows("points", points, (3,))
    if not len(array):
        raise ValueError("points must hold at least one point")
    return arguments.coordinates("points", array)


def _batches(clouds: list[Cloud]) -> Iterator[list[int]]:
    """The clouds' numbers, in groups whose outlines are of a like size."""
    batch: list[int] = []
    for row in np.argsort([len(cloud.outline) for cloud in clouds]).tolist():
        if len(batch) * len(clouds[row].outline) > BATCH_POINTS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


def _shape(family: Family, fits: Fits, place: int, cloud: Cloud, margin: float) -> Shapes:
    center = cloud.origin + cloud.scale * fits.center[place]
    rounding = ROUNDING * (np.abs(cloud.origin).max() + cloud.scale) * (cloud.scale > 0)
    extents = family.grown(cloud.scale * fits.extents[place], margin + rounding)
    axes, extents = tidy_axes(family, fits.axes[place], extents)
    code = np.array([family.kind.code], np.uint8)
    return Shapes(code, extents[None], np.ones(1, bool), center[None], axes[None])
