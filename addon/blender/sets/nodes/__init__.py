"""The Geometry Nodes groups of sets."""
