"""Sets of format 1. To make the sample, run it in 4.5 on a copy of `50697bf`.

The record has every set's elements in world space, as that release read them.
"""

import json
import runpy
import sys
from pathlib import Path

import bpy
import numpy as np
from mathutils import Euler, Matrix

SAMPLE = Path(__file__).parent.parent / "data" / "set_format_1_uses.blend"
RECORD = SAMPLE.with_suffix(".json")
FRAMES = 1, 5


def record_of(objects):
    import analytic_primitives as ap

    record = {}
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        depsgraph = bpy.context.evaluated_depsgraph_get()
        for obj in objects:
            elements = ap.PrimitiveSet(obj.evaluated_get(depsgraph))
            columns = elements.shapes.transformed(np.array(obj.matrix_world)).columns()
            rows = [np.reshape(c, (len(elements), -1)) for c in (*columns, elements.selected)]
            record[f"{obj.name} {frame}"] = np.hstack([*rows, elements.color]).round(6).tolist()
    return record


def _select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0]


def _stored(ap, name):
    shapes = [
        ap.cone((0, 0, 0), (1, 2, 0), 0.3),
        ap.box((2, 0, 1), (1, 2, 3)),
        ap.sphere((0, 3, 0), 1),
    ]
    return ap.add_set(shapes, np.eye(3), name)


def _chain(name):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(0, 0, 0), (2, 0, 0), (2, 2, 1), (2, 2, -2)], [(0, 1), (1, 2), (2, 3)], ())
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def _tree(obj, *steps):
    """A modifier whose nodes are in a row. A step is a node's type, or a group."""
    tree = bpy.data.node_groups.new(obj.name, "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    nodes = [tree.nodes.new("NodeGroupInput")]
    for step in (*steps, "NodeGroupOutput"):
        node = tree.nodes.new(step if isinstance(step, str) else "GeometryNodeGroup")
        node.location.x = 250 * len(nodes)
        if not isinstance(step, str):
            node.node_tree = step
        elif step == "GeometryNodeTransform":
            node.inputs["Rotation"].default_value = 0.4, 1, 2
            node.inputs["Scale"].default_value = 1, 2, 3
        elif step == "GeometryNodeDeleteGeometry":
            kinds = tree.nodes.new("GeometryNodeInputIndex"), tree.nodes.new("ShaderNodeMath")
            kinds[1].operation, kinds[1].inputs[1].default_value = "LESS_THAN", 0.5
            tree.links.new(kinds[0].outputs[0], kinds[1].inputs[0])
            tree.links.new(kinds[1].outputs[0], node.inputs["Selection"])
        tree.links.new(
            nodes[-1].outputs[0], node.inputs[2 if step == "GeometryNodeInstanceOnPoints" else 0]
        )
        nodes.append(node)
    obj.modifiers.new(obj.name, "NODES").node_group = tree
    return tree, nodes


def _make_scene(ap):
    moved = Matrix.LocRotScale((3, -2, 1), Euler((0.4, 1, 2)), (1.5, -0.7, 1.1))
    points, edges, shown = map(
        ap.node_group, ("Primitives on Points", "Primitives on Edges", "Analytic Set")
    )
    transform, delete = "GeometryNodeTransform", "GeometryNodeDeleteGeometry"

    applied = _stored(ap, "applied")
    applied.matrix_world = moved
    _select(applied)
    bpy.ops.object.transform_apply()
    ap.PrimitiveSet(applied).selected = [True, False, True]
    ap.PrimitiveSet(applied).display = "INSTANCES"
    applied.vertex_groups.new(name="weights").add([1], 0.5, "REPLACE")
    twin = applied.copy()
    twin.name, twin.location = "linked duplicate", (9, 0, 0)
    bpy.context.scene.collection.objects.link(twin)

    first, second = _stored(ap, "joined"), _stored(ap, "second")
    second.matrix_world = moved
    _select(first, second)
    bpy.ops.object.join()

    keyed = _stored(ap, "shape keys")
    keyed.shape_key_add()
    key = keyed.shape_key_add()
    key.data[1].co.z += 4
    for frame, value in ((1, 0), (9, 1)):
        key.value = value
        key.keyframe_insert("value", frame=frame)

    _select(live := _chain("live"))
    bpy.ops.analytic.set_from_edges(kind="CONE", radius=0.2)
    radius = live.modifiers[0].node_group.interface.items_tree["Radius"].identifier
    for frame, value in ((1, 0.2), (9, 0.6)):
        live.modifiers[0][radius] = value
        live.keyframe_insert(f'modifiers["{live.modifiers[0].name}"]["{radius}"]', frame=frame)

    _tree(before := _stored(ap, "tree before"), delete, transform)
    before.modifiers.move(1, 0)
    _tree(_stored(ap, "tree after"), transform)

    tree, nodes = _tree(_chain("tree"), edges, transform, delete, "GeometryNodeJoinGeometry", shown)
    nodes[1].inputs["Kind"].default_value = "Cylinder"
    nodes[1].inputs["Radius"].driver_add("default_value").driver.expression = "frame / 10"
    balls = tree.nodes.new("GeometryNodeGroup")
    balls.node_tree = points
    tree.links.new(nodes[0].outputs[0], balls.inputs[0])
    tree.links.new(balls.outputs[0], nodes[4].inputs[0])

    tree, nodes = _tree(
        _chain("realized"),
        edges,
        "GeometryNodeInstanceOnPoints",
        "GeometryNodeRealizeInstances",
        shown,
    )
    tree.links.new(nodes[0].outputs[0], nodes[2].inputs["Points"])
    nodes[2].inputs["Rotation"].default_value = 1, 0, 0.5

    edited = _stored(ap, "edited group")
    group = edited.modifiers[0].node_group = shown.copy()
    group.nodes.new("ShaderNodeValue")
    edited.data.transform(moved)


def _main(release):
    runpy.run_path(str(Path(release, "tools", "checkout.py")))["import_checkout"]()
    import analytic_primitives as ap

    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    _make_scene(ap)
    RECORD.write_text(json.dumps(record_of(bpy.data.objects), separators=(",", ":")) + "\n")
    runpy.run_path(str(Path(__file__).with_name("sample_files.py")))["save_sample"](SAMPLE)


if __name__ == "__main__":
    runpy.run_path(str(Path(__file__).with_name("bpy_exit.py")))
    _main(sys.argv[1])
