"""Checks the values that scripts and operators give primitives and sets."""

from math import isfinite
from numbers import Integral, Real

import numpy as np
from bpy.types import ID

from ...geometry import arguments
from ...geometry.limits import MAX_MAGNITUDE
from ...kinds.table import kind_named
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS, ParameterValue


def checked(name: str, value: object) -> ParameterValue:
    """A parameter's value as Blender stores it, or a ValueError that names it."""
    match PARAMETERS[name].socket:
        case "Menu":
            return kind_named(value).code
        case "Bool":
            if not (isinstance(value, Integral | np.bool_) and value in (0, 1)):
                raise ValueError(f"{name} must be True or False, not {value!r}")
            return bool(value)
        case "Int":
            return checked_segments(name, value)
        case "Vector":
            rows = arguments.rows(name, value, (3,))  # type: ignore[arg-type]
            if len(rows) != 1:
                raise ValueError(f"{name} must be three numbers, not {len(rows)} rows")
            return tuple(checked_length(name, part) for part in rows[0].tolist())
    return checked_length(name, value)


def checked_segments(name: str, value: object) -> int:
    if not (isinstance(value, Integral) and MIN_SEGMENTS <= int(value) <= MAX_SEGMENTS):
        raise ValueError(
            f"{name} must be a whole number from {MIN_SEGMENTS} to {MAX_SEGMENTS}, not {value!r}"
        )
    return int(value)


def checked_length(name: str, value: object) -> float:
    if not (isinstance(value, Real) and isfinite(value) and 0 <= float(value) <= MAX_MAGNITUDE):
        raise ValueError(
            f"{name} must be finite, not negative and at most {MAX_MAGNITUDE:g}, not {value!r}"
        )
    return float(value)


def require_object(obj: object) -> None:
    if not hasattr(obj, "modifiers"):
        raise ValueError(f"obj must be a Blender object, not {type(obj).__name__}")


def require_name(name: object) -> None:
    if not isinstance(name, str | None):
        raise ValueError(f"name must be text, not {name!r}")


def is_linked(block: ID) -> bool:
    """Whether its contents belong to another file, as those of a library override do."""
    return not block.is_editable or bool(block.override_library)
