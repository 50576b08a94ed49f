"""Queries see the scene as it is now, however it changed."""

import gc
import random
import tracemalloc

import bpy
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache.scene_cache import SceneCache
from analytic_primitives.addon.blender.cache.tracking import scene_cache_of
from support.scenes import EVERY_KIND, add, add_cube, instance_collection, pass_through_group


def down(x=0.0, **options):
    return ap.ray_cast((x, 0, 10), (0, 0, -1), **options)


def ball(x=0, name=None):
    return add(ap.sphere((x, 0, 0), 1), name, segments=8)


def test_straight_after_a_script_changes_something():
    obj = ball()
    assert down().distance == 9
    obj.location.z = 1
    assert down().distance == 8
    ap.Primitive(obj).radius = 2
    assert down().distance == 7
    obj.name = "Renamed"
    assert down().object.name == "Renamed"
    bpy.data.objects.remove(obj)
    assert down() is None


def test_a_world_is_a_snapshot():
    obj = ball()
    world = ap.World.from_scene()
    obj.location.z = 3
    assert down().distance == 6
    assert world.cast((0, 0, 10), (0, 0, -1))[0].distance == 9
    bpy.data.objects.remove(obj)
    assert world.cast((0, 0, 10), (0, 0, -1))[0].object is None


@pytest.mark.parametrize(
    "way", ["eye", "monitor", "collection eye", "collection monitor", "exclusion"]
)
def test_hiding(way):
    obj, collection = ball(), bpy.data.collections.new("Group")
    bpy.context.scene.collection.children.link(collection)
    bpy.context.scene.collection.objects.unlink(obj)
    collection.objects.link(obj)
    layer = bpy.context.view_layer.layer_collection.children["Group"]
    hide = {
        "eye": obj.hide_set,
        "monitor": lambda state: setattr(obj, "hide_viewport", state),
        "collection eye": lambda state: setattr(layer, "hide_viewport", state),
        "collection monitor": lambda state: setattr(collection, "hide_viewport", state),
        "exclusion": lambda state: setattr(layer, "exclude", state),
    }[way]
    assert down().distance == 9
    hide(True)
    assert down() is None
    obj.location.z, ap.Primitive(obj).radius = 1, 2
    assert down() is None
    hide(False)
    assert down().distance == 7


def test_scenes_and_view_layers_have_their_own_primitives():
    obj, scene = ball(), bpy.context.scene
    other_layer, other_scene = scene.view_layers.new("Other"), bpy.data.scenes.new("Other")
    obj.hide_set(True, view_layer=other_layer)
    for _ in range(2):
        assert down()
        with bpy.context.temp_override(view_layer=other_layer):
            assert down() is None
        with bpy.context.temp_override(scene=other_scene, view_layer=other_scene.view_layers[0]):
            assert down() is None


@pytest.mark.parametrize(
    ("name", "parameter", "first", "last", "distances"),
    [
        ("sphere", "radius", 1, 2, (9, 8)),
        ("capsule", "radius_top", 0.5, 1, (9, 8.5)),
        ("cylinder", "length", 2, 4, (9, 8)),
        ("box", "size", (1, 1, 2), (1, 1, 6), (9, 7)),
        ("tapered capsule", "taper", True, False, (9.25, 8.9)),
        ("cylinder", "caps", True, False, (9.5, None)),
        ("cylinder", "kind", "CYLINDER", "CAPSULE", (9.5, 9)),
    ],
)
def test_keyframes(name, parameter, first, last, distances):
    primitive = ap.Primitive(add(name))
    for frame, value in ((1, first), (10, last)):
        setattr(primitive, parameter, value)
        assert primitive.keyframe_insert(parameter, frame=frame)
    for frame, distance in (*zip((1, 10), distances, strict=True), (1, distances[0])):
        bpy.context.scene.frame_set(frame)
        assert (down() and down().distance) == pytest.approx(distance)


