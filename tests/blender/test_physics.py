"""Physics, particles and modifiers give on a primitive what they give on the same plain mesh."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import analytic_primitives as ap
from support.scenes import add, add_cube
from support.sets import select_only
from support.stock_meshes import add_stock, in_render, in_viewport, of_render

pytestmark = pytest.mark.slow


def play(last):
    bpy.context.view_layer.update()
    for frame in range(1, last + 1):
        bpy.context.scene.frame_set(frame)


def add_body(obj, kind):
    select_only(obj)
    bpy.ops.rigidbody.object_add(type=kind)
    return obj


def resting_height(obj):
    play(60)
    return in_viewport(lambda evaluated: evaluated.matrix_world.translation.z, obj)[0]


def test_a_box_rests_on_a_plane_also_after_a_resize():
    bpy.ops.mesh.primitive_plane_add(size=10)
    add_body(bpy.context.object, "PASSIVE")
    box = add_body(add(ap.box((0, 0, 1), (0.4, 0.4, 0.4))), "ACTIVE")
    assert resting_height(box) == pytest.approx(0.2, abs=0.005)
    bpy.context.scene.frame_set(1)
    ap.Primitive(box).size = (1, 1, 0.8)
    assert resting_height(box) == pytest.approx(0.4, abs=0.005)


def test_things_rest_on_a_primitive_floor_also_after_a_resize():
    floor = add_body(add(ap.box((0, 0, 0), (10, 10, 0.2))), "PASSIVE")
    cube = add_body(add_cube((3, 3, 1.5), size=0.4), "ACTIVE")
    assert resting_height(cube) == pytest.approx(0.3, abs=0.005)
    bpy.context.scene.frame_set(1)
    ap.Primitive(floor)._inputs.write({"size": (10, 10, 1)})  # as the modifier's panel does
    assert resting_height(cube) == pytest.approx(0.7, abs=0.005)


def twin_of(obj):
    """A plain mesh with the same vertices and faces."""
    twin = obj.copy()
    twin.data = obj.data.copy()
    twin.modifiers.clear()
    for name in twin.data.attributes.keys():  # noqa: SIM118
        if name.startswith(".analytic"):
            twin.data.attributes.remove(twin.data.attributes[name])
    bpy.context.collection.objects.link(twin)
    return twin


def points_of(evaluated):
    return np.reshape([vertex.co for vertex in evaluated.data.vertices], (-1, 3))


def emit(obj, **settings):
    obj.modifiers.new("Particles", "PARTICLE_SYSTEM")
    defaults = {"count": 30, "frame_start": 1, "frame_end": 2}
    for name, value in (defaults | settings).items():
        setattr(obj.particle_systems[0].settings, name, value)
    return obj


def instance_particles(obj, **settings):
    emit(obj, render_type="OBJECT", instance_object=add_cube((9, 0, 0), 0.1), **settings)


def add_sheet(z):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=6, y_subdivisions=6, location=(0, 0, z))
    return bpy.context.object


def collide(obj):
    obj.modifiers.new("Collision", "COLLISION")
    add_sheet(0.75).modifiers.new("Cloth", "CLOTH")


def push(obj):
    select_only(obj)
    bpy.ops.object.forcefield_toggle()
    obj.field.shape, obj.field.strength = "SURFACE", 20
    instance_particles(add_sheet(1))


def paint(canvas, brush):
    for obj, kind in ((canvas, "CANVAS"), (brush, "BRUSH")):
        select_only(obj)
        obj.modifiers.new("Paint", "DYNAMIC_PAINT").ui_type = kind
        bpy.ops.dpaint.type_toggle(type=kind)
    canvas.modifiers["Paint"].canvas_settings.canvas_surfaces[0].surface_type = "DISPLACE"


def instance_on(obj, what):
    obj.instance_type, add_cube((0, 0, 0), 0.1).parent = what, obj


SIMULATIONS = {
    "cloth": lambda obj: obj.modifiers.new("Cloth", "CLOTH"),
    "soft body": lambda obj: obj.modifiers.new("Soft", "SOFT_BODY"),
    "collision": collide,
    "force field": push,
    "canvas": lambda obj: paint(obj, add_cube((0, 0, 0.7))),
    "brush": lambda obj: paint(add_sheet(0.3), obj),
    "emitter": instance_particles,
    "emitter on the stack": lambda obj: instance_particles(obj, use_modifier_stack=True),
    "hair": lambda obj: instance_particles(obj, type="HAIR"),
    "vertex instances": lambda obj: instance_on(obj, "VERTS"),
    "face instances": lambda obj: instance_on(obj, "FACES"),
}


def outcome(depsgraph):
    """The vertices of each object, and the matrices of the instances."""
    meshes = sorted((o for o in depsgraph.objects if o.type == "MESH"), key=lambda o: o.name)
    copies = [np.array(i.matrix_world) for i in depsgraph.object_instances if i.is_instance]
    return {obj.name: points_of(obj) for obj in meshes} | {"instances": np.array(copies)}


@pytest.mark.parametrize("name", SIMULATIONS)
def test_a_simulation_gives_what_it_gives_for_a_mesh(name):
    outcomes = []
    for is_twin in (False, True):
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.context.scene.frame_set(1)
        obj = add("sphere", segments=8, render_segments=16)
        if is_twin:
            obj, primitive = twin_of(obj), obj
            bpy.data.objects.remove(primitive)
        obj.name = "Subject"
        SIMULATIONS[name](obj)
        play(8)
        outcomes.append([outcome(bpy.context.evaluated_depsgraph_get()), of_render(outcome)])
    if name in ("collision", "force field"):  # They leave the primitive free to render finely.
        assert len(outcomes[0][1].pop("Subject")) > len(outcomes[1][1].pop("Subject"))
    for found, expected in zip(*outcomes, strict=True):
        assert found.keys() == expected.keys()
        for part in expected:
            np.testing.assert_allclose(found[part], expected[part], 0, 1e-5, err_msg=part)


def assert_same_points(found, expected, what):
    assert found.shape == expected.shape, what
    if len(found):
        distances = np.linalg.norm(found[:, None] - expected[None], axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-4, what


def add_modifier(obj, kind, target):
    modifier = obj.modifiers.new(kind, kind)
    if modifier is None:  # It is for another type of object.
        return False
    for name in {"BOOLEAN": ["object"], "SHRINKWRAP": ["target"], "HOOK": ["object"]}.get(kind, ()):
        setattr(modifier, name, target)
    if kind == "OCEAN":
        modifier.geometry_mode = "DISPLACE"
    if kind == "DECIMATE":
        modifier.ratio = 0.5
    return True


@pytest.mark.parametrize("shape", ["cylinder", "sphere", "truncated cone"])
def test_every_modifier_gives_what_it_gives_on_a_mesh(shape):
    """A render is that of the twin at Segments or at Render Segments."""
    target, triples = add_cube((0.41, 0.33, 0.27)), {}  # No vertex is equally near two faces.
    for kind in bpy.types.Modifier.bl_rna.properties["type"].enum_items.keys():  # noqa: SIM118
        obj = add(shape, segments=16, render_segments=16)
        fine = twin_of(obj)
        ap.Primitive(obj).segments = 8
        triple = obj, twin_of(obj), fine
        if not kind.startswith(("GREASE", "LINEART")) and all(
            add_modifier(each, kind, target) for each in triple
        ):
            triples[kind] = triple
    assert len(triples) > 45
    play(2)
    objects = [obj for triple in triples.values() for obj in triple]
    shown = dict(zip(objects, in_viewport(points_of, *objects), strict=True))
    rendered = dict(zip(objects, in_render(points_of, *objects), strict=True))
    for kind, (obj, twin, fine) in triples.items():
        assert_same_points(shown[obj], shown[twin], kind)
        is_kept = ap.Primitive(obj)._inputs.read("mesh_use")
        found, expected = rendered[obj], rendered[twin if is_kept else fine]
        if kind == "DECIMATE":  # Among equal edges it goes by their order, which a rebuild changes.
            assert found.shape == expected.shape
        else:
            assert_same_points(found, expected, f"{kind} in a render")


def test_keys_and_render_segments_outlast_transforms_without_the_add_on():
    obj = add("sphere", segments=8, render_segments=16)
    for frame, radius in ((10, 0.35), (1, 0.7)):
        ap.Primitive(obj).radius = radius
        ap.Primitive(obj).keyframe_insert("radius", frame=frame)
    ap.unregister()
    obj.location, obj.rotation_euler, obj.scale = (1, 2, 3), (0.3, 0.2, 0.1), (1, -2, 0.5)
    select_only(obj)
    placed = obj.matrix_basis @ Matrix.Scale(0.5, 4)
    bpy.ops.object.transform_apply()
    bpy.context.scene.cursor.location = (2, 0, 1)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    bpy.context.scene.frame_set(10)
    for evaluate, segments in ((in_viewport, 8), (in_render, 16)):
        twin = add_stock("sphere", segments)
        twin.data.transform(Matrix.Translation((-2, 0, -1)) @ placed)
        assert_same_points(evaluate(points_of, obj)[0], points_of(twin), evaluate.__name__)
