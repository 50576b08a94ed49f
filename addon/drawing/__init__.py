"""Draws exact surfaces through `gpu`, in the viewport or into an image."""

from .. import blender  # noqa: F401  (it loads the bpy module, which gpu comes with)
