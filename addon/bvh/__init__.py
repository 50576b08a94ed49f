"""The bounding volume hierarchy: building, refitting and traversing it."""
