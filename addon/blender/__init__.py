"""Primitives as Blender objects, and the scene cache that turns the evaluated scene into arrays."""

import bpy  # noqa: F401  (mathutils and the like exist only once the bpy module is loaded)
