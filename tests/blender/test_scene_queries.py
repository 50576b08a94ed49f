"""What scene queries see, what they say of a hit, and what a change costs them."""

import gc
import threading

import bpy
import numpy as np
import pytest
from mathutils import Vector
from mathutils.interpolate import poly_3d_calc

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache import instances, scene_cache, tracking
from analytic_primitives.addon.blender.queries import mesh_cache
from analytic_primitives.addon.queries.contents import prototypes
from support.scenes import (
    EVERY_KIND,
    add,
    add_camera,
    add_cube,
    add_hair,
    add_points,
    convert,
    emit,
    instance_collection,
    link_new,
    placement,
    scatter,
)

DOWN = 0, 0, -1


def down(x=0.0, **options):
    return ap.ray_cast((x, 0, 10), DOWN, **options)


def ball(x=0, name=None):
    return add(ap.sphere((x, 0, 0), 1), name, segments=8)


def rising(obj):
    obj.driver_add("location", 2).driver.expression = "frame"
    return obj


@pytest.fixture
def handlers():
    """Restores the lists of handlers."""
    events = "frame_change_pre frame_change_post depsgraph_update_post render_pre render_post"
    lists = [getattr(bpy.app.handlers, event) for event in events.split()]
    before = list(map(list, lists))
    yield bpy.app.handlers
    for listed, held in zip(lists, before, strict=True):
        listed[:] = held


def render_frames(folder, last=3):
    scene = bpy.context.scene
    add_camera((0, -9, 0), (0, 0, 0))
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    scene.render.resolution_x = scene.render.resolution_y = 4
    scene.frame_end, scene.render.filepath = last, f"{folder}/"
    bpy.ops.render.render(animation=True)


@pytest.mark.parametrize(
    "event", ["frame_change_pre", "frame_change_post", "render_pre", "render_post"]
)
def test_handlers_see_the_frame_that_is_being_rendered(event, handlers, tmp_path):
    rising(ball()).hide_render = True  # A collider counts, as it does outside a render.
    rising(add_cube((3, 0, 0), 2))
    seen = {}

    def ask(scene, *_):
        world = ap.World.from_scene(meshes=True)
        seen[scene.frame_current] = down().distance, world.cast((3, 0, 10), DOWN)[0].distance

    down()
    getattr(handlers, event).append(ask)
    render_frames(tmp_path)
    assert seen == {1: (8, 8), 2: (7, 7), 3: (6, 6)}


@pytest.mark.parametrize("has_thread", [False, True])
def test_a_renders_own_depsgraph_can_be_asked(has_thread, handlers, tmp_path, monkeypatch):
    (
        rising(ball()),
        rising(add_cube((3, 0, 0), 2)),
        rising(ap.add_set(ap.capsule((6, 0, -1), (6, 0, 0), 1))),
    )
    ball().hide_render, seen, errors = True, {}, []
    # In a window, a render has a thread of its own, and must leave the viewport's depsgraph alone.
    monkeypatch.setattr(tracking, "is_main_thread", lambda: not has_thread)

    def ask(scene, depsgraph):
        if depsgraph.mode == "RENDER":
            given = None if has_thread else depsgraph
            every = (
                ap.ray_cast_all((x, 0, 10), DOWN, meshes=True, depsgraph=given) for x in (0, 3, 6)
            )
            seen[scene.frame_current] = [(hits[0].distance, len(hits)) for hits in every]

    def ask_too_early(scene, *_):
        try:
            down()
        except RuntimeError as error:
            errors.append(str(error))

    handlers.frame_change_post.append(ask)
    handlers.render_pre.append(ask_too_early)
    render_frames(tmp_path)
    assert seen == {frame: [(9 - frame, 2)] * 3 for frame in (1, 2, 3)}
    assert len(errors) == 2 * has_thread and all("frame_change_post" in error for error in errors)
    assert len(handlers.frame_change_post) == 2


