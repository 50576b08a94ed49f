"""Whatever is done to a scene, queries agree with what Blender has evaluated."""

import os
import random
from collections import Counter

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.cache import scene_cache
from analytic_primitives.addon.queries.contents import placed
from support.evaluated_scene import evaluated_world
from support.scenes import add, add_cube, add_points, emit, link_new, scatter

# In 6 and 17, particles show a primitive before Blender has evaluated its modifier.
SEEDS = sorted({*range(int(os.environ.get("WALK_SEEDS", "4"))), 6, 17})
STEPS, MOST_OBJECTS, MOST_INDICES = 400, 12, 20_000
EDITS = {}


def edit(weight):
    return lambda function: EDITS.setdefault(function, weight) and function


def older(draw, obj):
    """An object that was made before this one, so that no dependencies form a cycle."""
    others = [other for other in bpy.data.objects if other["age"] < obj["age"]]
    return draw.choice(others) if others else None


def is_plain(obj):
    return obj.type == "MESH" and not obj.modifiers and obj.instance_type == "NONE"


def toggle(draw, owner, name):
    """Sets, keys or drives a switch."""
    holder, path = owner.id_data, owner.path_from_id(name)
    way = draw.choice(["set", "set", "key", "drive", "free"])
    if way == "set":
        setattr(owner, name, not getattr(owner, name))
    elif way == "key":
        for frame in draw.sample(range(1, 7), 3):
            setattr(owner, name, draw.random() < 0.5)
            holder.keyframe_insert(path, frame=frame)
    elif way == "drive":
        holder.driver_add(path).driver.expression = f"fmod(frame, {draw.randint(2, 3)}) == 0"
    else:
        holder.animation_data_clear()


def layers(layer=None):
    for child in (layer or bpy.context.view_layer.layer_collection).children:
        yield child
        yield from layers(child)


def new_object(draw, obj):
    makers = [
        lambda: add(ap.sphere((0, 0, 0), 0.6), segments=8),
        lambda: add(ap.box((0, 0, 0), (1, 0.6, 0.4))),
        lambda: add_cube((0, 0, 0)),
        lambda: add_cube((0, 0, 0), 3),
        lambda: link_new("Twin", obj.data if obj and is_plain(obj) else None),
        lambda: ap.add_set(ap.sphere([(0, 0, 0), (1, 1, 0)], [0.3, 0.5])),
        lambda: add_points([(0, 0, 0), (0, 1, 1)], [0.4, 0.2]),
        lambda: link_new("Text", bpy.data.curves.new("Text", "FONT")),
    ]
    made = draw.choice(makers)()
    if made.type == "FONT":
        made.data.body = "T"
    made["age"] = max(other.get("age", 0) for other in bpy.data.objects) + 1
    made.location = [draw.uniform(-5, 5) for _ in range(3)]
    return made


@edit(8)
def add_something(draw, obj):
    if len(bpy.data.objects) < MOST_OBJECTS:
        new_object(draw, obj)


@edit(6)
def move(draw, obj):
    obj.location = [draw.uniform(-5, 5) for _ in range(3)]
    obj.rotation_euler = [draw.uniform(-2, 2) for _ in range(3)]
    obj.scale.x = draw.choice([1, 1, -1, 0.5])


@edit(3)
def key_or_drive_a_move(draw, obj):
    if draw.random() < 0.5:
        obj.driver_add("location", 0).driver.expression = f"frame * {draw.random()}"
    else:
        for frame in (1, 6):
            obj.location.z = draw.uniform(-5, 5)
            obj.keyframe_insert("location", index=2, frame=frame)


@edit(4)
def reshape(draw, obj):
    if obj.name.startswith("Sphere"):
        ap.Primitive(obj).radius = draw.uniform(0.3, 1)
        if draw.random() < 0.5:
            ap.Primitive(obj).keyframe_insert("radius")
    elif obj.name.startswith(("Cube", "Twin")) and obj.data:
        obj.data.vertices[0].co.x = -draw.uniform(0.4, 2)
        obj.data.update()
        if draw.random() < 0.3:
            obj.data.keyframe_insert("vertices[0].co")


@edit(2)
def modify(draw, obj):
    if obj.type == "MESH" and obj.name.startswith(("Cube", "Twin")):
        toggle(draw, obj.modifiers.get("Row") or obj.modifiers.new("Row", "ARRAY"), "show_viewport")


@edit(7)
def hide(draw, obj):
    if draw.random() < 0.3 and obj.name in bpy.context.view_layer.objects:
        obj.hide_set(not obj.hide_get())
    else:
        toggle(draw, obj, draw.choice(["hide_viewport", "show_instancer_for_viewport"]))


@edit(4)
def hide_a_collection(draw, _obj):
    if found := list(layers()):
        layer = draw.choice(found)
        owner, name = draw.choice(
            [(layer, "exclude"), (layer, "hide_viewport"), (layer.collection, "hide_viewport")]
        )
        setattr(owner, name, draw.random() < 0.4)


@edit(4)
def collect(draw, obj):
    if len(bpy.data.collections) < 3:
        holder = draw.choice([bpy.context.scene.collection, *bpy.data.collections])
        holder.children.link(bpy.data.collections.new("Group"))
    collection = draw.choice(bpy.data.collections)
    if obj["age"] < min(c.get("instanced", 1e9) for c in bpy.data.collections):
        for holder in obj.users_collection:
            holder.objects.unlink(obj)
        collection.objects.link(obj)
    collection.instance_offset.y = draw.random()


