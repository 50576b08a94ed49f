"""What a row of the mirror shows: a stand-in's description, or the key of a set's elements."""

from typing import Any

from ...geometry.arguments import Array
from ..objects import stored_format as stored
from ..objects.description import describe, describe_object
from .set_store import SetStore, Source

Content = Array | int | None


def content_of_object(evaluated: Any, sets: SetStore) -> Content:
    description = describe_object(evaluated)
    if description is None and has_other_nodes(evaluated):
        return sets.key_of_object(evaluated) or None
    return description


def content_of_mesh(mesh: Any, source: Source, sets: SetStore) -> Content:
    return sets.key_of_mesh(mesh, source) or describe(mesh)


def has_other_nodes(obj: Any) -> bool:
    """Whether an object has Geometry Nodes besides those of a single primitive."""
    return any(
        modifier.type == "NODES" and not stored.group_format(modifier.node_group)
        for modifier in obj.modifiers
    )
