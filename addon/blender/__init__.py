"""Primitives as Blender objects, and the scene cache that turns the evaluated scene into arrays."""

# It loads the bpy module, without which mathutils and the like do not exist.
from . import compat as compat
