"""Shapes and triangle meshes in NumPy arrays: making, checking, packing and fitting them."""
