"""Rays, picks and snapshots of the evaluated scene."""
