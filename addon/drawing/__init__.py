"""Draws exact surfaces through `gpu`, in the viewport or into an image."""
