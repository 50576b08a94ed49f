"""Carries the scene to and from the scene graph that the formats write and read."""
