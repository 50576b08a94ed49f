"""Writes and reads the user's attributes of elements, as a point instancer's primvars."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pxr import Sdf, Tf, Usd, UsdGeom, Vt

from ..time_samples import TimeSamples
from .attributes import TimeCode
from .authoring import TYPES, author_attribute

Column = NDArray[np.generic]

COLOR_PRIMVARS = ("displayColor", "displayOpacity")
# By the kind of dtype and the shape of a row.
VALUE_TYPES = {
    ("b", ()): TYPES.BoolArray,
    ("i", ()): TYPES.IntArray,
    ("i", (2,)): TYPES.Int2Array,
    ("f", ()): TYPES.FloatArray,
    ("f", (2,)): TYPES.Float2Array,
    ("f", (3,)): TYPES.Float3Array,
    ("f", (4,)): TYPES.Float4Array,
    ("f", (4, 4)): TYPES.Matrix4dArray,
    ("U", ()): TYPES.StringArray,
}


def author_primvars(spec: Sdf.PrimSpec, samples: TimeSamples[Mapping[str, Column]]) -> None:
    """A name that is no identifier is kept as the display name."""
    taken = {*COLOR_PRIMVARS, *samples.first}
    for name, first in samples.first.items():
        if not all(name in attributes for attributes in samples.values):
            continue
        identifier = Tf.MakeValidIdentifier(name)
        while identifier in taken and (identifier != name or name in COLOR_PRIMVARS):
            identifier += "_"
        taken.add(identifier)
        value_type = VALUE_TYPES[first.dtype.kind, first.shape[1:]]
        arrays = samples.map(lambda attributes, name=name: attributes[name])  # type: ignore[misc]
        primvar = author_attribute(spec, f"primvars:{identifier}", value_type, arrays, _vt_array)
        primvar.SetInfo("interpolation", "vertex")
        if identifier != name:
            primvar.displayName = name


def read_primvars(prim: Usd.Prim, time: TimeCode, count: int) -> dict[str, Column]:
    """Those with a row for each of `count` instances, of a type that an attribute can have."""
    columns = {}
    for primvar in UsdGeom.PrimvarsAPI(prim).GetPrimvarsWithAuthoredValues():
        name = primvar.GetPrimvarName()
        if name in COLOR_PRIMVARS or primvar.GetInterpolation() == "constant":
            continue
        values = np.array(primvar.ComputeFlattened(time) or ())
        kind = values.dtype.kind.replace("u", "i")
        if values.shape[:1] != (count,) or (kind, values.shape[1:]) not in VALUE_TYPES:
            continue
        if kind == "i" and (values != values.astype(np.int32)).any():
            values = values.astype(str) if values.ndim == 1 else values.astype(float)
        name = primvar.GetAttr().GetDisplayName() or name
        columns[name] = values.swapaxes(1, 2) if values.ndim == 3 else values
    return columns


def _vt_array(values: Column) -> object:
    kind, row_shape = values.dtype.kind, values.shape[1:]
    if kind == "U":
        return Vt.StringArray(values.tolist())
    if values.ndim == 3:  # USD's matrices are for row vectors.
        values = values.swapaxes(1, 2).astype(float)
    values = np.ascontiguousarray(values, np.int32 if kind == "i" else None)
    return VALUE_TYPES[kind, row_shape].type.pythonClass.FromNumpy(values)
