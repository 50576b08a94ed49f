"""Checks the values that scripts and operators give a primitive's parameters."""

from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np

from ...geometry import arguments
from ...geometry.limits import MAX_MAGNITUDE
from ...kinds.table import KIND_NAMES
from .parameters import MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS


def checked(name: str, value: Any) -> Any:
    """A parameter's value as Blender stores it, or a ValueError that names it."""
    match PARAMETERS[name].socket:
        case "Menu":
            if not (isinstance(value, str) and value in KIND_NAMES):
                raise ValueError(f"{name} must be one of {', '.join(KIND_NAMES)}, not {value!r}")
            return KIND_NAMES.index(value)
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
