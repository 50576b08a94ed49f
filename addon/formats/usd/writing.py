"""Writes nodes as a USD file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pxr import Sdf, Tf

from ...geometry.arguments import require_within_limit
from ..flattening import elements_of, shape_count
from ..scene_graph import (
    IDENTITY,
    WHITE,
    Z_TO_Y,
    Matrix4,
    Node,
    PrototypeGraph,
    change_space,
    prototypes_of,
)
from ..time_samples import TimeSamples
from . import schema
from .authoring import TYPES, author_attribute, author_colors, author_transforms
from .files import failing_as, save_layer
from .writing_instancers import MAX_PRIMS, author_instancer
from .writing_shapes import author_shape


class StageSettings(NamedTuple):
    up_axis: str
    meters_per_unit: float
    colliders: bool
    frame_range: tuple[float, float] | None
    frames_per_second: float


def write(path: Path, nodes: list[Node], unit_meters: float, settings: StageSettings) -> list[str]:
    """The nodes have Z up and units of `unit_meters`. Returns a line for each that is a mesh."""
    rotation = Z_TO_Y if settings.up_axis == "Y" else IDENTITY
    change_space(nodes, rotation, unit_meters / settings.meters_per_unit)
    if settings.colliders:
        require_within_limit(shape_count(nodes), MAX_PRIMS, "colliders")
        nodes = expanded(nodes)
    layer = Sdf.Layer.CreateAnonymous()
    writer = LayerWriter(settings.colliders)
    with failing_as(f"Cannot write {path.name!r}"):
        with Sdf.ChangeBlock():
            _author_metadata(layer, settings)
            root = Sdf.PrimSpec(layer, "root", Sdf.SpecifierDef, "Xform")
            root.customData = {"analytic": {"generated": True}}
            for prototype in prototypes_of(nodes):
                writer.add_prototype(root, prototype)
            writer.add_nodes(root, nodes)
        save_layer(layer, path)
    return list(writer.notes)


def expanded(nodes: list[Node]) -> list[Node]:
    """With a node for every shape. UsdPhysics wants that, and looks at each one's world scale."""
    result = []
    for node in nodes:
        result.append(node)
        if node.prototype:
            copies: dict[Node | None, Node] = {None: node}
            for member in node.prototype.nodes:
                copies[member] = copy = replace(member, parent=copies[member.parent])
                if node.visible:
                    copy.visible = node.visible.combined(member.visible or TimeSamples(True), min)
            result += expanded(list(copies.values())[1:])
        elif node.point_set:
            # It is sampled where its visibility changes too.
            visible = node.visible or TimeSamples(True)
            point_sets = node.point_set.combined(visible, lambda point_set, _: point_set)
            result += elements_of(node, point_sets)
        node.prototype = node.point_set = None
    return result


class LayerWriter:
    def __init__(self, colliders: bool) -> None:
        self.colliders = colliders
        self.notes: dict[str, None] = {}
        self._prototype_paths: dict[PrototypeGraph, Sdf.Path] = {}
        self._clashes: Counter[tuple[Sdf.Path, str]] = Counter()

    def add_prototype(self, root: Sdf.PrimSpec, prototype: PrototypeGraph) -> None:
        if not self._prototype_paths:
            self._library = self._child(root, "Prototypes", Sdf.SpecifierClass)
        spec = self._child(self._library, prototype.name, Sdf.SpecifierDef)
        self.add_nodes(spec, prototype.nodes)
        self._prototype_paths[prototype] = spec.path

    def add_nodes(
        self, root: Sdf.PrimSpec, nodes: list[Node], world: TimeSamples[Matrix4] | None = None
    ) -> None:
        """`world` is the world matrix of `root`, which only colliders need."""
        parents = {node.parent for node in nodes}
        made: dict[Node | None, tuple[Sdf.PrimSpec, TimeSamples[Matrix4] | None]] = {
            None: (root, (world or TimeSamples(IDENTITY)) if self.colliders else None)
        }
        for node in nodes:
            above, world = made[node.parent]
            spec = self._child(above, node.name, Sdf.SpecifierDef)
            if spec.name != node.name:
                spec.SetInfo("displayName", node.name)
            world = world.combined(node.matrix, np.matmul) if world else None
            made[node] = spec, world
            matrices = {"xformOp:transform": node.matrix}
            if not node.is_empty and node in parents:  # Shapes and instances have no children.
                holder = self._child(spec, "Shape", Sdf.SpecifierDef)
                author_transforms(holder, {schema.SHAPE_OP: self._fill(holder, node, world)})
            elif not node.is_empty:
                transform = self._fill(spec, node, world)
                if transform.varies or transform.first is not IDENTITY:
                    matrices[schema.SHAPE_OP] = transform
            author_transforms(spec, matrices)

    def _fill(
        self, spec: Sdf.PrimSpec, node: Node, world: TimeSamples[Matrix4] | None
    ) -> TimeSamples[Matrix4]:
        """Gives a prim what a node holds, and returns the transform of that in the node."""
        transform = TimeSamples(IDENTITY)
        if node.shape:
            transform, why = author_shape(spec, node.shape, world)
            if why:
                self.notes[f"{node.name!r} left as a mesh: {why}"] = None
        elif node.point_set:
            for why in author_instancer(spec, node.point_set):
                self.notes[f"{node.name!r} has a shape that left as a mesh: {why}"] = None
        elif node.prototype:
            spec.referenceList.Prepend(
                Sdf.Reference(primPath=self._prototype_paths[node.prototype])
            )
            spec.instanceable = True
        if node.color and node.color.values != [WHITE]:
            author_colors(spec, node.color)
        if node.visible and not all(node.visible.values):
            tokens = node.visible.map(lambda visible: "inherited" if visible else "invisible")
            author_attribute(spec, "visibility", TYPES.Token, tokens, str)
        return transform

    def _child(self, parent: Sdf.PrimSpec, name: str, specifier: Sdf.Specifier) -> Sdf.PrimSpec:
        """An Xform whose name every version of USD accepts, and that no sibling has."""
        path = parent.path
        valid = stem = Tf.MakeValidIdentifier(f"_{name}" if name[:1].isdigit() else name)
        while parent.layer.GetPrimAtPath(path.AppendChild(valid)):
            self._clashes[path, stem] += 1
            valid = f"{stem}_{self._clashes[path, stem]}"
        return Sdf.PrimSpec(parent, valid, specifier, "Xform")


def _author_metadata(layer: Sdf.Layer, settings: StageSettings) -> None:
    layer.defaultPrim = "root"
    layer.pseudoRoot.SetInfo("upAxis", settings.up_axis)
    layer.pseudoRoot.SetInfo("metersPerUnit", settings.meters_per_unit)
    if settings.frame_range:
        layer.startTimeCode, layer.endTimeCode = settings.frame_range
        layer.timeCodesPerSecond = layer.framesPerSecond = settings.frames_per_second
