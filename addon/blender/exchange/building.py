"""Makes objects of nodes. It makes them all or none."""

from collections.abc import Sequence
from typing import Self, TypeVar

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ...formats.placement import placeable, stacked_matrices
from ...formats.scene_graph import (
    IDENTITY,
    WHITE,
    LocalShape,
    Node,
    PrototypeGraph,
    checked_size,
    is_analytic,
    prototypes_of,
)
from ...formats.time_samples import TimeSamples
from ...geometry.arrays import FloatArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import ColoredShapes
from ...geometry.transforms import decomposed, euler_angles, quaternions
from .. import compat
from ..objects.creation import active_collection, make_primitive
from ..objects.inputs import parameters_of
from ..objects.parameters import ParameterValue
from ..sets.attributes import is_storable_name
from ..sets.layout import SET_GROUP
from ..sets.nodes.groups import add_modifier
from ..sets.primitive_set import PrimitiveSet
from ..typed import present
from .keyframes import insert_keys

# A shape's transform this close to the identity is that, but for rounding.
IDENTITY_TOLERANCE = 1e-12

DataBlock = TypeVar("DataBlock", bound=bpy.types.ID)


def build(nodes: list[Node]) -> list[bpy.types.Object]:
    """Adds the nodes to the active collection, and returns their objects."""
    collection = active_collection()
    with ObjectBuilder() as builder:
        for prototype in prototypes_of(nodes):
            builder.add_prototype(prototype)
        return builder.add_nodes(nodes, collection)


