"""Makes meshes, curves and point clouds into sets that follow their geometry."""

import bpy
from bpy.types import Object

from ....kinds.table import kind_named
from ...objects.validation import checked_length
from ...typed import attributed_data, mesh_data
from .. import layout
from ..material import give_color_material
from ..nodes.groups import MENUS, add_modifier
from ..writing import share_with_edit_mode


def make_live_sets(
    objects: list[Object], role: str, kind: str, radius: float, radius_name: str, color_name: str
) -> None:
    """The names are those of attributes, or empty. If an object lacks one, nothing changes."""
    radius = checked_length("radius", radius)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    domains = [_domains(obj.evaluated_get(depsgraph)) for obj in objects]
    for obj, domain_of in zip(objects, domains, strict=True):
        for argument, name in (("radius_attribute", radius_name), ("color_attribute", color_name)):
            if name and name not in domain_of:
                raise ValueError(f"{argument} {name!r} is not an attribute of {obj.name!r}")
    for obj, domain_of in zip(objects, domains, strict=True):
        values: dict[str, object] = {
            "radius_attribute": radius_name,
            "color_attribute": color_name,
            "radius": radius,
        }
        if role == layout.POINTS_GROUP:
            values["size"] = (2 * radius,) * 3
        else:
            values["taper"] = kind_named(kind).can_taper and domain_of.get(radius_name) == "POINT"
        values["kind"] = MENUS[role].index(kind_named(kind).label)
        add_modifier(obj, role, as_instances=False, **values)
        if obj.type == "MESH" and mesh_data(obj).is_editable:
            domain = "POINT" if role == layout.POINTS_GROUP else "EDGE"
            share_with_edit_mode(mesh_data(obj), layout.SELECTED, domain)
        add_modifier(obj, layout.SET_GROUP)
        give_color_material(obj)


def likely_attributes(objects: list[Object]) -> dict[str, str]:
    """The radius and the active colour, if all the objects have them."""
    data = [item for item in map(attributed_data, objects) if item]
    if len(data) < len(objects):
        return {}
    names: dict[str, str] = {
        "radius_attribute": "radius",
        "color_attribute": data[0].color_attributes.active_color_name,  # type: ignore[union-attr, dict-item]
    }
    return {
        key: name for key, name in names.items() if all(name in item.attributes for item in data)
    }


def _domains(evaluated: Object) -> dict[str, str]:
    """The domain of each attribute that a new modifier would be given."""
    geometry = evaluated.evaluated_geometry()
    parts = geometry.mesh, geometry.curves, geometry.pointcloud
    groups = {group.name: "POINT" for group in evaluated.vertex_groups}
    return groups | {item.name: item.domain for part in parts if part for item in part.attributes}
