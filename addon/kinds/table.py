"""Every kind of shape."""

from ..kernels.triangle import TRIANGLE
from .box import BOX
from .capsule import CAPSULE
from .cone import CONE
from .cylinder import CYLINDER
from .infinite_cylinder import INFINITE_CYLINDER
from .kind import Kind
from .sphere import SPHERE

# In the order of their codes. Files store those, so a new kind goes last.
KINDS = (CAPSULE, CYLINDER, INFINITE_CYLINDER, CONE, BOX, SPHERE)
KIND_NAMES = tuple(kind.name for kind in KINDS)
KIND_LABELS = tuple(kind.label for kind in KINDS)
# What a new primitive is unless another is asked for.
DEFAULT_KIND = KINDS[0]

# Traits by code, in forms that compiled code can read.
SECTIONS = tuple(kind.section for kind in KINDS)
BOUNDED_CODES = tuple(kind.code for kind in KINDS if kind.is_bounded)
ROUND_CODES = tuple(kind.code for kind in KINDS if kind.is_round)

# A code has three bits in files, in records and in the BVH's leaves, and the triangle has the last.
MAX_KINDS = TRIANGLE
if [kind.code for kind in KINDS] != list(range(min(len(KINDS), MAX_KINDS))):
    raise ValueError(f"the kinds' codes must count up from 0, and stay below {MAX_KINDS}")


def unknown_code(code: int) -> ValueError:
    return ValueError(f"{code} is not the code of a kind of shape")


def kind_of(code: int) -> Kind:
    if not 0 <= code < len(KINDS):
        raise unknown_code(code)
    return KINDS[code]


def kind_named(name: object) -> Kind:
    if not (isinstance(name, str) and name in KIND_NAMES):
        raise ValueError(f"kind must be one of {', '.join(KIND_NAMES)}, not {name!r}")
    return KINDS[KIND_NAMES.index(name)]
