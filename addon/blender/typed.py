"""Narrows the types of Blender's API, whose stubs allow None for almost every pointer."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeVar

from bpy.types import ID, Attribute, Curves, Mesh, NodesModifier, Object, PointCloud, bpy_struct

if TYPE_CHECKING:
    from bpy.types import bpy_prop_collection

Item = TypeVar("Item")
DataBlock = TypeVar("DataBlock", bound=ID)


def present(item: Item | None) -> Item:
    """For a pointer that Blender always sets where it is read, such as a panel's layout."""
    assert item is not None
    return item


def mesh_data(obj: Object) -> Mesh:
    """The data of an object that is known to be a mesh."""
    mesh = obj.data
    assert isinstance(mesh, Mesh)
    return mesh


def original(block: DataBlock) -> DataBlock:
    """The data-block that an evaluated one came from. An original is its own."""
    return block.original  # type: ignore[return-value]


def uid_of(block: ID) -> int:
    """The session id of a data-block's original, which lasts through undo and renaming."""
    return block.original.session_uid  # type: ignore[union-attr]


def attribute_data(
    attribute: Attribute,
) -> bpy_prop_collection[bpy_struct]:
    """Every type of attribute has `data`, but the stubs' base class lacks it."""
    return attribute.data  # type: ignore[attr-defined, no-any-return]


def nodes_modifiers(obj: Object) -> list[NodesModifier]:
    return [modifier for modifier in obj.modifiers if isinstance(modifier, NodesModifier)]


def attributed_data(
    obj: Object,
) -> Mesh | Curves | PointCloud | None:
    """An object's data if it has attributes, which a legacy curve has not."""
    return obj.data if hasattr(obj.data, "attributes") else None  # type: ignore[return-value]
