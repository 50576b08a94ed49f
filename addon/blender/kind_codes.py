"""The numbers in which files store a shape's kind, with OPEN_ENDS added if it has no caps."""

from collections.abc import Callable

from ..kernels.shape import OPEN_ENDS
from ..kinds.kind import Kind
from ..kinds.table import KINDS


def codes_where(has_trait: Callable[[Kind], bool]) -> tuple[int, ...]:
    kinds = list(filter(has_trait, KINDS))
    open_codes = (kind.code + OPEN_ENDS for kind in kinds if kind.can_open)
    return *(kind.code for kind in kinds), *open_codes


# A shape with any other code is neither drawn nor hit.
KNOWN_CODES = codes_where(lambda _kind: True)
