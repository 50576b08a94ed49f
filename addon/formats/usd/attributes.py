"""Reads one prim's attributes as time samples, and refuses values that are no shape."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from math import ceil, floor
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from pxr import Usd, UsdGeom

from ...geometry.arrays import Float64Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import AFFINE_TOLERANCE
from ...kinds.table import KIND_NAMES, kind_named
from ..scene_graph import IDENTITY, WHITE, Color, LocalShape, Matrix4, checked_size
from ..time_samples import TimeSamples, sampled, without_gaps
from . import schema
from .shapes import GPRIM_TYPES

T = TypeVar("T")
TimeCode: TypeAlias = "float | Usd.TimeCode"

# Where there are no samples, this gives the default.
EARLIEST = Usd.TimeCode.EarliestTime()
MAX_FRAMES = 1_000_000
MATRIX_LIMITS = np.repeat([MAX_MAGNITUDE, AFFINE_TOLERANCE], (12, 4)).reshape(4, 4)
COLOR_ATTRIBUTES = ("primvars:displayColor", "primvars:displayOpacity")
# Rotations that take Z onto each value of `axis`.
AXIS_ROTATIONS = {"X": IDENTITY[[2, 0, 1, 3]], "Y": IDENTITY[[1, 2, 0, 3]], "Z": IDENTITY}


class TimeMapping:
    """Turns a stage's time codes into the scene's frames, so that a second stays a second."""

    def __init__(self, stage: Usd.Stage, frames_per_second: float) -> None:
        rate = stage.GetTimeCodesPerSecond()
        if not 0 < rate < np.inf:
            raise ValueError(f"timeCodesPerSecond must be greater than zero, not {rate!r}")
        is_same = abs(rate / frames_per_second - 1) < 1e-6  # Blender's rate is a float32.
        self.codes_per_frame = 1.0 if is_same else rate / frames_per_second

    def frame_of(self, time: TimeCode, earliest: float) -> float:
        """`earliest` is the frame that stands for `EARLIEST`."""
        return time / self.codes_per_frame if isinstance(time, int | float) else earliest

    def samples(
        self, codes: list[float], read: Callable[[TimeCode], T], between: bool = True
    ) -> TimeSamples[T]:
        """Reads at the time codes, and at the frames `between`, as USD interpolates its own way."""
        if len(codes) < 2:
            return TimeSamples(read(EARLIEST))
        code_of = {code / self.codes_per_frame: code for code in codes}
        if not max(map(abs, code_of)) <= MAX_FRAMES:
            raise ValueError(f"it is animated beyond frame {MAX_FRAMES:,}")
        for start, end in pairwise(list(code_of) if between else ()):
            for frame in range(floor(start) + 1, ceil(end)):
                code_of[frame] = frame * self.codes_per_frame
        return sampled(sorted(code_of), lambda frame: read(code_of[frame]))


def sample_times(attributes: Iterable[Usd.Attribute]) -> list[float]:
    varying = [attribute for attribute in attributes if attribute.ValueMightBeTimeVarying()]
    return Usd.Attribute.GetUnionedTimeSamples(varying) if varying else []


def read_matrix(
    xform_ops: list[UsdGeom.XformOp], prim: Usd.Prim, timing: TimeMapping
) -> TimeSamples[Matrix4]:
    if not xform_ops:
        return TimeSamples(IDENTITY)
    xformable = UsdGeom.Xformable(prim)
    return timing.samples(
        sample_times([xform_op.GetAttr() for xform_op in xform_ops]),
        lambda time: checked_matrices(xformable.GetLocalTransformation(xform_ops, time)),
    )


def checked_matrices(given: ArrayLike) -> Float64Array:
    """USD's matrices, which are for row vectors, as ours."""
    matrices = np.array(given).swapaxes(-1, -2)
    if not (np.abs(matrices - IDENTITY) <= MATRIX_LIMITS).all():
        raise ValueError(
            f"its transform must be finite, affine and within {MAX_MAGNITUDE:g} of zero"
        )
    return matrices


