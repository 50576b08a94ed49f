"""Stacks of Array and Mirror modifiers, each with the copies that it should make."""

from pathlib import Path

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import analytic_primitives as ap
from analytic_primitives.addon.blender import compat

from .exchange import add_empty
from .scenes import EVERY_KIND, add, placement

WORLD = placement((1, -2, 0.5), (0.3, 0.2, 1))


def add_array(obj, count=3, offset=(2, 0, 0)):
    array = obj.modifiers.new("Array", "ARRAY")
    array.count, array.use_relative_offset = count, False
    array.use_constant_offset, array.constant_offset_displace = True, offset
    return array


def row(count, step):
    return [placement(np.multiply(step, number)) for number in range(count)]


def counted(obj):
    obj.modifiers.new("Array", "ARRAY").count = 4
    return row(4, (np.ptp([vertex.co.x for vertex in obj.data.vertices]), 0, 0))


def constant(obj):
    add_array(obj)
    return row(3, (2, 0, 0))


def spiral(obj):
    step = {"location": (2.5, 0, 0.3), "rotation": (0.4, 0.2, 0.7), "scale": (0.9, 0.9, 0.9)}
    array = add_array(obj, 4, (0, 0, 0))
    array.use_object_offset, array.offset_object = True, add_empty("Step", obj, **step)
    return [np.linalg.matrix_power(placement(**step), number) for number in range(4)]


def grid(obj):
    add_array(obj), add_array(obj, 2, (0, 3, 0))
    return [b @ a for b in row(2, (0, 3, 0)) for a in row(3, (2, 0, 0))]


def mirror_object(obj):
    plane = add_empty("Plane", obj, location=(0, 0, 2), rotation=(0.2, 1.2, 0))
    obj.modifiers.new("Mirror", "MIRROR").mirror_object = plane
    basis = plane.matrix_basis
    return [Matrix(), basis @ placement(scale=(-1, 1, 1)) @ basis.inverted()]


def offset_origin(obj, axes=(True, False, False)):
    moved = placement((2, 1.5, 1.8), (0.5, 0.6, 0))
    obj.data.transform(moved)
    obj.modifiers.new("Mirror", "MIRROR").use_axis = axes
    signs = [(1, -1) if is_used else (1,) for is_used in axes]
    scales = [(x, y, z) for z in signs[2] for y in signs[1] for x in signs[0]]
    return [placement(scale=scale) @ moved for scale in scales]


def three_axes(obj):
    return offset_origin(obj, (True, True, True))


def centered(obj):
    obj.modifiers.new("Mirror", "MIRROR")
    return [Matrix(), placement(scale=(-1, 1, 1))]


def node_array(obj, realize=True):
    assets = Path(bpy.utils.system_resource("DATAFILES"), "assets", "nodes")
    if not (path := assets / "geometry_nodes_essentials.blend").exists():
        pytest.skip("This Blender has no Array made of nodes")
    with bpy.data.libraries.load(str(path)) as (_, target):
        target.node_groups = ["Array"]
    array = obj.modifiers.new("Array", "NODES")
    array.node_group = group = target.node_groups[0]
    compat.set_input(array, group.interface.items_tree["Realize Instances"].identifier, realize)
    return row(3, (np.ptp([vertex.co.x for vertex in obj.data.vertices]), 0, 0))


def node_instances(obj):
    return node_array(obj, realize=False)


STACKS = [counted, constant, spiral, grid, mirror_object, offset_origin, three_axes, centered]
STACKS += [node_array]


def add_copies(stack, kind="tapered capsule", name="Copied"):
    """The object, and the shapes that it should be."""
    # A relative offset follows the bounds of the mesh, so a render must have the same one.
    obj = add(kind, name, segments=32, render_segments=32)
    obj.matrix_world = WORLD
    matrices = [np.array(WORLD) @ np.array(matrix) for matrix in stack(obj)]
    return obj, ap.concatenate(EVERY_KIND[kind].transformed(matrix) for matrix in matrices)
