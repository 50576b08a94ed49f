"""Writes nodes as a USD file."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pxr import Sdf, Tf

from ...geometry.arguments import Array, require_within_limit
from ..animation import Track, combined
from ..flattening import elements_of, shape_count
from ..scene_graph import IDENTITY, WHITE, Z_TO_Y, Group, Node, change_space, groups_of
from . import schema
from .files import failing_as, save_layer
from .specs import TYPES, put, put_colors, put_shape, put_transforms
from .writing_instancers import MOST_PRIMS, put_instancer


class Settings(NamedTuple):
    up_axis: str
    meters_per_unit: float
    colliders: bool
    frame_range: tuple[float, float] | None
    frames_per_second: float


def write(path: Path, nodes: list[Node], unit_meters: float, settings: Settings) -> list[str]:
    """The nodes have Z up and units of `unit_meters`. Returns a line for each that is a mesh."""
    turn = Z_TO_Y if settings.up_axis == "Y" else IDENTITY
    change_space(nodes, turn, unit_meters / settings.meters_per_unit)
    if settings.colliders:
        require_within_limit(shape_count(nodes), MOST_PRIMS, "colliders")
        nodes = expanded(nodes)
    layer = Sdf.Layer.CreateAnonymous()
    writer = Writer(settings.colliders)
    with failing_as(f"Cannot write {path.name!r}"):
        with Sdf.ChangeBlock():
            _describe(layer, settings)
            root = Sdf.PrimSpec(layer, "root", Sdf.SpecifierDef, "Xform")
            root.customData = {"analytic": {"generated": True}}
            for group in groups_of(nodes):
                writer.add_group(root, group)
            writer.add_nodes(root, nodes)
        save_layer(layer, path)
    return list(writer.notes)


def expanded(nodes: list[Node]) -> list[Node]:
    """With a node for every shape. UsdPhysics wants that, and looks at each one's world scale."""
    result = []
    for node in nodes:
        result.append(node)
        if node.group:
            copies: dict[Node | None, Node] = {None: node}
            for member in node.group.nodes:
                copies[member] = copy = replace(member, parent=copies[member.parent])
                if node.shown:
                    copy.shown = combined(min, node.shown, member.shown or Track(True))
            result += expanded(list(copies.values())[1:])
        elif node.crowd:
            crowds = combined(lambda crowd, _: crowd, node.crowd, node.shown or Track(True))
            result += elements_of(node, crowds)
        node.group = node.crowd = None
    return result


class Writer:
    def __init__(self, colliders: bool) -> None:
        self.colliders = colliders
        self.notes: dict[str, None] = {}
        self._groups: dict[Group, Any] = {}
        self._clashes: Counter[tuple[Any, str]] = Counter()

    def add_group(self, root: Any, group: Group) -> None:
        if not self._groups:
            self._library = self._child(root, "Prototypes", Sdf.SpecifierClass)
        spec = self._child(self._library, group.name, Sdf.SpecifierDef)
        self.add_nodes(spec, group.nodes)
        self._groups[group] = spec.path

    def add_nodes(self, root: Any, nodes: list[Node], world: Track[Array] | None = None) -> None:
        """`world` is that of `root`."""
        parents = {node.parent for node in nodes}
        made: dict[Node | None, Any] = {None: (root, world or Track(IDENTITY))}
        for node in nodes:
            above, world = made[node.parent]
            spec = self._child(above, node.name, Sdf.SpecifierDef)
            if spec.name != node.name:
                spec.SetInfo("displayName", node.name)
            world = combined(np.matmul, world, node.matrix) if self.colliders else None
            made[node] = spec, world
            matrices = {"xformOp:transform": node.matrix}
            if not node.is_empty and node in parents:  # Shapes and instances have no children.
                holder = self._child(spec, "Shape", Sdf.SpecifierDef)
                put_transforms(holder, {schema.SHAPE_OP: self._fill(holder, node, world)})
            elif not node.is_empty:
                frame = self._fill(spec, node, world)
                if frame.varies or frame.first is not IDENTITY:
                    matrices[schema.SHAPE_OP] = frame
            put_transforms(spec, matrices)

    def _fill(self, spec: Any, node: Node, world: Track[Array] | None) -> Track[Array]:
        """Gives a prim what a node holds, and returns where that sits in the node."""
        frame = Track(IDENTITY)
        if node.shape:
            frame, why = put_shape(spec, node.shape, world)
            if why:
                self.notes[f"{node.name!r} left as a mesh: {why}"] = None
        elif node.crowd:
            for why in put_instancer(spec, node.crowd):
                self.notes[f"{node.name!r} has a shape that left as a mesh: {why}"] = None
        elif node.group:
            spec.referenceList.Prepend(Sdf.Reference(primPath=self._groups[node.group]))
            spec.instanceable = True
        if node.color and node.color.values != [WHITE]:
            put_colors(spec, node.color)
        if node.shown and not all(node.shown.values):
            put(spec, "visibility", TYPES.Token, node.shown, ("invisible", "inherited").__getitem__)
        return frame

    def _child(self, parent: Any, name: str, specifier: Any) -> Any:
        """An Xform whose name every version of USD accepts, and that no sibling has."""
        path = parent.path
        valid = stem = Tf.MakeValidIdentifier(f"_{name}" if name[:1].isdigit() else name)
        while parent.layer.GetPrimAtPath(path.AppendChild(valid)):
            self._clashes[path, stem] += 1
            valid = f"{stem}_{self._clashes[path, stem]}"
        return Sdf.PrimSpec(parent, valid, specifier, "Xform")


def _describe(layer: Any, settings: Settings) -> None:
    layer.defaultPrim = "root"
    layer.pseudoRoot.SetInfo("upAxis", settings.up_axis)
    layer.pseudoRoot.SetInfo("metersPerUnit", settings.meters_per_unit)
    if settings.frame_range:
        layer.startTimeCode, layer.endTimeCode = settings.frame_range
        layer.timeCodesPerSecond = layer.framesPerSecond = settings.frames_per_second
