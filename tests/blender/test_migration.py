"""Files of format 1 give what release 0.2.0 gave, however they are brought in."""

import json
import shutil

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.baking import migration
from analytic_primitives.addon.blender.baking.base_mesh import read_base
from analytic_primitives.addon.blender.nodes.fingerprint import fingerprint
from analytic_primitives.addon.blender.objects import stored_format
from analytic_primitives.addon.blender.objects.diagnosis import note_on
from support.format_1_scene import NOT_MIGRATED, RECORD, SAMPLE, record_of, show_all
from support.samples import SAMPLES

pytestmark = [pytest.mark.builds_groups, pytest.mark.slow]

EXPECTED = json.loads(RECORD.read_text())
NAMES = set(EXPECTED["1"])
# The record has six decimals of float32 coordinates that reach 90.
TOLERANCE = 2e-5


def open_file(path=SAMPLE):
    bpy.ops.wm.open_mainfile(filepath=str(path))


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True)
    return path


def format_of(obj):
    return stored_format.group_format(ap.Primitive(obj).modifier.node_group)


def old_names():
    return {obj.name for obj in bpy.context.scene.objects if format_of(obj) == 1}


def gather():
    """Puts every object in the scene, unless it is there or has an override."""
    scene = bpy.context.scene
    for obj in bpy.data.objects:
        if obj.name not in scene.objects:
            scene.collection.objects.link(obj)
    bpy.context.view_layer.update()
    show_all()
    bpy.context.view_layer.update()


def assert_as_recorded(names=NAMES, parts=("counts", "moments", "volume", "materials", "shapes")):
    objects = [obj for obj in bpy.context.scene.objects if obj.name in names]
    assert sorted(obj.name for obj in objects) == sorted(names)
    for frame, record in record_of(objects).items():
        for name, found in record.items():
            for part in parts:
                expected, where = EXPECTED[frame][name][part], f"{part} of {name} at frame {frame}"
                if part == "materials":
                    assert found[part] == expected, where
                else:
                    np.testing.assert_allclose(found[part], expected, 0, TOLERANCE, err_msg=where)


def assert_migrated(names=NAMES):
    gather()
    assert_as_recorded(names)
    assert old_names() == NOT_MIGRATED & names
    for obj in bpy.context.scene.objects:
        assert (read_base(obj.data) is None) == (obj.name in NOT_MIGRATED), obj.name


def load(kind, link, path=SAMPLE):
    with bpy.data.libraries.load(str(path), link=link) as (source, target):
        setattr(target, kind, getattr(source, kind))
    return getattr(target, kind)


def stored_data():
    """All that a bake or a migration writes."""
    data = {"groups": bpy.data.node_groups.keys(), "meshes": bpy.data.meshes.keys()}
    for obj in bpy.data.objects:
        inputs, mesh = ap.Primitive(obj)._inputs, obj.data
        state = [inputs.read(n) for n in ("mesh_key", "mesh_use") if format_of(obj) > 1]
        points = [vertex.co[:] for vertex in mesh.vertices]
        data[obj.name] = mesh.name, state, ap.Primitive(obj).values(), points
        data[obj.name] += mesh.use_auto_texspace, sorted(mesh.attributes.keys())
    return data


def test_the_released_groups_are_known_in_every_version():
    ap.unregister()
    for path, known in zip(
        (SAMPLES / "format_1.blend", SAMPLE), migration.RELEASED_FINGERPRINTS, strict=True
    ):
        open_file(path)
        assert fingerprint(bpy.data.node_groups[stored_format.GROUP_NAME]) == known


def test_opening_migrates_all_that_loses_nothing():
    open_file()
    objects = bpy.data.objects
    assert {obj.name for obj in objects if format_of(obj) == 1} == NOT_MIGRATED
    assert objects["hidden"].hide_get() and objects["disabled"].hide_viewport
    assert objects["shared"].data == objects["shared equal"].data != objects["shared wider"].data
    assert objects["shared wider"].vertex_groups.keys() == ["Group"]
    assert objects["shared"].vertex_groups.keys() == ["Group"]
    assert not [mesh.name for mesh in bpy.data.meshes if not mesh.users]
    assert_migrated()
    assert_as_recorded(NOT_MIGRATED, ["order"])
    for name, why in {
        "edited group": "its node group was edited",
        "added geometry": "its mesh was edited",
        "shape key": "its mesh was edited",
        "earlier modifier": "a modifier comes before its own",
    }.items():
        assert why in note_on(objects[name])


def test_vertices_keep_their_order():
    """Vertex parents, hooks, bindings and caches rely on it."""
    open_file()
    gather()
    assert_as_recorded(NAMES - {"bevelled", "subdivided"}, ["order"])


def test_baking_what_is_selected_changes_no_shape():
    open_file()
    gather()
    bpy.ops.object.select_all(action="SELECT")
    assert_migrated()


