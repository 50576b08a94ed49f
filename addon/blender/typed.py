"""Narrows the types of Blender's API, whose stubs allow None for almost every pointer."""

from typing import TypeVar

import bpy

Item = TypeVar("Item")


def present(item: Item | None) -> Item:
    """For a pointer that Blender always sets where it is read, such as a panel's layout."""
    assert item is not None
    return item


def mesh_data(obj: bpy.types.Object) -> bpy.types.Mesh:
    """The data of an object that is known to be a mesh."""
    mesh = obj.data
    assert isinstance(mesh, bpy.types.Mesh)
    return mesh
