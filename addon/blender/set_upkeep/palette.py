"""Materials that show elements' colours where Blender alone draws a set in Solid mode.

With Color on Material, its default, Workbench colours a face by nothing but its material.
"""

from itertools import product

import bpy
from bpy.types import Object

from ..sets.nodes.palette import LEVELS

# A custom property of the palette's object, its mesh and its materials.
PALETTE_PROPERTY = "analytic_primitives_palette"


def palette() -> Object:
    """An object in no scene, whose one vertex brings the materials as slots."""
    for obj in bpy.data.objects:
        if obj.get(PALETTE_PROPERTY) and not obj.library:
            return obj
    mesh = bpy.data.meshes.new(".Analytic Palette")
    mesh.vertices.add(1)
    for number, levels in enumerate(product(range(LEVELS), repeat=3)):
        material = bpy.data.materials.new(f"{mesh.name} {number:03}")
        material.diffuse_color = (*((level / (LEVELS - 1)) ** 2 for level in levels), 1)  # type: ignore[assignment]
        material[PALETTE_PROPERTY] = True
        mesh.materials.append(material)
    obj = bpy.data.objects.new(mesh.name, mesh)
    obj[PALETTE_PROPERTY] = mesh[PALETTE_PROPERTY] = True
    return obj


def remove_palette() -> None:
    if any(material.get(PALETTE_PROPERTY) for material in bpy.data.materials):
        blocks = *bpy.data.objects, *bpy.data.meshes, *bpy.data.materials
        bpy.data.batch_remove([b for b in blocks if b.get(PALETTE_PROPERTY) and not b.library])
