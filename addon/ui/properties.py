"""Property definitions that several operators share."""

from collections.abc import Iterable

from bpy.props import BoolProperty, FloatVectorProperty

from ..kinds.kind import Kind
from ..kinds.table import KINDS

# An item of an EnumProperty: identifier, label, description, icon and number.
EnumItem = tuple[str, str, str, str, int]

BOUNDED_KINDS = tuple(kind for kind in KINDS if kind.is_bounded)
KINDS_WITH_ENDS = tuple(kind for kind in KINDS if kind.has_ends)


def kind_items(kinds: Iterable[Kind], start: int | None = None) -> list[EnumItem]:
    """Numbered from `start`, or else by their codes."""
    return [
        (kind.name, kind.label, "", kind.icon, kind.code if start is None else start + place)
        for place, kind in enumerate(kinds)
    ]


def colliders_property() -> object:
    return BoolProperty(
        name="Hit Colliders",
        description="Stop at objects that show as wire and do not render, such as those from Fit",
    )


def point_property(name: str, description: str) -> object:
    return FloatVectorProperty(
        name=name, description=description, subtype="TRANSLATION", options={"SKIP_SAVE"}
    )


def direction_property(name: str, description: str, z: int, saved: bool = False) -> object:
    return FloatVectorProperty(
        name=name,
        description=description,
        subtype="XYZ",
        default=(0, 0, z),
        options=set() if saved else {"SKIP_SAVE"},
    )
