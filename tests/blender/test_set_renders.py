"""What Cycles makes of a set: curves and points where they are right, and meshes elsewhere."""

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender import compat
from support.files import render_without_add_on
from support.scenes import add_camera, instance_collection
from support.sets import set_input

SIDE = 64
SHAPES = ap.concatenate(
    [
        ap.capsule((-1.1, 0, -1), (-1.1, 0, 0.8), 0.4, 0.7),
        ap.sphere((1, 0, 1), 0.8),
        ap.box((1, 0, -1), 1),
        ap.capsule((0, 0, -1.6), (0, 0, -1.5), 0.05, 0.3),
    ]
)
COLORS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0)])
PIXELS = (32, 48, 16, 8), (14, 48, 48, 32)
needs_curves = pytest.mark.skipif(not compat.HAS_ROUND_CURVES, reason="curves are ribbons")


def add_scene(**arguments):
    """With so few segments, facets show."""
    obj = ap.add_set(SHAPES, **arguments)
    set_input(obj, render_segments=8)
    add_camera((0, -5, 0), (0, 0, 0), type="ORTHO", ortho_scale=4)
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("World")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = 1, 1, 1, 1
    return obj


def render(folder):
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = SIDE
    scene.render.film_transparent, scene.render.image_settings.file_format = True, "OPEN_EXR"
    scene.render.filepath = str(folder / "render.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    pixels = np.reshape(image.pixels, (SIDE, SIDE, 4))
    bpy.data.images.remove(image)
    return pixels


def coverage_error(pixels):
    """Of the picture's area, as a share of what exact rays cover."""
    x, z = np.meshgrid(*[(np.arange(512) + 0.5) / 128 - 2] * 2)
    origins = np.column_stack([x.ravel(), np.full(x.size, -5), z.ravel()])
    exact = ap.World.from_scene().cast(origins, (0, 1, 0)).hit.mean()
    return abs(pixels[..., 3].mean() / exact - 1)


def add_material(obj, source=None, name=None):
    material = bpy.data.materials.new("Mine")
    material.use_nodes = True
    obj.data.materials.clear()
    obj.data.materials.append(material)
    tree = material.node_tree
    surface = tree.nodes["Principled BSDF"]
    if source:
        reader = tree.nodes.new("ShaderNodeAttribute")
        reader.attribute_type, reader.attribute_name = source, name
        tree.links.new(reader.outputs["Color"], surface.inputs["Base Color"])
    return surface


def assert_colored(pixels):
    np.testing.assert_allclose(pixels[PIXELS][:, :3], COLORS, atol=0.35)


@needs_curves
def test_capsules_and_spheres_are_exact_and_have_their_colours(tmp_path):
    add_scene(color=COLORS)
    pixels = render(tmp_path)
    assert coverage_error(pixels) < 0.005
    assert_colored(pixels)


@pytest.mark.parametrize("case", ["glass", "texture", "stretched", "instanced", "translucent"])
def test_what_a_curve_would_get_wrong_keeps_its_faces(tmp_path, case):
    obj = add_scene(color=(1, 1, 1, 0.999) if case == "translucent" else None)
    if case == "glass":
        add_material(obj).inputs["Transmission Weight"].default_value = 1
    elif case == "texture":
        tree = (surface := add_material(obj)).id_data
        tree.links.new(tree.nodes.new("ShaderNodeTexChecker").outputs[0], surface.inputs[0])
    elif case == "stretched":
        obj.scale.y = 2
    elif case == "instanced":
        instance_collection([obj], (0, 0, 0)).scale.y = 2
    assert 0.02 < coverage_error(render(tmp_path)) < 0.1


def test_an_element_around_the_camera_is_seen_from_within(tmp_path):
    ap.PrimitiveSet(add_scene()).shapes = ap.sphere((0, 0, 0), 20)
    assert render(tmp_path)[..., 3].min() == 1


@pytest.mark.parametrize("limit", [0, 100])
@pytest.mark.parametrize("source", ["INSTANCER", "GEOMETRY"])
def test_attributes_reach_a_material_by_either_type(tmp_path, source, limit):
    obj = add_scene(attributes={"tint": COLORS.astype(float)})
    set_input(obj, mesh_limit=limit)
    add_material(obj, source, "tint")
    assert_colored(render(tmp_path))


@pytest.mark.parametrize("source", ["INSTANCER", "GEOMETRY"])
@pytest.mark.slow
def test_they_do_without_the_add_on_too(tmp_path, monkeypatch, source):
    add_material(add_scene(attributes={"tint": COLORS.astype(float)}), source, "tint")
    bpy.context.view_layer.update()
    assert_colored(render_without_add_on(tmp_path, monkeypatch, "CYCLES"))


def test_a_change_of_material_reaches_a_render_with_persistent_data(tmp_path):
    surface = add_material(add_scene())
    bpy.context.scene.render.use_persistent_data = True
    render(tmp_path)
    surface.inputs["Transmission Weight"].default_value = 1
    assert coverage_error(render(tmp_path)) > 0.02
