"""Lays out a primitive's parameters, for its panel and for Adjust Last Operation."""

from collections.abc import Callable
from typing import Protocol

from bpy.types import UILayout

from ...blender.objects.parameters import PARAMETERS
from ...kinds.table import kind_named


class ParameterValues(Protocol):
    @property
    def kind(self) -> str: ...

    @property
    def taper(self) -> bool: ...


def draw_parameters(
    layout: UILayout, values: ParameterValues, locate: Callable[[str], tuple[object, str]]
) -> None:
    """`locate` gives each parameter's owner and property."""
    layout.use_property_split = True
    kind = kind_named(values.kind)
    for name, item in PARAMETERS.items():
        follows_radius = name == "radius_top" and kind.has_taper_switch and not values.taper
        if kind.name in item.kinds and not follows_radius:
            if name == "segments":
                layout.separator()
            is_mesh_length = name == "length" and not kind.is_bounded
            layout.column().prop(
                *locate(name), text="Mesh Length" if is_mesh_length else item.label
            )
