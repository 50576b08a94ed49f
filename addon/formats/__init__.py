"""USD and glTF, apart from Blender: what they hold of a shape, and how it is spelled."""