class ObjectBuilder:
    """A context manager, which takes back what it made if anything fails."""

    def __enter__(self) -> Self:
        self._shared = {*bpy.data.node_groups, *bpy.data.materials}
        self._made: list[bpy.types.ID] = []
        self._collections: dict[PrototypeGraph, bpy.types.Collection] = {}
        return self

    def __exit__(self, failure: type[BaseException] | None, *_details: object) -> None:
        if failure:
            added = {*bpy.data.node_groups, *bpy.data.materials} - self._shared
            bpy.data.batch_remove([*self._made, *added])

    def add_prototype(self, prototype: PrototypeGraph) -> None:
        collection = self._collections[prototype] = self._keep(
            bpy.data.collections.new(prototype.name)
        )
        self.add_nodes(prototype.nodes, collection)

    def add_nodes(
        self, nodes: list[Node], collection: bpy.types.Collection
    ) -> list[bpy.types.Object]:
        nodes = placeable(nodes)
        matrices, starts = stacked_matrices(nodes)
        rotations, scales, _ = decomposed(matrices[:, :3, :3])
        locations, firsts = matrices[:, :3, 3], starts[:-1]
        transforms = np.stack(
            [locations[firsts], euler_angles(rotations[firsts]), scales[firsts]], 1
        )
        objects = self.new_objects(nodes)
        object_of: dict[Node | None, bpy.types.Object] = dict(zip(nodes, objects, strict=True))
        for node, obj, start, first in zip(
            nodes, objects, firsts, transforms.tolist(), strict=True
        ):
            obj.location, obj.rotation_euler, obj.scale = first
            obj.parent = object_of.get(node.parent)
            if node.matrix.varies:
                rows = slice(start, start + len(node.matrix.times))
                parts = locations[rows], rotations[rows], scales[rows]
                self._key_transform(obj, node.matrix.times, *parts)
            collection.objects.link(obj)
        return objects

    def new_objects(self, nodes: list[Node]) -> list[bpy.types.Object]:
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
            self._fill_or_name(obj, node)
        return objects

    def refill(self, obj: bpy.types.Object, node: Node) -> None:
        """Gives a mesh object a new mesh, which holds what the node does."""
        obj.data = self._new_mesh(node)
        self._fill_or_name(obj, node)

    def _fill_or_name(self, obj: bpy.types.Object, node: Node) -> None:
        try:
            self._fill(obj, node)
        except ValueError as error:
            raise ValueError(f"{node.name!r}: {error}") from None

    def _new_mesh(self, node: Node) -> bpy.types.Mesh | None:
        return self._keep(bpy.data.meshes.new(node.name)) if node.shape or node.point_set else None

    def _fill(self, obj: bpy.types.Object, node: Node) -> None:
        color = node.color
        if is_analytic(node.shape):
            self._make_primitive(obj, node.shape)
        elif node.point_set:
            _make_set(obj, node.point_set.first)
        elif node.prototype:
            obj.instance_type = "COLLECTION"
            obj.instance_collection = self._collections[node.prototype]
            # Blender gives instances the colour of their instancer.
            color = color or next((item.color for item in node.prototype.nodes if item.color), None)
        if color:
            obj.color = color.first  # type: ignore[assignment]
            self._key(obj, "color", color.times, color.values)
        if node.visible and not node.is_empty:
            hidden = [not visible for visible in node.visible.values]
            for path in ("hide_viewport", "hide_render"):
                setattr(obj, path, hidden[0])
                self._key(obj, path, node.visible.times, hidden)

    def _make_primitive(self, obj: bpy.types.Object, shapes: TimeSamples[LocalShape]) -> None:
        samples = [_stored_values(shape) for shape in shapes.values]
        if shapes.varies and any(sample.get("taper") for sample in samples):
            for sample, shape in zip(samples, shapes.values, strict=True):
                sample.update(taper=True, radius_top=shape.extent[1])  # or it would ignore its keys
        firsts = {name: value for sample in reversed(samples) for name, value in sample.items()}
        transform = shapes.first.transform
        if transform is IDENTITY or np.abs(transform - IDENTITY).max() <= IDENTITY_TOLERANCE:
            inputs = make_primitive(obj, firsts)
        else:
            inputs = make_primitive(obj, firsts, transform.astype(float))
        for name in firsts if shapes.varies else ():
            keyed = [
                (t, own[name]) for t, own in zip(shapes.times, samples, strict=True) if name in own
            ]
            times, values = zip(*keyed, strict=True)
            self._key(obj, compat.input_path(*inputs.socket(name)), times, values)

    def _key_transform(
        self,
        obj: bpy.types.Object,
        times: list[float],
        locations: FloatArray,
        rotations: FloatArray,
        scales: FloatArray,
    ) -> None:
        keys = quaternions(rotations)
        # Of a rotation's two quaternions, the one nearer the last turns the short way.
        keys[1:] *= np.cumprod(np.where((keys[1:] * keys[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
        obj.rotation_mode, obj.rotation_quaternion = "QUATERNION", keys[0]
        paths = ("location", "rotation_quaternion", "scale")
        for path, values in zip(paths, (locations, keys, scales), strict=True):
            self._key(obj, path, times, values)

    def _key(
        self, obj: bpy.types.Object, path: str, times: Sequence[float], values: ArrayLike
    ) -> None:
        """Values that never change need no keys."""
        if len(times) > 1 and np.ptp(np.array(values, "f4"), axis=0).any():
            if obj.animation_data is None:
                action = self._keep(bpy.data.actions.new(f"{obj.name}Action"))
                present(obj.animation_data_create()).action = action
            insert_keys(obj, path, times, np.array(values))

    def _keep(self, block: DataBlock) -> DataBlock:
        self._made.append(block)
        return block


def _stored_values(shape: LocalShape) -> dict[str, ParameterValue]:
    values = parameters_of(*shape[:3])
    for name, value in values.items():  # A change of unit may have taken one past the limit.
        checked_size(name, max(value) if isinstance(value, tuple) else value)
    return values


def _make_set(obj: bpy.types.Object, point_set: ColoredShapes) -> None:
    add_modifier(obj, SET_GROUP)
    colors = np.clip(np.nan_to_num(point_set.colors), 0, (*[MAX_MAGNITUDE] * 3, 1))
    attributes = {n: v for n, v in point_set.attributes.items() if is_storable_name(n)}
    color = colors if (colors != WHITE).any() else None
    PrimitiveSet(obj).update(point_set.shapes, color, attributes)
