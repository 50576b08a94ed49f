"""The closest point of a surface, for one point at a time."""