@pytest.mark.parametrize("event", ["frame_change_post", "depsgraph_update_post"])
@pytest.mark.parametrize("way", ["clear", "restore", "go first"])
def test_a_script_may_do_as_it_likes_with_the_handlers(event, way, handlers):
    obj, listed, seen = rising(ball()), getattr(handlers, event), []
    assert down().distance == 8
    if way == "go first":
        listed.insert(0, lambda *_: seen.append(down().distance))
    for frame in (2, 3):
        held = list(listed)
        if way != "go first":
            listed.clear()
        bpy.context.scene.frame_set(frame)
        if way == "restore":
            listed[:] = held
        assert down().distance == 9 - frame
    obj.scale = 2, 2, 2
    assert down().distance == 5
    if way == "go first":
        assert seen == {"frame_change_post": [7, 6], "depsgraph_update_post": [5]}[event]


@pytest.mark.parametrize("frames", [(1, 2, 3, 2), (2, 3, 2)])
def test_a_driven_disable_in_viewports_is_followed(frames):
    for obj in (ball(), add_cube((3, 0, 0), 2)):
        obj.driver_add("hide_viewport").driver.expression = "frame > 1.5 and frame < 2.5"
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        assert [down(x, meshes=True) is None for x in (0, 3)] == [frame == 2] * 2


def test_an_instancer_that_hides_itself_still_has_its_instances():
    parent, emitter = add_cube((0, 0, 0), 6), add_cube((20, 0, 0), 6)
    ball().parent, parent.instance_type = parent, "VERTS"
    emit(emitter, add_cube((0, 0, 0), 1, "Source"))
    parent.show_instancer_for_viewport = emitter.show_instancer_for_viewport = False
    rows = ap.World.from_scene(meshes=True).contents
    assert set(rows.object_name) == {"Sphere", "Source"}
    assert (rows.instancer_name == parent.name).sum() == 8


def test_a_background_scene_is_hit():
    other = bpy.data.scenes.new("Background")
    for obj in (ball(), add_cube((3, 0, 0), 2)):
        bpy.context.scene.collection.objects.unlink(obj)
        other.collection.objects.link(obj)
    bpy.context.scene.background_set = other
    closed = bpy.data.collections.new("Closed")
    bpy.context.scene.collection.children.link(closed)
    bpy.context.view_layer.layer_collection.children[0].hide_viewport = True
    assert [down(x, meshes=True).distance for x in (0, 3)] == [9, 9]
    assert ap.World.from_scene(meshes=True).cast([(0, 0, 9), (3, 0, 9)], DOWN).hit.all()


def test_a_plane_of_no_height_is_hit():
    bpy.ops.mesh.primitive_plane_add(location=(0, 0, 1), rotation=(0, 0, 0.3))
    bpy.context.object.scale = 5, 5, 0
    hit = down(2, meshes=True)
    assert (hit.distance, *hit.normal) == pytest.approx((9, 0, 0, 1))


@pytest.mark.parametrize(
    "way", ["eye", "monitor", "keyed", "collection eye", "collection monitor", "exclusion"]
)
@pytest.mark.parametrize(
    "make", [ball, lambda: add_cube((0, 0, 0), 2), lambda: ap.add_set(ap.sphere((0, 0, 0), 1))]
)
def test_what_include_names_is_hit(make, way):
    obj, collection = rising(make()), bpy.data.collections.new("Group")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(obj)
    collection.objects.link(obj)
    layer = bpy.context.view_layer.layer_collection.children["Group"]
    assert down(include=obj).distance == 8
    if way == "eye":
        obj.hide_set(True)
    elif way in ("monitor", "keyed"):
        obj.hide_viewport = True
        way == "keyed" and obj.keyframe_insert("hide_viewport")
    else:
        owner = collection if way == "collection monitor" else layer
        setattr(owner, "exclude" if way == "exclusion" else "hide_viewport", True)
    counts = [len(getattr(bpy.data, name)) for name in ("objects", "scenes", "node_groups")]
    for frame, scale in ((2, 1), (2, 2), (3, 2)):
        bpy.context.scene.frame_set(frame)
        obj.scale = (scale,) * 3
        assert down(meshes=True) is None
        for hit in (
            down(include=obj),
            ap.World.from_scene(include=collection).cast((0, 0, 10), DOWN)[0],
        ):
            assert (hit.object, hit.distance) == (obj, 10 - frame - scale)
    assert counts == [len(getattr(bpy.data, name)) for name in ("objects", "scenes", "node_groups")]