def test_parents_bones_constraints_and_drivers():
    bpy.ops.object.armature_add()
    rig, on_bone, follower, driven = bpy.context.object, ball(), ball(3), ball(6)
    on_bone.parent, on_bone.parent_type, on_bone.parent_bone = rig, "BONE", "Bone"
    constraint = follower.constraints.new("COPY_LOCATION")
    constraint.target, constraint.use_x = on_bone, False
    driven.driver_add(ap.Primitive(driven).data_path("radius")).driver.expression = "frame / 2"
    assert [down(x).distance for x in (0, 3, 6)] == pytest.approx([8, 8, 9.5])
    rig.pose.bones[0].location.y = 2
    bpy.context.scene.frame_set(3)
    assert [down(x).distance for x in (0, 3, 6)] == pytest.approx([6, 6, 8.5])


def test_a_query_from_another_handler_is_not_stale():
    obj, seen = ball(), []
    obj.driver_add("location", 2).driver.expression = "frame"
    down()
    bpy.app.handlers.frame_change_post.append(lambda *_: seen.append(down().distance))
    try:
        bpy.context.scene.frame_set(4)
    finally:
        bpy.app.handlers.frame_change_post.pop()
    assert seen == [5]


def test_copies_have_their_own_parameters():
    obj = ball()
    obj.select_set(True)
    bpy.ops.object.duplicate(linked=True)
    (copy,) = bpy.context.selected_objects
    copy.location.x, ap.Primitive(copy).radius = 5, 2
    assert (down().distance, down(5).distance, down(5).object) == (9, 8, copy)


def test_filters_and_meshes():
    high, low, floor = ball(), ball(), add_cube((0, 0, -10), 2)
    high.location.z, low.location.z = 0, -5
    assert down(exclude=high).object == down(include=[low]).object == low
    assert down(include=bpy.context.scene.collection, exclude=[high, low], meshes=False) is None
    assert down(include=[]) is None
    assert down(exclude=[high, low], meshes=True).distance == pytest.approx(19)
    assert down(include=floor, meshes=True, max_distance=18) is None
    inside = ap.ray_cast((0, 0, 0), (1, 0.4, 0.3), meshes=True)
    assert inside.distance == pytest.approx(1)  # The stand-in, which is nearer, does not count.
    assert len(ap.World.from_scene(exclude=high)) == 1
    with pytest.raises(ValueError, match="exclude must hold objects or collections, but row 0"):
        down(exclude="Sphere")


def test_collection_instances():
    source = ball(name="Source")
    empty = instance_collection([source], (5, 0, 0))
    assert down() is None
    assert (down(5).object, down(5).instancer, down(5).distance) == (source, empty, 9)
    source.location.z, empty.location.z = 1, 1
    assert down(5).distance == 7
    ap.Primitive(source).radius = 2
    assert down(5).distance == 6
    assert down(5, exclude=empty) is None
    source.modifiers[0].show_viewport = False
    assert down(5) is None
    source.modifiers[0].show_viewport = True
    assert down(5).distance == 6
    empty.hide_set(True)
    assert down(5) is None
    empty.hide_set(False)
    assert down(5)
    empty.instance_type = "NONE"
    assert down(5) is None


def test_particle_instances_of_a_hidden_source():
    source, emitter = ball(20), add_cube((0, 0, 0), 4)
    source.hide_set(True)
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.physics_type = 7, 1, "NO"
    settings.render_type, settings.instance_object, settings.particle_size = "OBJECT", source, 0.25
    world = ap.World.from_scene()
    assert len(world) == 7
    hit = world.cast(world.shapes.center[0], (0, 0, 1))[0]
    assert (hit.object, hit.instancer, hit.distance) == (source, emitter, pytest.approx(0.25))


@pytest.mark.parametrize("as_instance", [True, False])
def test_geometry_nodes_instances_of_a_hidden_source(as_instance):
    source, holder = ball(20), add_cube((1, 1, 0), 2)
    source.hide_viewport = True
    group, start, end = pass_through_group(holder)
    info, scatter = map(group.nodes.new, ("GeometryNodeObjectInfo", "GeometryNodeInstanceOnPoints"))
    info.inputs["Object"].default_value, info.inputs["As Instance"].default_value = (
        source,
        as_instance,
    )
    group.links.new(start.outputs[0], scatter.inputs["Points"])
    group.links.new(info.outputs["Geometry"], scatter.inputs["Instance"])
    group.links.new(scatter.outputs[0], end.inputs[0])
    assert len(ap.World.from_scene()) == 8
    assert (down().object, down().instancer) == (source if as_instance else holder, holder)
    ap.Primitive(source).radius = 0.5
    assert down().distance == 8.5
    assert ap.ray_cast((0, 0, 1), (1, 0.4, 0.3), meshes=True).distance == pytest.approx(0.5)
    outer = instance_collection([holder], (0, 0, 1))
    assert len(ap.World.from_scene()) == 8
    assert (down().distance, down().instancer) == (7.5, outer)


