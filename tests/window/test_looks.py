"""A primitive looks like a finely divided mesh of the same shape, under the viewport's settings."""

import bpy
import numpy as np
import pytest
from PIL import Image

import analytic_primitives as ap
from support import pictures
from support.scenes import EVERY_KIND, add, add_cube, fine_mesh_of, placement
from support.window import exact_drawing_off, keep_picture

# A pixel that differs by this much is plainly wrong. An edge that is a little off makes a few.
PLAIN_DIFFERENCE = 0.15
# The mean difference, as a share of the mean value over the shapes, and the plainly wrong pixels,
# as a share of the shapes' own. Each is a little over what is measured on Mesa.
LIMITS = {
    "default": (0.0065, 0.0002),
    "no highlights": (0.0035, 0.0002),
    "other studio": (0.0055, 0.0002),
    "world light": (0.008, 0.0002),
    "matcap": (0.0045, 0.0002),
    "cavity": (0.03, 0.0002),  # Only Blender can shade cavities, so the stand-in's pixels stay.
    "flat": (0.0022, 0.003),
    "object color": (0.0055, 0.0002),
    "single color": (0.007, 0.0002),
    "random color": (0.006, 0.0002),
    "x-ray": (0.006, 0.0002),
    "object alpha": (0.0067, 0.0002),
    "material alpha": (0.0055, 0.0002),
    "culling": (0.0022, 0.0002),
    "outlines 1.0": (0.0095, 0.0085),
    "outlines 2.0": (0.0105, 0.02),
    "in front": (0.005, 0.0014),
    "mesh in front": (0.005, 0.0002),
    "clipping": (0.0072, 0.0002),
}
# A stand-in this fine is within those limits even when bare, so it is also tried coarse.
FINE_SEGMENTS, COARSE_SEGMENTS = 32, 8
# Of a bare coarse stand-in's error. Up to 17% is measured, for transparent shapes.
MOST_ERROR_LEFT = 0.2


def add_subjects(segments=12):
    places = {"tapered capsule": -1.7, "cone": -0.45, "sphere": 1.1}
    subjects = [
        add(
            EVERY_KIND[name].transformed(placement((x, 0, 0.1), (0.4, 0.2, 0))),
            name,
            segments=segments,
        )
        for name, x in places.items()
    ]
    material = bpy.data.materials.new("Paint")
    material.diffuse_color, material.roughness, material.metallic = (0.8, 0.2, 0.1, 1), 0.2, 0.3
    subjects[0].data.materials.append(material)
    subjects[1].color = (0.1, 0.4, 0.9, 1)
    return subjects


def assert_looks_like_meshes(window, subjects, name):
    """Compares the primitives with fine meshes in their place."""
    window.look_at((0, 0, 0), (0.5, -5, 1.5))
    ours = yield from window.screenshot()
    covered = pictures.trace_view(ap.World.from_scene(), window.view())[0] >= 0
    coarse = bare = None
    if ap.Primitive(subjects[0]).segments >= FINE_SEGMENTS:
        for obj in subjects:
            ap.Primitive(obj).segments = COARSE_SEGMENTS
        coarse = yield from window.screenshot()
        with exact_drawing_off():
            bare = yield from window.screenshot()
    for obj in subjects:
        fine_mesh_of(obj)
    theirs = yield from window.screenshot()
    difference = np.abs(ours - theirs)
    keep_picture(name, np.concatenate([np.minimum(4 * difference, 1), theirs, ours]))
    mean = float(difference[covered].mean() / theirs[covered].mean())
    plain = float((difference.max(axis=-1) > PLAIN_DIFFERENCE).sum() / covered.sum())
    print(f"{name}: mean difference {mean:.3%}, plainly different {plain:.3%}")
    if coarse is not None:
        assert_corrects_the_stand_ins(coarse, bare, theirs, name)
    most_mean, most_plain = LIMITS[name]
    assert mean < most_mean
    assert plain < most_plain


def assert_corrects_the_stand_ins(ours, bare, theirs, name):
    """Where bare stand-ins are plainly wrong, exact drawing must put most of that right."""
    keep_picture(f"{name}, coarse", np.concatenate([bare, theirs, ours]))
    error, bare_error = (np.abs(picture - theirs).max(axis=-1) for picture in (ours, bare))
    is_wrong = bare_error > PLAIN_DIFFERENCE
    assert is_wrong.sum() > 100
    left = float(error[is_wrong].sum() / bare_error[is_wrong].sum())
    print(f"{name}: {left:.1%} is left of the error in {is_wrong.sum()} pixels")
    assert left < MOST_ERROR_LEFT


