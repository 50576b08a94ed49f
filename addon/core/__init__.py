"""Shapes in arrays, the tree over them, and batched queries. Nothing here needs Blender."""
