"""What the tests of the scene tools share."""

import bpy
import numpy as np

import analytic_primitives as ap


def active():
    return bpy.context.view_layer.objects.active


def shape_of(obj):
    return ap.World.from_scene(include=obj).shapes


def vertices_of(obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(evaluated.matrix_world, float)
    local = np.array([vertex.co for vertex in evaluated.data.vertices])
    return local @ matrix[:3, :3].T + matrix[:3, 3]


def add_floor(size=20.0, **placement):
    bpy.ops.mesh.primitive_plane_add(size=size, **placement)
    floor = active()
    floor.name = "Floor"
    floor.select_set(False)
    return floor


def add_empty(name, location, rotation=(0, 0, 0)):
    empty = bpy.data.objects.new(name, None)
    empty.location, empty.rotation_euler = location, rotation
    bpy.context.scene.collection.objects.link(empty)
    return empty


def make_collider(obj):
    obj.display_type, obj.hide_render = "WIRE", True
    return obj


def attribute(obj, name):
    data = obj.data.attributes[name].data
    is_vector = obj.data.attributes[name].data_type == "FLOAT_VECTOR"
    values = np.empty((len(data), 3) if is_vector else len(data))
    data.foreach_get("vector" if is_vector else "value", values.ravel())
    return values
