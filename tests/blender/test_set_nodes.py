"""Sets that follow meshes, curves and node trees, and the instances and meshes that sets give."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

import analytic_primitives as ap
from analytic_primitives.addon.blender import compat
from analytic_primitives.addon.blender.nodes.node_groups import input_of
from analytic_primitives.addon.blender.sets import conversion, layout
from support.scenes import instance_collection, pass_through_group, placement
from support.sets import FINITE_KINDS, assert_scene_has, mixed_shapes, rays_at, select_only

POINTS = np.array([(0, 0, 0), (2, 0, 0), (2, 2, 1), (2, 2, -2.0)])
EDGES = np.array([(0, 1), (1, 2), (2, 3)])
STARTS, ENDS = POINTS[EDGES.T]
RADII = np.array([0.3, 0.5, 0.2, 0.4])
COLORS = np.random.default_rng(0).random((4, 4), np.float32)
MOVED = placement((3, -2, 1), (0.4, 1.0, 2.0), (1.5, -0.7, 1.1))


def add_source(data):
    obj = bpy.data.objects.new("Source", data)
    bpy.context.scene.collection.objects.link(obj)
    select_only(obj)
    return obj


def add_chain(domain="POINT"):
    mesh = bpy.data.meshes.new("Source")
    mesh.from_pydata(POINTS, EDGES.tolist(), ())
    count = len(POINTS if domain == "POINT" else EDGES)
    mesh.attributes.new("width", "FLOAT", domain).data.foreach_set("value", RADII[:count])
    tint = mesh.attributes.new("tint", "FLOAT_COLOR", domain)
    tint.data.foreach_set("color", COLORS[:count].ravel())
    return add_source(mesh)


def add_curve():
    curve = bpy.data.curves.new("Source", "CURVE")
    curve.dimensions = "3D"
    points = curve.splines.new("POLY").points
    points.add(len(POINTS) - 1)
    for point, place, radius in zip(points, POINTS, RADII, strict=True):
        point.co, point.radius = (*place, 1), radius
    return add_source(curve)


@pytest.mark.parametrize(
    ("kind", "domain", "expected"),
    [
        ("CAPSULE", "EDGE", ap.capsule(STARTS, ENDS, RADII[:3])),
        ("CAPSULE", "POINT", ap.capsule(STARTS, ENDS, RADII[:3], RADII[1:])),
        ("CYLINDER", "EDGE", ap.cylinder(STARTS, ENDS, RADII[:3])),
        ("CYLINDER", "POINT", ap.cylinder(STARTS, ENDS, (RADII[:3] + RADII[1:]) / 2)),
        ("CONE", "EDGE", ap.cone(STARTS, ENDS, RADII[:3])),
        ("CONE", "POINT", ap.cone(STARTS, ENDS, RADII[:3], RADII[1:])),
    ],
)
def test_edges_become_rods_with_radius_and_colour_from_attributes(kind, domain, expected):
    obj = add_chain(domain)
    bpy.ops.analytic.set_from_edges(kind=kind, radius_attribute="width", color_attribute="tint")
    assert_scene_has(expected, 15)
    colors = COLORS[:3] if domain == "EDGE" else (COLORS[:3] + COLORS[1:]) / 2
    np.testing.assert_allclose(ap.PrimitiveSet(obj).color, colors, atol=1e-6)
    with pytest.raises(ValueError, match="come from nodes"):
        ap.PrimitiveSet(obj).color = 1, 1, 1


def test_a_set_follows_edits_and_animation_of_its_source():
    obj = add_chain()
    bpy.ops.analytic.set_from_edges(radius=0.3)
    for frame, height in ((1, 0), (9, 4)):
        obj.data.vertices[0].co.z = height
        obj.data.vertices[0].keyframe_insert("co", frame=frame)
    for frame, height in ((1, 0), (9, 4)):
        bpy.context.scene.frame_set(frame)
        assert_scene_has(ap.capsule([(0, 0, height), *STARTS[1:]], ENDS, 0.3), 10)
    obj.data.animation_data_clear()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    assert len(ap.World.from_scene()) == 6
    bpy.ops.object.mode_set(mode="OBJECT")


def test_a_curve_tapers_by_its_radius_and_can_be_instanced():
    obj = add_curve()
    bpy.ops.analytic.set_from_edges(radius_attribute="radius")
    expected = ap.capsule(STARTS, ENDS, RADII[:3], RADII[1:])
    assert_scene_has(expected, 15)
    instance_collection([obj], (0, 0, 9))
    assert_scene_has(expected.transformed(Matrix.Translation((0, 0, 9))), 15)
    assert len(ap.World.from_scene()) == 3


@pytest.mark.parametrize("source", ["MESH", "POINTCLOUD", "CURVE"])
@pytest.mark.parametrize("kind", ["SPHERE", "BOX"])
def test_points_become_spheres_or_boxes(source, kind):
    add_curve() if source == "CURVE" else add_chain()
    if source == "POINTCLOUD":
        bpy.ops.object.convert(target="POINTCLOUD")
    name = "radius" if source == "CURVE" else "width"
    bpy.ops.analytic.set_from_points(kind=kind, radius_attribute=name)
    boxes = ap.box(POINTS, 2 * RADII[:, None].repeat(3, axis=1))
    assert_scene_has(boxes if kind == "BOX" else ap.sphere(POINTS, RADII), 10)


def test_a_missing_attribute_is_named_and_nothing_changes():
    obj = add_chain()
    with pytest.raises(RuntimeError, match="color_attribute 'hue' is not an attribute of 'Source'"):
        bpy.ops.analytic.set_from_edges(color_attribute="hue")
    assert not obj.modifiers and not obj.material_slots


def test_a_node_tree_can_join_and_transform_elements():
    tree, first, last = pass_through_group(add_chain())
    balls, rods, shown = (tree.nodes.new("GeometryNodeGroup") for _ in range(3))
    for node, name in zip((balls, rods, shown), (*layout.EMITTERS, layout.SET_GROUP), strict=True):
        node.node_tree = ap.node_group(name)
    balls.inputs["Radius"].default_value, rods.inputs["Radius"].default_value = 0.6, 0.3
    move, join = (tree.nodes.new(f"GeometryNode{n}") for n in ("Transform", "JoinGeometry"))
    for name, value in (("Rotation", (0.4, 1, 2)), ("Scale", (1, 2, 3))):
        move.inputs[name].default_value = value
    pairs = (first, balls), (first, rods), (balls, move), (move, join), (rods, join)
    for source, target in (*pairs, (join, shown), (shown, last)):
        tree.links.new(source.outputs[0], target.inputs[0])
    moved = ap.sphere(POINTS, 0.6).transformed(placement((0, 0, 0), (0.4, 1, 2), (1, 2, 3)))
    assert_scene_has(ap.concatenate([moved, ap.capsule(STARTS, ENDS, 0.3)]))
    assert layout.uses_set_group(bpy.context.object)


def test_the_mesh_of_a_set_lies_on_its_surface_and_has_its_colours():
    low, high = (0, 0, -0.2), (0, 0, 0.2)
    kinds = [*FINITE_KINDS, ap.capsule(low, high, 0.3, 0.6), ap.capsule(low, high, 0.2, 0.9)]
    shapes = mixed_shapes(44, side=12, kinds=kinds)
    colors = np.random.default_rng(0).random((len(shapes), 4), np.float32)
    obj = ap.add_set(shapes, colors)
    obj.matrix_world = MOVED
    select_only(obj)
    bpy.ops.object.transform_apply()
    bpy.ops.analytic.convert_set(segments=64)
    mesh = bpy.context.object.data
    assert bpy.context.object != obj and obj.hide_render and not len(ap.World.from_scene())
    assert [name for name in mesh.attributes.keys() if "analytic" in name] == [layout.COLOR]  # noqa: SIM118
    assert mesh.materials[0].node_tree.nodes["Attribute"].attribute_type == "GEOMETRY"

    bvh = BVHTree.FromObject(bpy.context.object, bpy.context.evaluated_depsgraph_get())
    placed = shapes.transformed(MOVED)
    origins, directions = rays_at(placed, 600)
    hits = ap.World(placed).cast(origins, directions)
    is_steep = np.abs(np.einsum("ij,ij->i", hits.normal, directions)) > 0.5
    assert len(set(hits.index[is_steep])) == len(shapes)
    errors, painted = [], []
    for row in np.flatnonzero(is_steep):
        _, _, face, distance = bvh.ray_cast(origins[row], directions[row])
        errors.append(abs(distance - hits.distance[row]))
        painted.append(mesh.attributes[layout.COLOR].data[mesh.polygons[face].vertices[0]].color[:])
    # Twice the sag of a facet and a taper's step, at the largest radius, for the slant.
    assert max(errors) < 2 * 2 * (1 - np.cos(np.pi / 64)) * 1.2
    np.testing.assert_allclose(painted, colors[hits.index[is_steep]], atol=1e-6)


def test_too_large_a_mesh_is_refused(monkeypatch):
    monkeypatch.setattr(conversion, "MAX_VERTICES", 1000)
    select_only(ap.add_set(mixed_shapes()))
    with pytest.raises(RuntimeError, match="at 16 segments is over the limit of 1,000"):
        bpy.ops.analytic.convert_set()
    assert len(bpy.data.objects) == 1


def test_instances_share_few_meshes_and_take_the_slot_or_the_input_material():
    random = np.random.default_rng(0)
    starts = random.uniform(-9, 9, (2000, 3))
    obj = ap.add_set(
        ap.capsule(starts, starts + 1, *random.uniform(0.1, 0.5, (2, 2000))), (1, 0, 0)
    )

    def shown():
        geometry = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).evaluated_geometry()
        parts, cloud = geometry.instance_references(), geometry.instances_pointcloud()
        names = {part.mesh.materials[part.mesh.polygons[0].material_index].name for part in parts}
        return len(cloud.points) if cloud else 0, len(parts), names

    assert shown() == (0, 0, set())
    ap.PrimitiveSet(obj).display = "INSTANCES"
    count, meshes, materials = shown()
    assert (count, materials) == (6000, {"Element Colors"}) and meshes < 70
    assert len(ap.World.from_scene()) == 2000
    gold = bpy.data.materials.new("Gold")
    compat.set_input(*input_of(obj.modifiers[0], "Material"), gold)
    assert shown()[2] == {"Gold"}


def test_appending_keeps_one_copy_of_each_group(tmp_path):
    add_chain()
    bpy.ops.analytic.set_from_edges()
    path = tmp_path / "chain.blend"
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    names = bpy.data.node_groups.keys()
    assert len([name for name in names if not name.startswith(".")]) == 2
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Source")
    assert bpy.data.node_groups.keys() == names and len(ap.World.from_scene()) == 6
