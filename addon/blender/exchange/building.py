"""Makes objects of nodes. It makes them all or none."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...formats.animation import Track
from ...formats.placement import placeable, stacked_matrices
from ...formats.scene_graph import IDENTITY, WHITE, Form, Group, Node, groups_of, size
from ...geometry.arguments import Array
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import ColoredShapes
from ...geometry.transforms import decomposed, euler_angles, quaternions
from ...kinds.table import KIND_LABELS
from .. import compat
from ..objects.creation import active_collection, add_primitive_modifier, frame_mesh, parameters_of
from ..objects.node_group import node_group
from ..objects.primitive import Primitive
from ..sets.layout import SET_GROUP
from ..sets.nodes.groups import add_modifier
from ..sets.primitive_set import PrimitiveSet
from .keys import insert_keys

# A frame this close to the object's own is that, but for rounding.
FRAME_TOLERANCE = 1e-12


def build(nodes: list[Node]) -> list[Any]:
    """Adds the nodes to the active collection, and returns their objects."""
    collection = active_collection()
    with Builder() as builder:
        for group in groups_of(nodes):
            builder.add_group(group)
        return builder.add_nodes(nodes, collection)


class Builder:
    """A context manager, which takes back what it made if anything fails."""

    def __enter__(self) -> "Builder":
        self._shared = {*bpy.data.node_groups, *bpy.data.materials}
        self._made: list[Any] = []
        self._collections: dict[Group, Any] = {}
        self._group: Any = None
        self._inputs: dict[str, str] = {}
        return self

    def __exit__(self, failure: Any, *_details: Any) -> None:
        if failure:
            added = {*bpy.data.node_groups, *bpy.data.materials} - self._shared
            bpy.data.batch_remove([*self._made, *added])

    def add_group(self, group: Group) -> None:
        collection = self._collections[group] = self._keep(bpy.data.collections.new(group.name))
        self.add_nodes(group.nodes, collection)

    def add_nodes(self, nodes: list[Node], collection: Any) -> list[Any]:
        nodes = placeable(nodes)
        matrices, starts = stacked_matrices(nodes)
        rotations, scales, _ = decomposed(matrices[:, :3, :3])
        locations, firsts = matrices[:, :3, 3], starts[:-1]
        stills = np.stack([locations[firsts], euler_angles(rotations[firsts]), scales[firsts]], 1)
        objects = self.new_objects(nodes)
        object_of: dict[Node | None, Any] = dict(zip(nodes, objects, strict=True))
        for node, obj, start, still in zip(nodes, objects, firsts, stills.tolist(), strict=True):
            obj.location, obj.rotation_euler, obj.scale = still
            obj.parent = object_of.get(node.parent)
            if node.matrix.varies:
                rows = slice(start, start + len(node.matrix.times))
                parts = locations[rows], rotations[rows], scales[rows]
                self._key_transform(obj, node.matrix.times, *parts)
            collection.objects.link(obj)
        return objects

    def new_objects(self, nodes: list[Node]) -> list[Any]:
        """Objects that hold what the nodes do, in no collection and not yet placed."""
        # Blender walks its sorted lists from the end to add to them. Any other order is quadratic.
        ordered = sorted(nodes, key=lambda node: node.name.lower())
        meshes = list(map(self._new_mesh, ordered))
        made = {
            node: self._keep(bpy.data.objects.new(node.name, mesh))
            for node, mesh in zip(ordered, meshes, strict=True)
        }
        objects = [made[node] for node in nodes]
        for node, obj in zip(nodes, objects, strict=True):
            try:
                self._fill(obj, node)
            except ValueError as error:
                raise ValueError(f"{node.name!r}: {error}") from None
        return objects

    def _new_mesh(self, node: Node) -> Any:
        if node.shape:
            return self._keep(frame_mesh(node.name))
        return node.crowd and self._keep(bpy.data.meshes.new(node.name))

    def _fill(self, obj: Any, node: Node) -> None:
        color = node.color
        if node.shape:
            self._make_primitive(obj, node.shape)
        elif node.crowd:
            _make_set(obj, node.crowd.first)
        elif node.group:
            obj.instance_type = "COLLECTION"
            obj.instance_collection = self._collections[node.group]
            # Blender gives instances the colour of their instancer.
            color = color or next((item.color for item in node.group.nodes if item.color), None)
        if color:
            obj.color = color.first
            self._key(obj, "color", color.times, color.values)
        if node.shown and not node.is_empty:
            hidden = [not shown for shown in node.shown.values]
            for path in ("hide_viewport", "hide_render"):
                setattr(obj, path, hidden[0])
                self._key(obj, path, node.shown.times, hidden)

    def _make_primitive(self, obj: Any, forms: Track[Any]) -> None:
        self._group = self._group or node_group()
        modifier = add_primitive_modifier(obj, self._group)
        self._inputs = self._inputs or Primitive(obj).identifiers()
        samples = [_stored_values(form) for form in forms.values]
        if forms.varies and any(sample.get("taper") for sample in samples):
            for sample, form in zip(samples, forms.values, strict=True):
                sample.update(taper=True, radius_top=form.extent[1])  # or it would ignore its keys
        for name in {name: None for sample in samples for name in sample}:
            values = [sample[name] for sample in samples if name in sample]
            menu = KIND_LABELS if name == "kind" else ()
            compat.set_input(modifier, self._inputs[name], values[0], menu)
            if forms.varies:
                times = [
                    time for time, own in zip(forms.times, samples, strict=True) if name in own
                ]
                self._key(obj, compat.input_path(modifier, self._inputs[name]), times, values)
        frame = forms.first.frame
        if frame is not IDENTITY and np.abs(frame - IDENTITY).max() > FRAME_TOLERANCE:
            obj.data.transform(Matrix(frame.tolist()))

    def _key_transform(
        self, obj: Any, times: list[float], locations: Array, rotations: Array, scales: Array
    ) -> None:
        turns = quaternions(rotations)
        # Of a rotation's two quaternions, the one nearer the last turns the short way.
        turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
        obj.rotation_mode, obj.rotation_quaternion = "QUATERNION", turns[0]
        paths = ("location", "rotation_quaternion", "scale")
        for path, values in zip(paths, (locations, turns, scales), strict=True):
            self._key(obj, path, times, values)

    def _key(self, obj: Any, path: str, times: Sequence[float], values: Any) -> None:
        """Values that never change need no keys."""
        if len(times) > 1 and np.ptp(np.array(values, "f4"), axis=0).any():
            if obj.animation_data is None:
                action = self._keep(bpy.data.actions.new(f"{obj.name}Action"))
                obj.animation_data_create().action = action
            insert_keys(obj, path, times, np.array(values))

    def _keep(self, block: Any) -> Any:
        self._made.append(block)
        return block


def _stored_values(form: Form) -> dict[str, Any]:
    values = parameters_of(*form[:3])
    values["kind"] = form.code
    for name, value in values.items():  # A change of unit may have taken one past the limit.
        size(name, max(value) if name == "size" else value)
    return values


def _make_set(obj: Any, crowd: ColoredShapes) -> None:
    add_modifier(obj, SET_GROUP)
    colors = np.clip(np.nan_to_num(crowd.colors), 0, (*[MAX_MAGNITUDE] * 3, 1))
    PrimitiveSet(obj).update(crowd.shapes, colors if (colors != WHITE).any() else None)
