"""Gets at the mesh that holds an evaluated set's elements."""

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Mesh, Object

from ..typed import mesh_data, nodes_modifiers, original
from . import layout
from .element_rows import is_set
from .nodes.groups import set_input_value


@contextmanager
def evaluated_set_mesh(evaluated: Object) -> Iterator[Mesh | None]:
    """None if the object's nodes make no set."""
    groups = [item.node_group for item in nodes_modifiers(evaluated)]
    if not any(groups) or any(map(layout.is_newer, filter(None, groups))):
        yield None
    elif is_being_edited(evaluated):
        mesh = evaluated.to_mesh()  # In Edit Mode, `data` answers for what is being edited.
        try:
            yield mesh if is_set(mesh) else None
        finally:
            evaluated.to_mesh_clear()
    else:
        geometry = evaluated.evaluated_geometry()
        yield geometry.mesh if is_set(geometry.mesh) else None


@contextmanager
def elements_mesh(evaluated: Object) -> Iterator[Mesh]:
    with evaluated_set_mesh(evaluated) as mesh:
        if mesh is None:
            raise ValueError(f"{evaluated.name!r} is not shown as a set, so it has no elements")
        yield mesh


def is_rendered_as_curves(evaluated: Object) -> bool:
    """Whether a render has the set as curves, points and parts, and not as elements."""
    modifier = layout.modifier_of(evaluated, layout.SET_GROUP)
    return modifier is not None and bool(set_input_value(evaluated, "use_curves"))


def is_being_edited(obj: Object) -> bool:
    return obj.type == "MESH" and mesh_data(original(obj)).is_editmode