SHADINGS = {
    "default": {},
    "no highlights": {"show_specular_highlight": False, "show_object_outline": False},
    "other studio": {"studio_light": "outdoor.sl"},
    "world light": {"use_world_space_lighting": True, "studiolight_rotate_z": 1.0},
    "matcap": {"light": "MATCAP", "studio_light": "ceramic_dark.exr"},
    "cavity": {"show_cavity": True},
    "flat": {"light": "FLAT"},
    "object color": {"color_type": "OBJECT"},
    "single color": {"color_type": "SINGLE", "single_color": (0.2, 0.6, 0.3)},
    "random color": {"color_type": "RANDOM"},
}


@pytest.mark.parametrize("name", SHADINGS)
def test_solid_shading(window, name):
    for setting, value in SHADINGS[name].items():
        setattr(window.space.shading, setting, value)
    yield from assert_looks_like_meshes(window, add_subjects(), name)


@pytest.mark.parametrize("how", ["x-ray", "object alpha", "material alpha"])
def test_transparent_shapes_are_blended_once(window, how):
    subjects = add_subjects(segments=32)
    add_cube((0, 1.5, 0), 1.5)
    window.space.shading.show_xray = how == "x-ray"
    if how == "object alpha":
        window.space.shading.color_type = "OBJECT"
        for obj in subjects:
            obj.color[3] = 0.4
    if how == "material alpha":
        subjects[0].active_material.diffuse_color[3] = 0.4
    yield from assert_looks_like_meshes(window, subjects, how)


def test_a_transparent_shape_is_round(window):
    add(ap.capsule((-1, 0, 0), (1, 0, 0.5), 1.2, 0.6), segments=8)
    shading = window.space.shading
    shading.show_xray, shading.light, shading.show_object_outline = True, "FLAT", False
    bpy.context.preferences.system.viewport_aa = "OFF"
    picture = yield from window.screenshot("round x-ray")
    index, normal, _, backface = pictures.trace_view(ap.World.from_scene(), window.view())
    inside = picture[(index >= 0) & ~pictures.grown(pictures.edges(index, normal, backface), 1)]
    usual = np.median(inside)
    assert usual > picture[20, 20].mean() + 0.2
    assert (np.abs(inside - usual).max(axis=-1) > 0.02).mean() < 0.001


def test_backface_culling(window):
    window.space.shading.show_backface_culling = True
    tube = add(EVERY_KIND["tube"].transformed(placement((0, 0, 0), (0.8, 0, 0), (2, 2, 2))), "tube")
    ball = add(ap.sphere((0, 0, 0), 0.3), "ball")
    window.look_at((0, 0, 0), (0.5, -5, 1.5))
    yield from window.redraw()
    assert window.pick((0, 0, 1.2)) is None
    yield from assert_looks_like_meshes(window, [tube, ball], "culling")


@pytest.mark.parametrize("scale", [1.0, 2.0])
def test_selection_outlines_and_overlays(window, scale):
    """The grid, the origin dots and the 3D cursor are in these pictures too."""
    bpy.context.preferences.view.ui_scale = scale
    window.space.overlay.show_overlays, window.space.overlay.show_text = True, False
    subjects = add_subjects(segments=32)
    subjects[0].select_set(True)
    subjects[2].select_set(True)
    bpy.context.view_layer.objects.active = subjects[2]
    bpy.context.scene.cursor.location = (-0.45, 0, 0)
    yield from assert_looks_like_meshes(window, subjects, f"outlines {scale}")


def test_the_outline_follows_the_exact_silhouette(window):
    overlay = window.space.overlay
    overlay.show_overlays, overlay.show_text, overlay.show_object_origins = True, False, False
    overlay.show_cursor = overlay.show_axis_x = overlay.show_axis_y = False
    ball = add(ap.sphere((0, 0, 0), 2), segments=8)
    ball.select_set(True)
    bpy.context.view_layer.objects.active = ball
    picture = yield from window.screenshot("outline")
    inside = pictures.trace_view(ap.World.from_scene(), window.view())[0] >= 0
    theme = bpy.context.preferences.themes[0].view_3d.object_active
    inked = np.abs(picture - theme[:3]).max(axis=-1) < 0.2
    silhouette = pictures.grown(inside, 1) & ~inside
    assert not (inked & ~pictures.grown(silhouette, 2)).any()
    assert not (silhouette & ~pictures.grown(inked, 1)).any()


def test_the_cursor_and_origins_show_over_an_infinite_cylinder(window):
    window.space.overlay.show_overlays, window.space.overlay.show_floor = True, False
    add(ap.infinite_cylinder((-4, 0, 0), (1, 0, 0), 0.6))
    add(ap.sphere((1.5, 0, 0), 0.05)).select_set(True)
    window.space.overlay.show_axis_x = window.space.overlay.show_axis_y = False
    picture = yield from window.screenshot("cutouts")
    with exact_drawing_off():
        bare = yield from window.screenshot()
    for point in ((0, 0, 0), (1.5, 0, 0)):
        x, y = map(int, window.pixel_of(point))
        near = np.s_[y - 14 : y + 14, x - 14 : x + 14]
        assert (picture[near][..., 0] - picture[near][..., 2] > 0.4).sum() > 8
        assert np.median(picture[near]) > np.median(bare[near]) + 0.1  # The cylinder is there.


