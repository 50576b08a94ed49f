"""A rigged figure, with one round limb of vertices on each bone."""

import bpy
import numpy as np
from mathutils import Vector

# Name, parent, head, tail, and the radius at each.
TRUNK = [
    ("Hips", None, (0, 0, 0.95), (0, 0, 1.15), 0.15, 0.13),
    ("Chest", "Hips", (0, 0, 1.15), (0, 0, 1.4), 0.13, 0.17),
    ("Head", "Chest", (0, 0, 1.66), (0, 0, 1.74), 0.09, 0.11),
]
SIDE = [
    ("Arm", "Chest", (0.2, 0, 1.45), (0.5, 0, 1.4), 0.065, 0.045),
    ("Forearm", "Arm", (0.5, 0, 1.4), (0.78, -0.03, 1.38), 0.048, 0.03),
    ("Thigh", "Hips", (0.1, 0, 0.9), (0.13, 0, 0.5), 0.095, 0.06),
    ("Shin", "Thigh", (0.13, 0, 0.5), (0.14, 0.02, 0.08), 0.062, 0.04),
    ("Foot", "Shin", (0.14, 0.02, 0.05), (0.15, -0.14, 0.035), 0.05, 0.035),
]


def figure_bones():
    bones, sided = list(TRUNK), {row[0] for row in SIDE}
    for side, mirror in ((".L", (1, 1, 1)), (".R", (-1, 1, 1))):
        for name, parent, head, tail, *radii in SIDE:
            ends = np.multiply(head, mirror), np.multiply(tail, mirror)
            bones.append((name + side, parent + side * (parent in sided), *ends, *radii))
    return bones


def add_figure(bones=None, segments=12):
    """Returns the armature and the mesh. Each limb has `segments` squared vertices."""
    bones = bones or figure_bones()
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    body = bpy.data.objects.new("Body", bpy.data.meshes.new("Body"))
    for obj in (rig, body):
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    points, faces, size = [], [], segments**2
    grid = np.arange(size).reshape(segments, segments)
    rolled = np.roll(grid, -1, axis=1)
    quads = np.stack([grid[:-1], rolled[:-1], rolled[1:], grid[1:]], axis=2).reshape(-1, 4)
    rise = np.repeat(np.linspace(-1.5, 1.5, segments), segments)
    turn = np.tile(np.arange(segments) * 2 * np.pi / segments, segments)
    ball = np.stack([np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)], 1)
    for number, (name, parent, head, tail, low, high) in enumerate(bones):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent = head, tail, rig.data.edit_bones.get(parent or "")
        outward = ball @ np.array(Vector(bone.vector).to_track_quat("Z", "Y").to_matrix()).T
        points += np.where(rise[:, None] < 0, head + low * outward, tail + high * outward).tolist()
        faces += (quads + number * size).tolist()
    bpy.ops.object.mode_set(mode="OBJECT")
    body.data.from_pydata(points, (), faces)
    body.data.shade_smooth()
    for number, (name, *_) in enumerate(bones):
        own = range(number * size, (number + 1) * size)
        body.vertex_groups.new(name=name).add(own, 1.0, "REPLACE")
    body.parent, body.modifiers.new("Armature", "ARMATURE").object = rig, rig
    return rig, body
