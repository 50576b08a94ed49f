"""The kinds' table, read for whole arrays of shapes."""

from collections.abc import Callable

import numpy as np

from ..kinds.kind import Kind
from ..kinds.table import KINDS, SECTIONS, kind_of
from .arrays import BoolArray, IntArray, UInt8Array

_SECTIONS = np.array(SECTIONS, np.uint8)


def where_kind(codes: IntArray, has_trait: Callable[[Kind], bool]) -> BoolArray:
    """For each code, whether its kind has a trait."""
    require_known(codes)
    return np.array([has_trait(kind) for kind in KINDS])[codes]


def sections_of(codes: IntArray) -> UInt8Array:
    require_known(codes)
    return _SECTIONS[codes]


def require_known(codes: IntArray) -> None:
    kind_of(int(codes.min(initial=0)))
    kind_of(int(codes.max(initial=0)))
