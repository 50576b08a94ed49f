"""The scene cache: the evaluated scene's primitives and sets, kept as arrays."""
