"""Primitives: mesh objects that are one exact shape."""
