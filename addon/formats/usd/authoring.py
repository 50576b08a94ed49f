"""Authors attributes on a layer's prim specs, which is far quicker than through a stage."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import numpy as np
from pxr import Gf, Sdf, Vt

from ...geometry.arrays import Float32Array, FloatArray
from ..scene_graph import Color, Matrix4
from ..time_samples import TimeSamples

T = TypeVar("T")

TYPES = Sdf.ValueTypeNames


def author_attribute(
    spec: Sdf.PrimSpec,
    name: str,
    value_type: Sdf.ValueTypeName,
    samples: TimeSamples[T],
    convert: Callable[[T], object],
) -> Sdf.AttributeSpec:
    """It gets a default, for readers that ignore time, and time samples if it varies."""
    is_custom = name.startswith("analytic:")
    attribute = Sdf.AttributeSpec(spec, name, value_type, declaresCustom=is_custom)
    attribute.default = convert(samples.first)
    if samples.varies:
        layer, path = spec.layer, attribute.path
        for time, value in zip(samples.times, samples.values, strict=True):
            layer.SetTimeSample(path, time, convert(value))
    return attribute


def author_uniform(
    spec: Sdf.PrimSpec, name: str, value_type: Sdf.ValueTypeName, value: object
) -> None:
    Sdf.AttributeSpec(spec, name, value_type, Sdf.VariabilityUniform).default = value


def author_matrix(spec: Sdf.PrimSpec, name: str, samples: TimeSamples[Matrix4]) -> None:
    """USD's matrices are for row vectors."""
    author_attribute(spec, name, TYPES.Matrix4d, samples, lambda m: Gf.Matrix4d(m.T.tolist()))


def author_transforms(
    spec: Sdf.PrimSpec, matrices: Mapping[str, TimeSamples[Matrix4]], before: Sequence[str] = ()
) -> None:
    """An xformOp for each matrix, after those named in `before`."""
    for name, samples in matrices.items():
        author_matrix(spec, name, samples)
    if before or matrices:
        author_uniform(spec, "xformOpOrder", TYPES.TokenArray, [*before, *matrices])


def author_colors(
    spec: Sdf.PrimSpec, colors: TimeSamples[Color | FloatArray], interpolation: str = ""
) -> None:
    rows = colors.map(lambda color: np.array(color, np.float32).reshape(-1, 4))
    rgb, alpha = rows.map(lambda rgba: rgba[:, :3].copy()), rows.map(lambda rgba: rgba[:, 3].copy())
    primvars = [("displayColor", TYPES.Color3fArray, rgb, Vt.Vec3fArray.FromNumpy)]
    if alpha.varies or alpha.first.min(initial=1) < 1:
        primvars.append(("displayOpacity", TYPES.FloatArray, alpha, Vt.FloatArray.FromNumpy))
    for name, value_type, samples, convert in primvars:
        attribute = author_attribute(spec, f"primvars:{name}", value_type, samples, convert)
        if interpolation:
            attribute.SetInfo("interpolation", interpolation)


def extent_of(points: FloatArray) -> Float32Array:
    """(2, 3): the AABB of (N, 3) points."""
    corners = (points.min(axis=0), points.max(axis=0)) if len(points) else np.zeros((2, 3))
    return np.array(corners, np.float32)
