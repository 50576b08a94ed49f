"""Draws primitive objects exactly, over the stand-ins that Blender has drawn."""
