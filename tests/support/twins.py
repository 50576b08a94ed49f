"""Blender's operators on chosen objects, and plain meshes to compare primitives with."""

import bpy
import numpy as np
from mathutils.kdtree import KDTree

from analytic_primitives.addon.blender import compat
from analytic_primitives.addon.blender.bulk import read_values
from analytic_primitives.addon.blender.cache.rows import shape_of_object
from analytic_primitives.addon.blender.objects import stored_format as stored
from analytic_primitives.addon.blender.objects.inputs import ModifierInputs
from analytic_primitives.addon.geometry.affine_fit import moved
from analytic_primitives.addon.geometry.tessellation import tessellate
from analytic_primitives.addon.kinds.table import KIND_LABELS


def select(*objects):
    """The first is the active one."""
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def evaluated(obj):
    """After the handlers, and the evaluation that they ask for."""
    bpy.context.view_layer.update()
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def exact_shapes(obj):
    return shape_of_object(evaluated(obj))


def inputs_of(obj):
    return ModifierInputs(obj, stored.our_modifier(obj))


def slide(obj, **values):
    """Changes inputs as the panel does, with nothing baked."""
    for name, value in values.items():
        menu = KIND_LABELS if name == "kind" else ()
        value = menu.index(value.title()) if menu else value
        compat.set_input(*inputs_of(obj).socket(name), value, menu)


def tessellation_of(obj):
    kind, extent, is_open, segments = inputs_of(obj).spec()
    return tessellate(kind, extent, not is_open, segments)


def vertices_of(mesh):
    return read_values(mesh.vertices, "co", np.float32, 3).astype(float)


def mesh_points(mesh, matrix):
    """The vertices and the middles of the faces."""
    centers = read_values(mesh.polygons, "center", np.float32, 3)
    return moved(np.array(matrix), np.vstack([vertices_of(mesh), centers]))


def surface(obj):
    obj = evaluated(obj)
    return mesh_points(obj.data, obj.matrix_world)


def assert_same_points(points, others, tolerance=1e-5):
    """In any order. The tolerance is a share of the largest coordinate."""
    assert len(points) == len(others)
    limit = tolerance * np.abs(others).max(initial=0)
    if np.abs(points - others).max(initial=0) <= limit:
        return
    for some, rest in ((points, others), (others, points)):
        tree = KDTree(len(some))
        for index, point in enumerate(some.tolist()):
            tree.insert(point, index)
        tree.balance()
        gap = max(tree.find(point)[2] for point in rest.tolist())
        assert gap <= limit, f"{gap} apart, of at most {limit}"


def twin_of(obj, name="Twin"):
    """An ordinary mesh object that is like a primitive's base mesh."""
    evaluated(obj)
    mesh = obj.data.copy()
    for attribute in [item.name for item in mesh.attributes if "analytic" in item.name]:
        mesh.attributes.remove(mesh.attributes[attribute])
    twin = bpy.data.objects.new(name, mesh)
    twin.location, twin.rotation_euler, twin.scale = obj.location, obj.rotation_euler, obj.scale
    bpy.context.collection.objects.link(twin)
    return twin


def edit_mesh(obj, change):
    """Calls `change` with the BMesh of Edit Mode."""
    import bmesh

    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    change(bmesh.from_edit_mesh(obj.data))
    bmesh.update_edit_mesh(obj.data)
    bpy.ops.object.mode_set(mode="OBJECT")


def separate_loose_parts(obj):
    select(obj)
    bpy.ops.mesh.separate(type="LOOSE")
    bpy.context.view_layer.update()
    return list(bpy.context.selected_objects)
