"""Batched ray and point queries over a BVH. Nothing here needs Blender."""
