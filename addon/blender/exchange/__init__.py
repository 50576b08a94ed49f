"""Carries the scene to and from the nodes that the formats write and read."""
