"""What our hooks add to the export and the import of Blender's glTF add-on."""
