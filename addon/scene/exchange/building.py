"""Makes objects of nodes. It makes them all or none."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.arguments import Array
from ...core.constants import MAX_MAGNITUDE
from ...formats.placement import placeable, stacked_matrices
from ...formats.tracks import Track
from ...formats.transforms import decomposed, euler_angles, quaternions
from ...formats.tree import IDENTITY, WHITE, Crowd, Form, Group, Node, groups_of
from .. import stored_format as stored
from .. import versions
from ..objects import active_collection, frame_mesh, make_primitive, parameters_of
from ..sets.groups import add_modifier
from ..sets.layout import SET_GROUP
from ..sets.primitive_set import PrimitiveSet
from ..validation import checked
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
        self._template = bpy.data.objects.new(".Template", frame_mesh(".Template"))
        self._primitive = make_primitive(self._template)
        self._inputs = self._primitive.identifiers()
        self._made: list[Any] = []
        self._collections: dict[Group, Any] = {}
        return self

    def __exit__(self, failure: Any, *_details: Any) -> None:
        unwanted = [self._template, self._template.data, *(self._made if failure else ())]
        bpy.data.batch_remove(unwanted)
        added = {*bpy.data.node_groups, *bpy.data.materials} - self._shared
        bpy.data.batch_remove([block for block in added if not block.users])

    def add_group(self, group: Group) -> None:
        collection = self._collections[group] = self._keep(bpy.data.collections.new(group.name))
        self.add_nodes(group.nodes, collection)

    def add_nodes(self, nodes: list[Node], collection: Any) -> list[Any]:
        nodes = placeable(nodes)
        matrices, starts = stacked_matrices(nodes)
        rotations, scales, _ = decomposed(matrices[:, :3, :3])
        locations, firsts = matrices[:, :3, 3], starts[:-1]
        stills = (locations[firsts], euler_angles(rotations[firsts]), scales[firsts])
        objects: dict[Node | None, Any] = {None: None}
        for node, start, *still in zip(
            nodes, firsts.tolist(), *map(np.ndarray.tolist, stills), strict=True
        ):
            try:
                obj = objects[node] = self._new_object(node)
            except ValueError as error:
                raise ValueError(f"{node.name!r}: {error}") from None
            obj.location, obj.rotation_euler, obj.scale = still
            obj.parent = objects[node.parent]
            if node.matrix.varies:
                rows = slice(start, start + len(node.matrix.times))
                self._key_transform(
                    obj, node.matrix.times, locations[rows], rotations[rows], scales[rows]
                )
            collection.objects.link(obj)
        return list(objects.values())[1:]

    def new_primitive(self, name: str, form: Form) -> Any:
        """An object in no collection. Copying one is several times quicker than making one."""
        obj = self._keep(self._template.copy())
        obj.data = self._keep(self._template.data.copy())
        obj.name = obj.data.name = name
        modifier = obj.modifiers[0]
        for key, value in parameters_of(*form[:3]).items():
            self._set(modifier, key, checked(key, value))
        if form.frame is not IDENTITY and np.abs(form.frame - IDENTITY).max() > FRAME_TOLERANCE:
            obj.data.transform(Matrix(form.frame.tolist()))
        return obj

    def new_set(self, name: str, crowd: Crowd) -> Any:
        """An object in no collection."""
        obj = self._keep(bpy.data.objects.new(name, self._keep(bpy.data.meshes.new(name))))
        add_modifier(obj, SET_GROUP)
        colors = np.clip(np.nan_to_num(crowd.colors), 0, (*[MAX_MAGNITUDE] * 3, 1))
        PrimitiveSet(obj).update(crowd.shapes, colors if (colors != WHITE).any() else None)
        return obj

    def _new_object(self, node: Node) -> Any:
        color = node.color
        if node.shape:
            forms: Track[Any] = node.shape
            obj = self.new_primitive(node.name, forms.first)
            if forms.varies:
                self._key_parameters(obj, forms)
        elif node.crowd:
            obj = self.new_set(node.name, node.crowd.first)
        else:
            obj = self._keep(bpy.data.objects.new(node.name, None))
            if node.group:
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
        return obj

    def _set(self, modifier: Any, name: str, value: Any) -> None:
        menu = stored.KIND_LABELS if name == "kind" else ()
        versions.set_input(modifier, self._inputs[name], value, menu)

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

    def _key_parameters(self, obj: Any, forms: Track[Form]) -> None:
        samples = [parameters_of(*form[:3]) for form in forms.values]
        if any(sample.get("taper") for sample in samples):  # Then it is tapered throughout.
            for sample, form in zip(samples, forms.values, strict=True):
                sample.update(taper=True, radius_top=form.extent[1])
        for name in {name: None for sample in samples for name in sample}:
            keyed = [
                (time, checked(name, sample[name]))
                for time, sample in zip(forms.times, samples, strict=True)
                if name in sample
            ]
            times, values = zip(*keyed, strict=True)
            self._set(obj.modifiers[0], name, values[0])
            self._key(obj, self._primitive.data_path(name), times, values)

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
