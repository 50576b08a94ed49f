"""USD, through the `pxr` that Blender bundles."""

SUFFIXES = (".usd", ".usda", ".usdc", ".usdz")
