"""Lays out a primitive's parameters, for its panel and for Adjust Last Operation."""

from collections.abc import Callable
from typing import Any

from ..blender.objects.parameters import PARAMETERS

ICONS = {
    "CAPSULE": "MESH_CAPSULE",
    "CYLINDER": "MESH_CYLINDER",
    "INFINITE_CYLINDER": "MESH_CYLINDER",
    "CONE": "MESH_CONE",
    "BOX": "MESH_CUBE",
    "SPHERE": "MESH_UVSPHERE",
}


def draw_parameters(layout: Any, values: Any, locate: Callable[[str], tuple[Any, str]]) -> None:
    """`values` has the parameters as attributes. `locate` gives each one's owner and property."""
    layout.use_property_split = True
    kind = values.kind
    for name, item in PARAMETERS.items():
        follows_radius = name == "radius_top" and kind == "CAPSULE" and not values.taper
        if kind in item.kinds and not follows_radius:
            if name == "segments":
                layout.separator()
            is_mesh_length = name == "length" and kind == "INFINITE_CYLINDER"
            layout.column().prop(
                *locate(name), text="Mesh Length" if is_mesh_length else item.label
            )
