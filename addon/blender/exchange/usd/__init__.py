"""Our own USD export and import, and what our hook adds to Blender's export."""
