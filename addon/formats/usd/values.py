"""Reads one prim's attributes as tracks, and refuses values that are no shape."""

from collections.abc import Callable
from itertools import pairwise
from math import ceil, floor
from typing import Any, TypeVar

import numpy as np
from pxr import Usd, UsdGeom

from ...geometry.arguments import Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import AFFINE_TOLERANCE
from ...kernels.shape import CONE, CYLINDER
from ...kinds.table import KIND_NAMES
from ..animation import Track, sampled
from ..scene_graph import IDENTITY, WHITE, Color, Form, size
from . import schema

T = TypeVar("T")

# Where there are no samples, this gives the default.
EARLIEST = Usd.TimeCode.EarliestTime()
MOST_FRAMES = 1_000_000
MATRIX_LIMITS = np.repeat([MAX_MAGNITUDE, AFFINE_TOLERANCE], (12, 4)).reshape(4, 4)
COLOR_ATTRIBUTES = ("primvars:displayColor", "primvars:displayOpacity")


class Clock:
    """Turns a stage's time codes into the scene's frames, so that a second stays a second."""

    def __init__(self, stage: Any, frames_per_second: float) -> None:
        rate = stage.GetTimeCodesPerSecond()
        if not 0 < rate < np.inf:
            raise ValueError(f"timeCodesPerSecond must be greater than zero, not {rate!r}")
        is_same = abs(rate / frames_per_second - 1) < 1e-6  # Blender's rate is a float32.
        self.codes_per_frame = 1.0 if is_same else rate / frames_per_second

    def track(self, codes: list[float], read: Callable[[Any], T], between: bool = True) -> Track[T]:
        """Reads at the time codes, and at the frames `between`, as USD interpolates its own way."""
        if len(codes) < 2:
            return Track(read(EARLIEST))
        code_of = {code / self.codes_per_frame: code for code in codes}
        if not max(map(abs, code_of)) <= MOST_FRAMES:
            raise ValueError(f"it is animated beyond frame {MOST_FRAMES:,}")
        for start, end in pairwise(list(code_of) if between else ()):
            for frame in range(floor(start) + 1, ceil(end)):
                code_of[frame] = frame * self.codes_per_frame
        return sampled(sorted(code_of), lambda frame: read(code_of[frame]))


def sample_times(attributes: list[Any]) -> list[float]:
    varying = [attribute for attribute in attributes if attribute.ValueMightBeTimeVarying()]
    return Usd.Attribute.GetUnionedTimeSamples(varying) if varying else []


def read_matrix(operations: list[Any], prim: Any, clock: Clock) -> Track[Array]:
    if not operations:
        return Track(IDENTITY)
    xformable = UsdGeom.Xformable(prim)
    return clock.track(
        sample_times([operation.GetAttr() for operation in operations]),
        lambda time: checked_matrices(xformable.GetLocalTransformation(operations, time)),
    )


def checked_matrices(given: Any) -> Array:
    """USD's matrices, which multiply from the right, as ours."""
    matrices = np.array(given).swapaxes(-1, -2)
    if not (np.abs(matrices - IDENTITY) <= MATRIX_LIMITS).all():
        raise ValueError(
            f"its transform must be finite, affine and within {MAX_MAGNITUDE:g} of zero"
        )
    return matrices


def read_shape(prim: Any, operation: Any, clock: Clock) -> Track[Any] | None:
    """The shape of a prim, placed by its shape operation if it has one. None for another prim."""
    type_name = prim.GetTypeName()

    def frame_at(time: Any) -> Array:
        return checked_matrices(operation.GetOpTransform(time)) if operation else IDENTITY

    placing = [operation.GetAttr()] if operation else []
    if type_name == "Mesh":
        return _described_shape(prim, placing, frame_at, clock)
    if type_name not in schema.SIZES:
        return None
    names = schema.SIZES[type_name]
    attributes = [prim.GetAttribute(name) for name in names]
    axis = prim.GetAttribute("axis").Get() if "height" in names else "Z"
    if axis not in schema.AXIS_FRAMES:
        raise ValueError(f"axis must be X, Y or Z, not {axis!r}")

    def form_at(time: Any) -> Form:
        sizes = [size(name, item.Get(time)) for name, item in zip(names, attributes, strict=True)]
        frame = frame_at(time) if axis == "Z" else frame_at(time) @ schema.AXIS_FRAMES[axis]
        return schema.as_form(type_name, sizes, frame)

    # A tapered capsule's offset cancels only at the samples.
    forms = clock.track(sample_times(attributes + placing), form_at, between=not operation)
    if type_name == "Cylinder_1" and any(form.code == CONE for form in forms.values):
        return forms.map(lambda form: form._replace(code=CONE))
    return forms


def _described_shape(
    prim: Any, placing: list[Any], frame_at: Callable[[Any], Array], clock: Clock
) -> Track[Any] | None:
    """The shape that one of our meshes left in place of, unless its points were changed since."""
    if not prim.HasAttribute(schema.CHECKSUM):
        return None
    names = (schema.KIND, schema.CAPS, schema.EXTENT, schema.CHECKSUM, "points")
    attributes = [prim.GetAttribute(name) for name in names]

    def form_at(time: Any) -> Form | None:
        kind, caps, extent, expected, points = (item.Get(time) for item in attributes)
        if kind not in KIND_NAMES or extent is None or schema.checksum(points or ()) != expected:
            return None
        code, sizes = KIND_NAMES.index(kind), tuple(size(schema.EXTENT, part) for part in extent)
        own_frame = prim.GetAttribute(schema.FRAME).Get()
        frame = checked_matrices(own_frame) if own_frame else frame_at(time)
        return Form(code, sizes, bool(caps) or code not in (CYLINDER, CONE), frame)

    forms = clock.track(sample_times(attributes + placing), form_at, between=False)
    return None if None in forms.values else forms


def read_color(prim: Any, inherited: Track[Color] | None, clock: Clock) -> Track[Color] | None:
    """Of several colours, the first."""
    attributes = [
        item if item.HasAuthoredValue() else None
        for item in map(prim.GetAttribute, COLOR_ATTRIBUTES)
    ]
    if not any(attributes):
        return inherited
    above = inherited.first if inherited else WHITE

    def color_at(time: Any) -> Color:
        rgb, alpha = (item and item.Get(time) for item in attributes)
        return (*(_first(rgb, 3) or above[:3]), *(_first(alpha, 1) or above[3:]))

    return clock.track(sample_times([item for item in attributes if item]), color_at)


def read_shown(prim: Any, inherited: Track[bool] | None, clock: Clock) -> Track[bool] | None:
    attribute = prim.GetAttribute("visibility")
    if not attribute.HasAuthoredValue():
        return inherited
    times = sample_times([attribute])
    if inherited and inherited.varies:
        times = sorted({*times, *(frame * clock.codes_per_frame for frame in inherited.times)})

    def shown_at(time: Any) -> bool:
        frame = -np.inf if time is EARLIEST else time / clock.codes_per_frame
        return attribute.Get(time) != "invisible" and (not inherited or inherited.at(frame))

    return clock.track(times, shown_at, between=False)


def _first(values: Any, count: int) -> list[float]:
    numbers = [] if values is None else np.ravel(values)[:count].tolist()
    return numbers if len(numbers) == count and isinstance(numbers[0], float) else []