def test_a_handler_can_name_a_disabled_object(handlers):
    obj, other, seen = ball(), link_new("Other"), []
    obj.hide_viewport = True
    handlers.depsgraph_update_post.append(lambda *_: seen.append(down(include=obj).distance))
    other.location.x = 1
    bpy.context.view_layer.update()
    assert seen == [9]


def test_a_twin_that_gets_a_modifier_gets_a_mesh_of_its_own():
    first = add_cube((0, 0, 0))
    twin = link_new("Twin", first.data, (5, 0, 0))
    assert down(6, meshes=True) is None
    twin.modifiers.new("Row", "ARRAY")
    assert down(6, meshes=True).object == twin and down(1, meshes=True) is None


def test_the_memory_of_a_deleted_mesh_is_given_back():
    add_cube((0, 0, 0))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=100, y_subdivisions=100)
    full = ap.World.from_scene(meshes=True).accelerator.tables.records.nbytes
    bpy.data.objects.remove(bpy.context.object)
    for step in range(3):
        bpy.data.objects["Cube"].location.x = step
        gc.collect()
        world = ap.World.from_scene(meshes=True)
    assert world.accelerator.tables.records.nbytes < full / 4


def test_a_hidden_instancer_can_be_named_and_meshes_refused():
    empty = instance_collection([add_cube((0, 0, 0), 2)], (0, 0, 1))
    for hide in (lambda: empty.hide_set(True), lambda: setattr(empty, "hide_viewport", True)):
        hide()
        assert (down(include=empty).instancer, down(include=empty).distance) == (empty, 8)
        assert down(include=empty, meshes=False) is None


def test_a_filter_takes_an_object_with_its_children():
    root, child, grandchild, other = link_new("Root"), ball(), add_cube((3, 0, 0)), ball(6)
    child.parent, grandchild.parent = root, child
    assert set(ap.with_children(root)) == {root, child, grandchild}
    for options, expected in (
        ({"include": ap.with_children(root)}, [True, True, False]),
        ({"exclude": [ap.with_children(child), other], "meshes": True}, [False] * 3),
    ):
        assert [down(x, **options) is not None for x in (0, 3, 6)] == expected


def test_points_are_spheres_and_hair_is_capsules():
    add_points([(0, 0, 0), (3, 0, 1)], [1, 0.5])
    add_hair([[(6, -1, 0), (6, 1, 0)], [(9, -1, 2), (9, 0, 2), (9, 1, 0)]], 0.25)
    assert down() is None
    hits = ap.World.from_scene(meshes=True).cast([(x, 0, 10) for x in (0, 3, 6, 9)], DOWN)
    assert (hits.distance.tolist(), hits.element.tolist()) == ([9, 8.5, 9.75, 7.75], [0, 1, 0, 1])
    assert [hit.shape.kind[0] for hit in hits] == ["SPHERE"] * 2 + ["CAPSULE"] * 2


