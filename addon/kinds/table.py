"""Every kind of shape."""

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


def kind_of(code: int) -> Kind:
    if not 0 <= code < len(KINDS):
        raise ValueError(f"{code} is not the code of a kind of shape")
    return KINDS[code]


def kind_named(name: object) -> Kind:
    if not (isinstance(name, str) and name in KIND_NAMES):
        raise ValueError(f"kind must be one of {', '.join(KIND_NAMES)}, not {name!r}")
    return KINDS[KIND_NAMES.index(name)]
