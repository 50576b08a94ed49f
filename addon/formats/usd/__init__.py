"""USD, through the `pxr` that Blender bundles."""
