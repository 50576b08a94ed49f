"""A primitive's parameters, declared once for the node group, the API, operators and panels."""

from math import isfinite
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..core import arguments
from ..core.arguments import MAX_MAGNITUDE
from ..core.shapes import KINDS

MIN_SEGMENTS = 8
MAX_SEGMENTS = 1024

ROUND = tuple(kind for kind in KINDS if kind != "BOX")


class Parameter(NamedTuple):
    label: str  # also the name of its input in the node group
    socket: str
    default: Any
    kinds: tuple[str, ...]
    description: str


PARAMETERS = {
    "kind": Parameter("Kind", "Menu", "CAPSULE", KINDS, "The kind of shape"),
    "radius": Parameter(
        "Radius", "Float", 0.5, ROUND, "The radius, at the bottom if the shape tapers"
    ),
    "taper": Parameter("Taper", "Bool", False, ("CAPSULE",), "Give the top a radius of its own"),
    "radius_top": Parameter(
        "Top Radius", "Float", 0.0, ("CAPSULE", "CONE"), "The radius at the top. Zero is a tip"
    ),
    "length": Parameter(
        "Length",
        "Float",
        1.0,
        ("CAPSULE", "CYLINDER", "INFINITE_CYLINDER", "CONE"),
        "From end to end, or between the centers of a capsule's balls. "
        "For an infinite cylinder, the length that renders and exports",
    ),
    "size": Parameter("Size", "Vector", (1.0, 1.0, 1.0), ("BOX",), "The full extents of the box"),
    "caps": Parameter("Caps", "Bool", True, ("CYLINDER", "CONE"), "Close the ends"),
    "segments": Parameter(
        "Segments",
        "Int",
        32,
        ROUND,
        "Segments of the mesh that stands in for the shape in snapping, previews and exports",
    ),
    "render_segments": Parameter(
        "Render Segments", "Int", 128, ROUND, "Segments of the mesh in final renders"
    ),
}


def checked(name: str, value: Any) -> Any:
    """A parameter's value as Blender stores it, or a ValueError that names it."""
    match PARAMETERS[name].socket:
        case "Menu":
            if not (isinstance(value, str) and value in KINDS):
                raise ValueError(f"{name} must be one of {', '.join(KINDS)}, not {value!r}")
            return KINDS.index(value)
        case "Bool":
            if not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
                raise ValueError(f"{name} must be True or False, not {value!r}")
            return bool(value)
        case "Int":
            if not (isinstance(value, Integral) and MIN_SEGMENTS <= int(value) <= MAX_SEGMENTS):
                raise ValueError(
                    f"{name} must be a whole number from {MIN_SEGMENTS} to {MAX_SEGMENTS}, "
                    f"not {value!r}"
                )
            return int(value)
        case "Vector":
            rows = arguments.rows(name, value, (3,))
            if len(rows) != 1:
                raise ValueError(f"{name} must be three numbers, not {len(rows)} rows")
            return tuple(checked_length(name, part) for part in rows[0].tolist())
    return checked_length(name, value)


def checked_length(name: str, value: Any) -> float:
    if not (isinstance(value, Real) and isfinite(value) and 0 <= float(value) <= MAX_MAGNITUDE):
        raise ValueError(
            f"{name} must be finite, not negative and at most {MAX_MAGNITUDE:g}, not {value!r}"
        )
    return float(value)