@edit(7)
def instance(draw, obj):
    way = draw.choice(["collection", "VERTS", "FACES", "particles", "object", "geometry", "nodes"])
    holder = link_new("Empty") if way == "collection" else add_cube((0, 0, 0), 4, "Holder")
    holder["age"] = max(other.get("age", 0) for other in bpy.data.objects) + 1
    holder.location = [draw.uniform(-5, 5) for _ in range(3)]
    holder.show_instancer_for_viewport = draw.random() < 0.7
    if way in ("collection", "nodes") and len(bpy.data.collections):
        collection = draw.choice(bpy.data.collections)
        collection["instanced"] = min(holder["age"], collection.get("instanced", 1e9))
        if way == "nodes":
            scatter(holder, collection, draw.random() < 0.5)
        else:
            holder.instance_type, holder.instance_collection = "COLLECTION", collection
    elif way in ("VERTS", "FACES"):
        holder.instance_type, child = way, new_object(draw, obj)
        child.parent = holder
    elif way == "particles":
        emit(holder, obj, 3)
    elif way in ("object", "geometry"):
        scatter(holder, obj, way == "object")


@edit(1)
def switch_instancing(draw, obj):
    if obj.name.startswith("Holder") and not obj.modifiers:
        obj.instance_type = draw.choice(["NONE", "VERTS", "FACES"])


@edit(2)
def parent(draw, obj):
    obj.parent = older(draw, obj)


@edit(5)
def delete(_draw, obj):
    if len(bpy.data.objects) > MOST_OBJECTS // 2:
        bpy.data.objects.remove(obj)
        # Blender 4.5 and 5.2.2 leave nodes' instances of it dangling, and crash on their own list.
        for holder in bpy.data.objects if bpy.app.version <= (5, 2, 2) else ():
            if "Test" in holder.modifiers:
                holder.update_tag()


@edit(1)
def set_a_background(draw, obj):
    scene = bpy.context.scene
    other = bpy.data.scenes.get("Background") or bpy.data.scenes.new("Background")
    scene.background_set = other if draw.random() < 0.8 else None
    if is_plain(obj) or obj.name.startswith(("Sphere", "Box")):
        for holder in obj.users_collection:
            holder.objects.unlink(obj)
        other.collection.objects.link(obj)


@edit(10)
def change_frame(draw, _obj):
    bpy.context.scene.frame_set(draw.randint(1, 6))


@edit(2)
def select_and_rename(draw, obj):
    if obj.visible_get():
        obj.select_set(not obj.select_get())
    obj.name = f"{obj.name.split()[0]} {draw.randrange(100)}"


@edit(0.5)
def clear_handlers(draw, _obj):
    getattr(bpy.app.handlers, draw.choice(["frame_change_post", "depsgraph_update_post"])).clear()


def assert_agrees(draw):
    expected, names = evaluated_world()
    if expected is None or len(expected) > MOST_INDICES:
        return None
    targets = [*expected.shapes.center, *expected.triangles.mean(axis=1)]
    rays = [
        (np.add(t, (0.01, 0.02, 0.03)) - d, d)
        for t in draw.sample(targets, min(4, len(targets)))
        for d in [np.array([draw.gauss(0, 9) for _ in range(3)])]
    ]
    for ray in rays:  # These come first, so that some are cast at what is not built yet.
        hits, crossings = ap.ray_cast_all(*ray, meshes=True), expected.cast_all(*ray)
        distances = [hit.distance for hit in hits]
        assert distances == pytest.approx(crossings.distance.tolist(), abs=2e-2), (hits, names)
    if draw.random() < 0.5:
        return len(expected)
    world = ap.World.from_scene(meshes=True)
    rows = world.contents
    firsts = np.unique(rows.body, return_index=True)[1]
    assert Counter(
        zip(rows.object_name[firsts], rows.instancer_name[firsts], strict=True)
    ) == Counter(names)
    for found, wanted in (
        (world.shapes.center, expected.shapes.center),
        (world.shapes.size, expected.shapes.size),
        (world.triangles.mean(axis=1), expected.triangles.mean(axis=1)),
    ):
        np.testing.assert_allclose(np.sort(found, axis=0), np.sort(wanted, axis=0), atol=1e-3)
    return len(expected)


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_walk_of_edits(seed, tmp_path, monkeypatch):
    if seed % 2:  # Every instancer then gets a BVH of its own.
        monkeypatch.setattr(placed, "MANY_INSTANCES", 2)
        monkeypatch.setattr(scene_cache, "MANY_ROWS", 2)
    draw, sizes, path = random.Random(seed), [], str(tmp_path / "walk.blend")
    bpy.ops.ed.undo_push(message="start")
    try:
        for step in range(STEPS):
            objects = sorted(bpy.data.objects, key=lambda obj: obj["age"])
            (chosen,) = (
                draw.choices(list(EDITS), list(EDITS.values())) if objects else [add_something]
            )
            if chosen is instance and len(objects) > MOST_OBJECTS:
                chosen = delete
            obj = draw.choice(objects) if objects else None
            print(step, chosen.__name__, obj and obj.name)
            chosen(draw, obj)
            if step % 100 == 99:
                bpy.ops.wm.save_as_mainfile(filepath=path)
                bpy.ops.wm.open_mainfile(filepath=path)
                bpy.ops.ed.undo_push(message="start")
            elif step % 40 == 20:
                bpy.ops.ed.undo_push(message="step")
                bpy.ops.ed.undo(), bpy.ops.ed.redo()
            if draw.random() < 0.75:  # Sometimes several edits pile up.
                sizes.append(assert_agrees(draw))
    finally:
        ap.unregister()  # The next test gets the handlers back in their order.
    assert sum(bool(size) for size in sizes) > STEPS / 2