def test_in_front(window):
    subjects = add_subjects(segments=32)
    add_cube((0, -1.5, 0.3), 1.5)
    subjects[1].show_in_front = True
    window.look_at((0, 0, 0), (0.5, -5, 1.5))
    yield from window.redraw()
    assert window.pick(subjects[1].location) == "cone"
    yield from assert_looks_like_meshes(window, subjects, "in front")


def test_a_mesh_in_front_hides_a_nearer_primitive(window):
    subjects = add_subjects(segments=32)
    add_cube((1.1, 1.5, 0), 1.5).show_in_front = True
    window.look_at((0, 0, 0), (0.5, -5, 1.5))
    yield from window.redraw()
    assert window.pick(subjects[2].location) is None
    yield from assert_looks_like_meshes(window, subjects, "mesh in front")


def test_clipping_region(window):
    subjects = add_subjects(segments=32)
    window.look_at((0, 0, 0), (0, -5, 0))
    yield from window.redraw()
    with window.context():
        bpy.ops.view3d.clip_border(xmin=100, xmax=700, ymin=100, ymax=380)
    window.look_at((0, 0, 0), (0.5, -5, 1.5))
    yield from window.redraw()
    assert window.pick((-1.7, -0.5, -0.3)) == "tapered capsule"
    assert window.pick((1.5, 0, 0.6)) is None
    yield from assert_looks_like_meshes(window, subjects, "clipping")


@pytest.mark.parametrize("how", ["WIRE", "BOUNDS", "WIREFRAME"])
def test_wires_leave_what_is_behind_them(window, how):
    window.space.overlay.show_overlays, window.space.overlay.show_text = True, False
    add_cube((0, 0, 0))
    if how == "WIREFRAME":
        window.space.shading.type = how
    without = yield from window.screenshot()
    hitbox = add(ap.sphere((0, 0, 0), 2), segments=8)
    if how != "WIREFRAME":
        hitbox.display_type = how
    picture = yield from window.screenshot(f"display {how}")
    inside = pictures.trace_view(ap.World.from_scene(), window.view())[0] >= 0
    changed = np.abs(picture - without).max(axis=-1) > 0.03
    assert 0 < changed[inside].mean() < 0.1
    traced = pictures.grown(changed, 1)[pictures.grown(inside, 1) & ~inside].mean()
    assert traced < 0.3 if how == "BOUNDS" else traced > 0.95


@pytest.mark.parametrize("mode", ["MATERIAL", "TEXTURE"])
def test_materials_and_textures_show_on_the_stand_in(window, mode):
    material = bpy.data.materials.new("Green")
    image = bpy.data.images.new("Green", 4, 4)
    image.generated_color = (0, 1, 0, 1)
    tree = material.node_tree
    texture, output = tree.nodes.new("ShaderNodeTexImage"), tree.nodes["Material Output"]
    texture.image, tree.nodes.active = image, texture
    tree.links.new(texture.outputs[0], output.inputs[0])
    add(ap.sphere((0, 0, 0), 1)).data.materials.append(material)
    if mode == "TEXTURE":
        window.space.shading.color_type = mode
    else:
        window.space.shading.type = mode
    x, y = window.region.width // 2, window.region.height // 2
    for _ in range(30):  # EEVEE compiles its shaders in the background.
        red, green, _ = (yield from window.screenshot(f"material {mode}"))[y, x]
        if green > red + 0.2:
            break
    assert green > red + 0.2


def test_a_viewport_render_shows_the_stand_in(window, tmp_path):
    material = bpy.data.materials.new("Green")
    material.diffuse_color = (0, 1, 0, 1)
    add(ap.sphere((0, 0, 0), 1)).data.materials.append(material)
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y, render.filepath = 64, 64, str(tmp_path / "view.png")
    yield from window.redraw()
    with window.context():
        bpy.ops.render.opengl(write_still=True)
    red, green, *_ = Image.open(render.filepath).getpixel((32, 32))
    assert green > red + 50


def test_edges_are_anti_aliased(window):
    add(ap.sphere((0, 0, 0), 2), segments=8)
    window.space.shading.light, window.space.shading.show_object_outline = "FLAT", False
    picture = (yield from window.screenshot("anti-aliased"))[..., 0]
    inside = pictures.trace_view(ap.World.from_scene(), window.view())[0] >= 0
    rim = pictures.grown(inside, 1) & pictures.grown(~inside, 1)
    between = (picture > picture[30, 30] + 0.03) & (picture < np.median(picture[inside]) - 0.03)
    assert between[rim].mean() > 0.35