def read_shape(
    prim: Usd.Prim, shape_op: UsdGeom.XformOp | None, timing: TimeMapping
) -> TimeSamples[LocalShape] | None:
    """The shape of a prim, placed by its shape xformOp if it has one. None for another prim."""
    type_name = prim.GetTypeName()
    if type_name == "Mesh":
        return _described_shape(prim, shape_op, timing)
    if type_name not in GPRIM_TYPES:
        return None
    gprim_type, kind = GPRIM_TYPES[type_name]
    attributes = {name: prim.GetAttribute(name) for name in gprim_type.size_names}
    axis = prim.GetAttribute("axis").Get() if "height" in attributes else "Z"
    if axis not in AXIS_ROTATIONS:
        raise ValueError(f"axis must be X, Y or Z, not {axis!r}")

    def shape_at(time: TimeCode) -> LocalShape:
        sizes = [checked_size(name, item.Get(time)) for name, item in attributes.items()]
        transform = _shape_transform(shape_op, time)
        if axis != "Z":
            transform = transform @ AXIS_ROTATIONS[axis]
        return gprim_type.read(sizes, transform)

    # A tapered capsule's offset cancels only at the samples.
    times = _shape_times(attributes.values(), shape_op)
    shapes = timing.samples(times, shape_at, between=not shape_op)
    # A tapered type may read as a plainer kind at some times. Its own kind holds every sample.
    if shapes.varies and any(shape.code != shapes.first.code for shape in shapes.values):
        return shapes.map(lambda shape: shape._replace(code=kind.code))
    return shapes


def _described_shape(
    prim: Usd.Prim, shape_op: UsdGeom.XformOp | None, timing: TimeMapping
) -> TimeSamples[LocalShape] | None:
    """The shape that one of our meshes left in place of, unless its points were changed since."""
    if not prim.HasAttribute(schema.CHECKSUM):
        return None
    names = (schema.KIND, schema.CAPS, schema.EXTENT, schema.CHECKSUM, "points")
    attributes = [prim.GetAttribute(name) for name in names]

    def shape_at(time: TimeCode) -> LocalShape | None:
        name, caps, extent, expected, points = (item.Get(time) for item in attributes)
        if name not in KIND_NAMES or extent is None or schema.checksum(points or ()) != expected:
            return None
        kind, sizes = kind_named(name), tuple(checked_size(schema.EXTENT, part) for part in extent)
        own = prim.GetAttribute(schema.SHAPE_TRANSFORM).Get()
        transform = checked_matrices(own) if own else _shape_transform(shape_op, time)
        return LocalShape(kind.code, sizes, bool(caps) or not kind.can_open, transform)

    return without_gaps(timing.samples(_shape_times(attributes, shape_op), shape_at, between=False))


def _shape_transform(shape_op: UsdGeom.XformOp | None, time: TimeCode) -> Matrix4:
    return checked_matrices(shape_op.GetOpTransform(time)) if shape_op else IDENTITY


def _shape_times(
    attributes: Iterable[Usd.Attribute], shape_op: UsdGeom.XformOp | None
) -> list[float]:
    return sample_times([*attributes, shape_op.GetAttr()] if shape_op else attributes)


def read_color(
    prim: Usd.Prim, inherited: TimeSamples[Color] | None, timing: TimeMapping
) -> TimeSamples[Color] | None:
    """Of several colours, the first."""
    attributes = [
        item if item.HasAuthoredValue() else None
        for item in map(prim.GetAttribute, COLOR_ATTRIBUTES)
    ]
    if not any(attributes):
        return inherited
    above = inherited.first if inherited else WHITE

    def color_at(time: TimeCode) -> Color:
        rgb, alpha = (item and item.Get(time) for item in attributes)
        return (*(_first(rgb, 3) or above[:3]), *(_first(alpha, 1) or above[3:]))

    return timing.samples(sample_times([item for item in attributes if item]), color_at)


def read_visibility(
    prim: Usd.Prim, inherited: TimeSamples[bool] | None, timing: TimeMapping
) -> TimeSamples[bool] | None:
    attribute = prim.GetAttribute("visibility")
    if not attribute.HasAuthoredValue():
        return inherited
    times = sample_times([attribute])
    if inherited and inherited.varies:
        times = sorted({*times, *(frame * timing.codes_per_frame for frame in inherited.times)})

    def visible_at(time: TimeCode) -> bool:
        frame = timing.frame_of(time, -np.inf)
        return attribute.Get(time) != "invisible" and (not inherited or inherited.at(frame))

    return timing.samples(times, visible_at, between=False)


def _first(values: ArrayLike | None, count: int) -> list[float]:
    numbers = [] if values is None else np.ravel(values)[:count].tolist()
    return numbers if len(numbers) == count and isinstance(numbers[0], float) else []
