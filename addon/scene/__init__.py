"""Primitives as Blender objects, and the mirror that turns the evaluated scene into arrays."""
