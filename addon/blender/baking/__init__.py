"""Keeps a primitive's base mesh equal to its shape, and its parameters equal to its base mesh."""
