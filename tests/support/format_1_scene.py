"""Makes `format_1_uses.blend`, and beside it the record of what release 0.2.0 made of it.

With the bpy 4.5 module: python tests/support/format_1_scene.py FOLDER_OF_THAT_RELEASE
"""

import json
import runpy
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

SAMPLE = Path(__file__).parent.parent / "data" / "format_1_uses.blend"
RECORD = SAMPLE.with_suffix(".json")
FRAMES = (1, 10)
# These would lose something in the current format.
NOT_MIGRATED = {"edited group", "added geometry", "shape key", "earlier modifier"}


def record_of(objects):
    """By frame and name: an object's evaluated mesh in brief, and its exact shapes."""
    import analytic_primitives as ap

    record = {}
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        record[str(frame)] = {
            obj.name: _mesh_in_brief(obj.evaluated_get(depsgraph))
            | {"shapes": _rows(ap.World.from_scene(include=[obj]).shapes)}
            for obj in objects
        }
    return record


def _rows(shapes):
    parts = shapes.codes, shapes.caps, shapes.extents, shapes.center, shapes.axes
    return _rounded(np.concatenate([part.ravel() for part in parts]))


def _mesh_in_brief(evaluated):
    mesh = evaluated.data
    points = np.array([evaluated.matrix_world @ vertex.co for vertex in mesh.vertices])
    weights = np.cos(np.outer([1, 2, 3], np.arange(len(points))))
    slots = [slot.material and slot.material.name for slot in evaluated.material_slots]
    return {
        "counts": [len(points), len(mesh.polygons), sum(f.use_smooth for f in mesh.polygons)],
        "moments": _rounded([points.mean(axis=0), *np.cov(points.T)]),
        "order": _rounded(weights @ points / len(points)),
        "volume": _rounded(
            sum(face.area * face.center @ face.normal for face in mesh.polygons) / 3
        ),
        "materials": sorted({slots[f.material_index] for f in mesh.polygons}) if any(slots) else [],
    }


def _rounded(values):
    return np.round(values, 6).tolist()


def show_all():
    for obj in bpy.context.scene.objects:
        if obj.is_editable:
            obj.hide_viewport = False
        obj.hide_set(False)


def _key(primitive, name, *values):
    for frame, value in zip(FRAMES, values, strict=True):
        primitive.update(**{name: value})
        primitive.keyframe_insert(name, frame=frame)


def _drive(primitive, name, source, source_name):
    driver = primitive.object.driver_add(primitive.data_path(name)).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = source.object, source.data_path(source_name)


def _make_scenes():
    import analytic_primitives as ap

    collection = bpy.data.collections.new("Uses")
    bpy.context.scene.collection.children.link(collection)

    def placed(obj, name, owner=collection):
        for other in obj.users_collection:
            other.objects.unlink(obj)
        owner.objects.link(obj)
        obj.name, obj.location.x = name, 3 * len(bpy.data.objects)
        return ap.Primitive(obj)

    def add(name, kind="CAPSULE", owner=collection, **values):
        primitive = placed(ap.add_object(ap.sphere((0, 0, 0), 0.5)), name, owner)
        primitive.update(kind=kind, length=1.5, segments=12, **values)
        return primitive

    shear = Matrix.Translation((0.1, 0.2, 0.3)) @ Matrix.Shear("XY", 4, (0.3, 0.1))
    mirror = Matrix.Rotation(0.4, 4, "X") @ Matrix.Diagonal((-1, 1, 2, 1))
    add("sheared", "BOX", size=(1, 2, 3)).object.data.transform(shear)
    add("mirrored", "CONE", radius_top=0).object.data.transform(mirror)
    add("tube", "CYLINDER", caps=False)
    add("infinite", "INFINITE_CYLINDER")
    add("disc", "CYLINDER").length = 0
    add("no markers", radius_top=0.2).object.data.clear_geometry()

    keyed = add("keyed", "SPHERE")
    _key(keyed, "radius", 0.7, 0.4)
    keyed.object.data.transform(Matrix.Scale(2, 4))
    _key(add("keyed kind"), "kind", "BOX", "CYLINDER")
    _key(add("keyed size", "BOX"), "size", (1, 2, 3), (2, 1, 0.5))
    strip = add("strip", "CYLINDER")
    _key(strip, "length", 1, 2)
    animation = strip.object.animation_data
    animation.nla_tracks.new().strips.new("Strip", 1, animation.action)
    animation.action = None
    driven = add("driven", "CONE", radius_top=0.2)
    driven.object.driver_add(driven.data_path("length")).driver.expression = "1 + frame / 10"
    _drive(add("reads keyed"), "radius", keyed, "radius")
    scaled = add("scaled", "CYLINDER")
    scaled.object.data.transform(Matrix.Scale(1.5, 4))
    _drive(add("reads scaled"), "length", scaled, "radius")

    shared = add("shared")
    shared.object.data.transform(shear)
    shared.object.data.materials.append(bpy.data.materials.new("Red"))
    shared.object.vertex_groups.new(name="Group")
    placed(shared.object.copy(), "shared equal")
    placed(shared.object.copy(), "shared wider").radius = 0.8
    _key(placed(shared.object.copy(), "shared keyed"), "radius", 0.2, 0.5)
    slot = placed(shared.object.copy(), "shared box").object.material_slots[0]
    slot.link, slot.material = "OBJECT", bpy.data.materials.new("Blue")
    ap.Primitive(bpy.data.objects["shared box"]).kind = "BOX"
    earlier = placed(shared.object.copy(), "earlier modifier").object
    earlier.modifiers.new("Twist", "SIMPLE_DEFORM")
    earlier.modifiers.move(1, 0)

    add("bevelled", "BOX").object.modifiers.new("Bevel", "BEVEL")
    add("subdivided", "CYLINDER").object.modifiers.new("Subdivision", "SUBSURF")
    add("hidden").object.hide_set(True)
    add("disabled", radius=0.3).object.hide_viewport = True
    add("elsewhere", "CONE", bpy.data.scenes.new("Other").collection, radius_top=0.1)

    modifier = add("edited group", "SPHERE").modifier
    modifier.node_group = modifier.node_group.copy()
    ball = next(n for n in modifier.node_group.nodes if n.type == "SET_SHADE_SMOOTH")
    ball.mute = True
    joined = add("added geometry").object
    bpy.ops.mesh.primitive_cube_add(size=0.3, location=joined.location)
    with bpy.context.temp_override(
        active_object=joined, selected_editable_objects=[joined, bpy.context.object]
    ):
        bpy.ops.object.join()
    morphed = add("shape key").object
    _, key = (morphed.shape_key_add(name=name) for name in ("Basis", "Tall"))
    key.data[4].co.z, key.value = 2, 0.5


def _main(release):
    runpy.run_path(str(Path(release, "tools", "checkout.py")))["import_checkout"]()
    import analytic_primitives as ap

    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    _make_scenes()
    runpy.run_path(str(Path(__file__).with_name("sample_files.py")))["save_sample"](SAMPLE)
    bpy.context.scene.collection.objects.link(bpy.data.objects["elsewhere"])
    show_all()
    RECORD.write_text(json.dumps(record_of(bpy.data.objects), separators=(",", ":")) + "\n")


if __name__ == "__main__":
    runpy.run_path(str(Path(__file__).with_name("bpy_exit.py")))
    _main(sys.argv[1])
