"""Draws sets, which have no stand-in and may hold millions of shapes."""