@pytest.mark.parametrize("curve_type", ["POLY", "CATMULL_ROM", "BEZIER"])
@pytest.mark.parametrize("is_cyclic", [False, True])
def test_hair_follows_the_curve_that_blender_evaluates(curve_type, is_cyclic):
    hair = add_hair([[(0, 0, 0), (1, 0, 1), (2, 1, 0), (4, 0, 1)]], 0.01, "CATMULL_ROM")
    hair.data.attributes.new("cyclic", "BOOLEAN", "CURVE").data[0].value = is_cyclic
    hair.data.set_types(type=curve_type)
    if curve_type == "BEZIER":
        for side, step in (("left", -0.4), ("right", 0.4)):
            attributes = hair.data.attributes
            handles = attributes.get(f"handle_{side}") or attributes.new(
                f"handle_{side}", "FLOAT_VECTOR", "POINT"
            )
            for handle, point in zip(handles.data, hair.data.points, strict=True):
                handle.vector = point.position + Vector((step, step, 0))
    world = ap.World.from_scene(meshes=True)
    convert(hair, "MESH")
    on_curve = np.array([vertex.co for vertex in hair.data.vertices])
    gaps = world.closest(on_curve).distance + 0.01
    assert (
        len(on_curve) >= 4
        and gaps.max() < 0.1
        and (gaps[:: 1 if curve_type == "POLY" else 3] < 1e-5).all()
    )


@pytest.mark.parametrize("name", EVERY_KIND)
def test_a_primitives_uv_is_that_of_its_stand_in(name):
    obj = add(
        EVERY_KIND[name].transformed(placement((1, 2, 3), (0.3, 0.5, 0.7), (1, 2, 1.5))),
        segments=128,
    )
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    origins, directions, expected = [], [], []
    for face in mesh.polygons[:][:: len(mesh.polygons) // 40 + 1] + mesh.polygons[-2:]:
        corners = [mesh.vertices[number].co for number in face.vertices]
        inside = face.center.lerp(corners[0], 0.4)
        uvs = [mesh.uv_layers[0].uv[number].vector for number in face.loop_indices]
        expected.append(np.array(poly_3d_calc(corners, inside)) @ uvs)
        origins.append(obj.matrix_world @ (inside + 0.01 * face.normal))
        directions.append(obj.matrix_world.to_3x3() @ -face.normal)
    hits = ap.World.from_scene().cast(origins, directions)
    assert hits.hit.all()
    np.testing.assert_allclose(hits.uv, expected, atol=5e-3)
    np.testing.assert_allclose(hits.matrix[0], obj.matrix_world)


def test_a_meshes_uv_material_and_matrix():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=1, size=4)
    grid = bpy.context.object
    grid.data.polygons[1].material_index, grid.scale.x = 3, -1
    empty = instance_collection([grid], (10, 0, 0))
    world = ap.World.from_scene(meshes=True)
    grid.data.uv_layers.remove(grid.data.uv_layers[0])  # A snapshot has its own.
    hits = world.cast([(9, 1, 5), (11.5, -1, 5), (0, 0, 5)], DOWN)
    np.testing.assert_allclose(hits.uv, [(0.75, 0.75), (0.125, 0.25), (0, 0)], atol=1e-7)
    assert (hits.material_index.tolist(), hits.part.tolist()) == ([3, 0, -1], ["FACE", "FACE", ""])
    np.testing.assert_allclose(
        hits.matrix, [empty.matrix_world @ grid.matrix_basis] * 2 + [np.eye(4)]
    )


@pytest.mark.parametrize("name", ["cylinder", "tapered capsule", "box"])
def test_each_part_of_a_primitive_has_its_material(name):
    obj = add(name)
    for slot in range(3):
        obj.data.materials.append(bpy.data.materials.new(str(slot)))
    for face in obj.data.polygons:
        face.material_index = 1 if face.normal.z > 0.37 else 2 if face.normal.z < -0.1 else 0
    obj.data.update()
    instance_collection([obj], (0, 0, 0))
    origins = np.array([(0, 0, 5), (0, 0, -5), (5, 0, 0)])
    assert ap.World.from_scene().cast(origins, -origins).material_index.tolist() == [1, 2, 0]


