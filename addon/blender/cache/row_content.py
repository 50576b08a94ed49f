"""What the scene cache holds of a mesh: its descriptions, or the key of a set's elements."""

from bpy.types import Mesh, Object

from ...geometry.arrays import Float32Array
from ..objects import stored_format as stored
from ..objects.description import describe, describe_object
from ..typed import nodes_modifiers
from .set_store import SetStore

Content = Float32Array | int | None


def content_of_object(evaluated: Object, sets: SetStore) -> Content:
    description = describe_object(evaluated)
    if description is None and has_other_nodes(evaluated):
        return sets.key_of_object(evaluated) or None
    return description


def content_of_mesh(mesh: Mesh, source: Object, sets: SetStore) -> Content:
    """For one of the meshes that an evaluated object's nodes make."""
    return sets.key_of_mesh(mesh, source, mesh.as_pointer()) or describe(mesh)


def has_other_nodes(obj: Object) -> bool:
    """Whether an object has Geometry Nodes besides those of a single primitive."""
    return any(not stored.group_format(item.node_group) for item in nodes_modifiers(obj))
