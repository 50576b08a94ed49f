"""Sets that several tests use, and ways to compare them with rays."""

import bmesh
import bpy
import numpy as np
from mathutils import Euler, Matrix

import analytic_primitives as ap
from analytic_primitives.addon.blender.nodes.builder import NodeBuilder
from analytic_primitives.addon.blender.objects.node_group import declare_sockets
from analytic_primitives.addon.blender.sets import layout
from analytic_primitives.addon.blender.sets.nodes.groups import write_inputs
from support.scenes import EVERY_KIND

FINITE_KINDS = [shape for name, shape in EVERY_KIND.items() if name != "infinite cylinder"]


def mixed_shapes(count=60, side=4.0, seed=0, kinds=FINITE_KINDS):
    """Every kind, turned, sheared and in part mirrored, scattered through a cube."""
    random = np.random.default_rng(seed)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    turns = np.array([Euler(angles).to_matrix() for angles in random.uniform(0, 6, (count, 3))])
    matrices[:, :3, :3] = turns @ (0.6 * np.eye(3) + random.uniform(-0.15, 0.15, (count, 3, 3)))
    matrices[::7, :3, 0] *= -1
    matrices[:, :3, 3] = random.uniform(-side, side, (count, 3))
    return ap.concatenate(kinds)[np.arange(count) % len(kinds)].transformed(matrices)


def rays_at(shapes, count=40, seed=1):
    """From outside, toward some of the shapes."""
    random = np.random.default_rng(seed)
    targets = shapes.center[random.integers(len(shapes), size=count)]
    targets = targets + random.uniform(-0.1, 0.1, (count, 3))
    directions = random.normal(size=(count, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    return targets - 40 * directions, directions


def assert_scene_has(shapes, count=40):
    """`ray_cast` and `World.from_scene` both meet these shapes in world space."""
    origins, directions = rays_at(shapes, count)
    expected = ap.World(shapes).cast(origins, directions)
    assert expected.hit.mean() > 0.5
    found = ap.World.from_scene().cast(origins, directions)
    np.testing.assert_allclose(found.distance, expected.distance, atol=1e-4)
    for origin, direction, wanted, other in zip(origins, directions, expected, found, strict=True):
        hit = ap.ray_cast(origin, direction)
        assert (hit is None) == (wanted is None)
        if hit:
            assert (hit.object, hit.instancer) == (other.object, other.instancer)
            assert (hit.element, hit.backface) == (other.element, wanted.backface)
            np.testing.assert_allclose(hit.position, wanted.position, atol=1e-4)
            np.testing.assert_allclose(hit.normal, wanted.normal, atol=1e-3)
            assert abs(hit.distance - wanted.distance) < 1e-4


def select_only(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def shown(obj):
    """The evaluated elements."""
    return ap.PrimitiveSet(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))


def in_world(obj):
    return shown(obj).shapes.transformed(np.array(obj.matrix_world))


def assert_same(found, expected, tolerance=1e-5):
    assert len(found) == len(expected)
    for column, wanted in zip(found.columns(), expected.columns(), strict=True):
        np.testing.assert_allclose(column.astype(float), wanted.astype(float), atol=tolerance)


def moved_to(shapes, center):
    return shapes.transformed([Matrix.Translation(step) for step in center - shapes.center])


def set_input(obj, **values):
    write_inputs(layout.modifier_of(obj, layout.SET_GROUP), **values)


def assert_mesh_has(shapes, tolerance=0.05):
    """The scene's ordinary meshes lie on these shapes, to within their facets."""
    origins, directions = rays_at(shapes, 20 * len(shapes))
    expected = ap.World(shapes).cast(origins, directions)
    is_steep = np.abs(np.einsum("ij,ij->i", expected.normal, directions)) > 0.7
    assert len(set(expected.index[is_steep])) == len(shapes)
    world = ap.World.from_scene(meshes=True)
    found = world.cast(origins[is_steep], directions[is_steep])
    assert not len(world.shapes)
    np.testing.assert_allclose(found.distance, expected.distance[is_steep], atol=tolerance)
    assert (found.backface == expected.backface[is_steep]).all()


def edit(obj, rows, action):
    """Runs an action in Edit Mode, with these vertices selected."""
    select_only(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    vertices = list(bmesh.from_edit_mesh(obj.data).verts)
    for row in rows:
        vertices[row].select = True
    bmesh.update_edit_mesh(obj.data)
    action()
    bpy.ops.object.mode_set(mode="OBJECT")


def tree_before(obj, build):
    """A user's modifier, just before Analytic Set. `build` takes a builder and the geometry."""
    tree = bpy.data.node_groups.new("Mine", "GeometryNodeTree")
    declare_sockets(tree.interface, {})
    nodes = NodeBuilder(tree)
    nodes.finish(build(nodes, nodes.value("NodeGroupInput")))
    modifier = obj.modifiers.new("Mine", "NODES")
    modifier.node_group = tree
    if layout.SET_GROUP in obj.modifiers:
        obj.modifiers.move(len(obj.modifiers) - 1, obj.modifiers.find(layout.SET_GROUP))
    return modifier


def our_node(nodes, name, inputs):
    node = nodes.new(bpy.types.GeometryNodeGroup)
    node.node_tree = ap.node_group(name)
    nodes.connect(node, inputs)
    return nodes.output(node)