def test_a_sets_attributes_come_with_its_hits():
    shapes = ap.sphere([(0, 0, 0), (3, 0, 0)], 1)
    first = ap.add_set(shapes, attributes={"serial": [7, 9], "name": ["a", "b"]})
    ap.add_set(ap.sphere((6, 0, 0), 1), attributes={"serial": 4, "flow": [(1.0, 2.0, 3.0)]})
    ball(9)
    hits = ap.World.from_scene().cast([(x, 0, 10) for x in (0, 3, 6, 9, 12)], DOWN)
    ap.PrimitiveSet(first).attributes["serial"] = [1, 2]
    assert sorted(hits.attributes) == ["flow", "name", "serial"]
    assert hits.attributes["serial"].tolist() == [7, 9, 4, 0, 0]
    assert hits.attributes["flow"][1:3].tolist() == [[0, 0, 0], [1, 2, 3]]
    assert (down(3).attributes, down(9).attributes) == ({"serial": 2, "name": "b"}, {})
    with pytest.raises(KeyError, match="no set in this world has an attribute 'x'"):
        hits.attributes["x"]


def test_a_scaled_objects_sizes_are_those_in_the_world():
    add(ap.box((0, 0, 0), 2)).scale = 0.5, 0.5, 0.04
    np.testing.assert_allclose(ap.World.from_scene().shapes.size, [(1, 1, 0.08)], rtol=1e-6)


@pytest.fixture
def calls(monkeypatch):
    """Counts the readings and builds that a change leads to."""
    counted = []

    def count(owner, name):
        function = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a: counted.append(name) or function(*a))

    count(scene_cache, "read_row"), count(mesh_cache, "read_mesh")
    (
        count(instances, "read_attribute"),
        count(prototypes, "build_tree"),
        count(prototypes, "build_trees"),
    )
    return counted


def test_cost_follows_what_changed(calls):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=50)
    forest, source, balls = bpy.context.object, add_cube((0, 0, 0)), [ball(x) for x in range(9)]
    scatter(forest, source, True)
    scatter(beads := link_new("Beads", forest.data), balls[1], True)
    empty = link_new("Empty")
    ap.World.from_scene(meshes=True)
    for step, (edit, expected) in enumerate(
        (
            (lambda: None, []),
            (lambda: setattr(empty.location, "x", 1), []),
            (lambda: forest.select_set(False), []),
            (lambda: link_new("New"), []),
            (lambda: bpy.data.objects.remove(empty), []),
            (lambda: setattr(forest.location, "x", 1), []),
            (lambda: setattr(balls[0].location, "x", 1), ["read_row"]),
        )
    ):
        calls.clear()
        edit()
        world = ap.World.from_scene(meshes=True)
        assert calls == expected, step
    assert (world.contents.instancer_name == beads.name).sum() == 41 * 41
    assert len(world.accelerator.tree.records) < 20


def test_a_change_is_seen_though_something_is_linked_with_it():
    obj = ball()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    tracking.scene_cache_of(depsgraph)
    obj.color, obj.show_in_front = (1, 0, 0, 1), True
    link_new("New")
    (row,) = tracking.scene_cache_of(bpy.context.evaluated_depsgraph_get()).table
    assert (row["color"].tolist(), row["in_front"]) == ([1, 0, 0, 1], True)


def test_a_single_ray_reads_only_the_meshes_that_it_comes_to(calls):
    for x in range(0, 12, 3):
        add_cube((x, 0, 0))
    assert down(3, meshes=True).distance == down(3, meshes=True).distance == 9.5
    assert calls == ["read_mesh", "build_trees"]


def test_a_snapshot_of_instances_is_shared_by_threads():
    scatter(add_cube((0, 0, 0), 4), add_cube((9, 0, 0)), True)
    world, found = ap.World.from_scene(meshes=True), []
    threads = [
        threading.Thread(target=lambda: found.append(world.cast((2, 2, 9), DOWN)[0].distance))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    bpy.ops.wm.read_homefile(use_empty=True)
    for thread in threads:
        thread.join()
    assert found == [6.5] * 4
