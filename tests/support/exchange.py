"""What the tests of USD and glTF share."""

import bpy
import numpy as np

import analytic_primitives as ap
from support.scenes import placement


def start_again():
    """Empties the file, but for the node groups, which take long to make."""
    kinds = ("objects", "meshes", "collections", "actions", "materials", "armatures", "cameras")
    bpy.data.batch_remove([block for kind in kinds for block in getattr(bpy.data, kind)])
    bpy.context.scene.frame_set(1)


def add_empty(name, parent=None, **transform):
    empty = bpy.data.objects.new(name, None)
    bpy.context.scene.collection.objects.link(empty)
    empty.parent, empty.matrix_basis = parent, placement(**transform)
    return empty


def nest(objects, outer_scale=(1.2, 0.8, 1.1), inner_scale=(0.7, 0.9, 1.3)):
    """Puts objects under two turned and scaled parents."""
    outer = add_empty("Outer", location=(1, -2, 0.5), rotation=(0.3, 0.2, 1), scale=outer_scale)
    inner = add_empty("Inner", outer, location=(0, 1, 0), rotation=(1, 0, 0.4), scale=inner_scale)
    for obj in objects:
        obj.parent = inner
    return outer, inner


def family():
    return {obj.name: obj.parent and obj.parent.name for obj in bpy.data.objects}


def key(owner, name, values):
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def add_bone_rig(child):
    """An armature whose one bone swings from frame 1 to 10, and carries the child."""
    bpy.ops.object.armature_add(location=(0, 1, 0), rotation=(0.4, 0, 0))
    rig = bpy.context.object
    child.parent, child.parent_type, child.parent_bone = rig, "BONE", "Bone"
    key(rig.pose.bones[0], "rotation_quaternion", {1: (1, 0, 0, 0), 10: (0.8, 0.6, 0, 0)})
    return rig


class Fan:
    """Fixed rays at each shape of a world or of the scene, and the distances that they give now."""

    def __init__(self, world=None, rays=12):
        world = ap.World.from_scene() if world is None else world
        centers = np.repeat(world.shapes.center, rays, axis=0)
        random = np.random.default_rng(8)
        self.directions = random.normal(size=centers.shape)
        self.directions /= np.linalg.norm(self.directions, axis=1, keepdims=True)
        self.origins = centers + random.uniform(-0.1, 0.1, centers.shape) - 1.5 * self.directions
        hits = world.cast(self.origins, self.directions)
        # At a graze, one rounding in float32 moves the distance by any amount.
        is_graze = hits.hit & (np.abs((hits.normal * self.directions).sum(axis=1)) < 0.25)
        self.origins, self.directions = self.origins[~is_graze], self.directions[~is_graze]
        self.distances = hits.distance[~is_graze]
        assert np.isfinite(self.distances).mean() > 0.5

    def check(self, world=None):
        world = ap.World.from_scene() if world is None else world
        distances = world.cast(self.origins, self.directions).distance
        np.testing.assert_allclose(distances, self.distances, rtol=0, atol=1e-5)


def everything():
    """The names of all that an import could leave behind."""
    kinds = ("objects", "meshes", "collections", "node_groups", "actions", "materials", "scenes")
    return {kind: getattr(bpy.data, kind).keys() for kind in kinds}