def test_a_migrated_file_needs_no_add_on(tmp_path):
    open_file()
    path = save(tmp_path / "migrated.blend")
    ap.unregister()
    open_file(path)
    gather()
    assert_as_recorded()


@pytest.mark.parametrize("is_selected", [False, True])
def test_opening_the_current_format_changes_nothing(tmp_path, is_selected):
    open_file()
    bpy.ops.object.select_all(action="SELECT" if is_selected else "DESELECT")
    bpy.context.scene.frame_set(7)
    bpy.context.view_layer.update()
    path = save(tmp_path / "migrated.blend")
    ap.unregister()
    open_file(path)
    before = stored_data()
    ap.register()
    open_file(path)
    bpy.context.view_layer.update()
    assert stored_data() == before
    assert migration.migrate(bpy.data.objects) == set()


def test_enabling_the_add_on_migrates_the_open_file():
    ap.unregister()
    open_file()
    bpy.context.view_layer.update()
    ap.register()
    assert {obj.name for obj in bpy.data.objects if format_of(obj) == 1} == NOT_MIGRATED
    assert_migrated()


@pytest.mark.parametrize("kind", ["objects", "collections", "scenes"])
@pytest.mark.parametrize("how", ["operator", "script"])
def test_appending(kind, how):
    if how == "script":
        load(kind, link=False)
    else:
        names = {"objects": NAMES, "collections": ["Uses"], "scenes": ["Scene", "Other"]}[kind]
        folder = f"{SAMPLE}/{kind[:-1].title()}/"
        bpy.ops.wm.append(directory=folder, files=[{"name": name} for name in names])
    assert {obj.name for obj in bpy.data.objects if format_of(obj) == 1} == NOT_MIGRATED
    assert_migrated(NAMES - {"elsewhere"} if kind == "collections" else NAMES)


def test_linked_objects_stay_as_they_are_until_made_local():
    load("objects", link=True)
    gather()
    assert old_names() == NAMES
    assert_as_recorded(NAMES - {"disabled"})
    assert not [block for block in (*bpy.data.meshes, *bpy.data.node_groups) if not block.library]
    bpy.ops.object.make_local(type="ALL")
    bpy.context.view_layer.update()
    assert_migrated()


@pytest.mark.parametrize("what", ["SELECT_OBJECT", "SELECT_OBDATA"])
def test_making_objects_local_leaves_their_library_alone(tmp_path, what):
    names = NAMES - {"disabled"}
    load("objects", link=True)
    gather()
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.object.make_local(type=what)
    bpy.context.view_layer.update()
    assert old_names() == NOT_MIGRATED | {"disabled"}
    assert all(len(mesh.polygons) <= 6 for mesh in bpy.data.meshes if mesh.library)
    assert_as_recorded(names)
    open_file(save(tmp_path / "user.blend"))
    assert_as_recorded(names)


def test_overrides_outlast_the_migration_of_their_library(tmp_path):
    library = shutil.copy(SAMPLE, tmp_path / "library.blend")
    (collection,) = load("collections", link=True, path=library)
    bpy.context.scene.collection.children.link(collection)
    collection.override_hierarchy_create(
        bpy.context.scene, bpy.context.view_layer, do_fully_editable=True
    )
    if collection in bpy.context.scene.collection.children.values():
        bpy.context.scene.collection.children.unlink(collection)
    ap.Primitive(bpy.context.scene.objects["tube"]).radius = 0.9
    user = save(tmp_path / "user.blend")
    for version in (1, 2):
        open_file(user)
        tube = bpy.context.scene.objects["tube"]
        assert tube.override_library and format_of(tube) == version
        assert ap.World.from_scene(include=[tube]).shapes.radius == pytest.approx([0.9])
        show_all()
        assert_as_recorded(NAMES - {"tube", "elsewhere"})
        open_file(library)
        save(library)


@pytest.mark.parametrize("how", ["append", "make local"])
def test_undo_and_redo(how):
    """As from a menu, an operator's undo step is pushed before the handlers run."""

    def step(operator, **options):
        operator(**options)
        bpy.context.view_layer.update()

    bpy.ops.ed.undo_push()
    options = {"directory": f"{SAMPLE}/Object/", "files": [{"name": name} for name in NAMES]}
    (bpy.ops.wm.append if how == "append" else bpy.ops.wm.link)(**options)
    step(bpy.ops.ed.undo_push)
    if how == "make local":
        bpy.ops.object.make_local("EXEC_DEFAULT", True, type="ALL")
        bpy.context.view_layer.update()
    assert format_of(bpy.context.scene.objects["shared wider"]) == 2
    step(bpy.ops.ed.undo_push)
    count, sizes = 2 if how == "append" else 3, set()
    for _ in range(2):
        for operator in [bpy.ops.ed.undo] * count + [bpy.ops.ed.redo] * count:
            step(operator)
            copies = [obj for obj in bpy.context.scene.objects if obj.name.startswith("shared")]
            sizes.add(len(ap.World.from_scene(include=copies)))
    assert sizes == {0, 5}
    assert_migrated()
