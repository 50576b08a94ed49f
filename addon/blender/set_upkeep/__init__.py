"""Keeps sets right while Blender edits, converts, shows and renders them."""