EDIT_WEIGHTS = {
    "add": 6, "move": 8, "resize": 5, "hide": 5, "parent": 3, "delete": 3, "key": 2, "instance": 1,
    "undo": 4, "redo": 3, "frame": 4, "save": 0.4, "load": 0.4,
}  # fmt: skip


def random_edit(draw, path):
    objects = list(bpy.context.scene.objects)
    obj = draw.choice(objects) if objects else None
    weights = EDIT_WEIGHTS | ({"add": 0} if len(objects) >= 12 else {})
    (edit,) = draw.choices(list(weights), list(weights.values()))
    if edit in ("undo", "redo"):
        operator = getattr(bpy.ops.ed, edit)
        return operator() if operator.poll() else None
    if edit == "add" or obj is None:
        add(draw.choice(list(EVERY_KIND)), segments=8)
    elif edit == "move":
        obj.location, obj.scale.x = [draw.uniform(-5, 5) for _ in range(3)], draw.uniform(-2, 2)
    elif edit == "resize" and obj.modifiers:
        ap.Primitive(obj).radius = draw.random()
    elif edit == "hide" and draw.random() < 0.5:
        obj.hide_set(not obj.hide_get())
    elif edit == "hide":
        obj.hide_viewport = not obj.hide_viewport
    elif edit == "parent":
        obj.parent = draw.choice(
            [None, *(o for o in objects if o not in (obj, *obj.children_recursive))]
        )
    elif edit == "delete":
        bpy.data.objects.remove(obj)
    elif edit == "key":
        obj.keyframe_insert("location")
    elif edit == "instance" and obj.modifiers:
        obj.parent = None  # Its parent could later be put under its instancer.
        instance_collection([obj], (draw.random(), 0, 0))
    elif edit == "frame":
        bpy.context.scene.frame_set(draw.randrange(1, 20))
    elif edit == "save":
        bpy.ops.wm.save_as_mainfile(filepath=str(path))
    elif edit == "load" and path.exists():
        bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.ops.ed.undo_push(message=edit)


@pytest.mark.slow
def test_a_random_walk_of_edits_never_makes_the_scene_cache_stale(tmp_path):
    draw, fullest, memory = random.Random(4), 0, []
    # Blender keeps a class for each modifier's inputs, which compat.py is merely first to see.
    only_ours = [tracemalloc.Filter(True, "*addon/*"), tracemalloc.Filter(False, "*/compat.py")]
    bpy.ops.ed.undo_push(message="start")
    tracemalloc.start()
    try:
        for step in range(1, 2001):
            random_edit(draw, tmp_path / "walk.blend")
            if draw.random() < 0.7:  # Sometimes several edits pile up.
                depsgraph, fresh = bpy.context.evaluated_depsgraph_get(), SceneCache()
                fresh.refresh(depsgraph)
                kept = scene_cache_of(depsgraph).table
                assert sorted(row.tobytes() for row in kept) == sorted(
                    row.tobytes() for row in fresh.table
                ), step
                fullest = max(fullest, len(kept))
            if step % 1000 == 0:
                # The cache of an emptied scene holds only what has leaked.
                bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
                assert not len(scene_cache_of(bpy.context.evaluated_depsgraph_get()).table)
                gc.collect()
                traces = tracemalloc.take_snapshot().filter_traces(only_ours).traces
                memory.append(sum(trace.size for trace in traces))
                bpy.ops.ed.undo_push(message="empty"), bpy.ops.ed.undo()
    finally:
        tracemalloc.stop()
    assert fullest >= 8
    assert 0 < memory[1] < memory[0] + 20_000
