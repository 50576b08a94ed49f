"""Finds the shapes of a glTF document's nodes. The document is Blender's importer's."""

from typing import Any, NamedTuple

import numpy as np

from ...geometry.arguments import coordinates, rows
from ...geometry.arrays import Float64Array
from ...kinds.table import kind_named
from ..scene_graph import IDENTITY, WHITE, LocalShape
from .document import (
    BODIES,
    OURS,
    SHAPES,
    GltfDocument,
    GltfNode,
    Json,
    JsonObject,
    member,
    mesh_bounds,
)
from .shapes import read_implicit_shape, three_sizes


class NodeShapes(NamedTuple):
    shapes: list[tuple[int, LocalShape]]  # with the node that places each: this, or one of `parts`
    parts: list[int]  # nodes that only served to hold its colliders
    replaces_mesh: bool = False  # whether the node's mesh only stood in for the shapes
    colors: Float64Array | None = None  # if it was a set, or copies


def find_shapes(document: GltfDocument) -> tuple[dict[int, NodeShapes], list[str]]:
    """By the index of the node. Also a line for each collider that is no primitive."""
    listed = member(member(document.extensions or {}, SHAPES, dict, {}), "shapes", list, [])
    found: dict[int, NodeShapes] = {}
    notes: list[str] = []
    for index, node in enumerate(document.nodes or ()):
        name = node.name or f"Node_{index}"
        try:
            if (given := _implicit_shape_of(node, listed)) is None:
                continue
            if (shape := read_implicit_shape(given)) is None:
                type_name = member(given, "type", str)
                notes.append(f"{name!r} has a {type_name} collider, which is no primitive")
            else:
                found[index] = NodeShapes([(index, _upright(shape, node))], [])
        except ValueError as error:
            raise ValueError(f"The collider of {name!r} is damaged: {error}") from None
    for index, node in enumerate(document.nodes or ()):
        try:
            if own := _exported_by_us(document, index, found):
                found[index] = own
                for part in own.parts:
                    found.pop(part, None)
        except ValueError as error:
            raise ValueError(f"The primitive {node.name!r} is damaged: {error}") from None
    return found, notes


def share_stand_ins(document: GltfDocument, found: dict[int, NodeShapes]) -> None:
    """Only the materials of these meshes are wanted, so nodes with the same ones share a mesh."""
    joints = {joint for skin in document.skins or () for joint in skin.joints}
    shared: dict[str, int] = {}
    for index, item in found.items():
        node = document.nodes[index]
        is_plain = index not in joints and node.camera is None
        if item.replaces_mesh and is_plain and node.mesh is not None:
            parts = document.meshes[node.mesh].primitives
            materials = [(part.material, "COLOR_0" in part.attributes) for part in parts]
            node.mesh = shared.setdefault(repr(materials), node.mesh)


def _body(node: GltfNode) -> JsonObject:
    return member(node.extensions or {}, BODIES, dict, {})


def _our_extras(node: GltfNode) -> JsonObject:
    extras = _body(node).get("extras")
    return member(extras, OURS, dict, {}) if isinstance(extras, dict) else {}


def _implicit_shape_of(node: GltfNode, listed: list[Json]) -> Json:
    body = _body(node)
    user = member(body, "collider" if "collider" in body else "trigger", dict, {})
    geometry = member(user, "geometry", dict, user)  # Earlier drafts had no `geometry`.
    if "shape" not in geometry:
        return None
    number = member(geometry, "shape", int)
    if not 0 <= number < len(listed):
        raise ValueError(f"shape {number} is not among the {len(listed)} of {SHAPES}")
    return listed[number]


def _upright(shape: LocalShape, node: GltfNode) -> LocalShape:
    """A collider takes its node's scale without the signs, so a mirror does not swap its ends."""
    bottom, top, half = shape.extent
    is_swapped = shape.kind.is_round and node.scale and node.scale[1] < 0
    return shape._replace(extent=(top, bottom, half)) if is_swapped else shape


def _exported_by_us(
    document: GltfDocument, index: int, found: dict[int, NodeShapes]
) -> NodeShapes | None:
    """The primitive or the set that a node was, unless its mesh has been changed since."""
    nodes, node = document.nodes, document.nodes[index]
    extras = _our_extras(node)
    if node.mesh is None or "bounds" not in extras:
        return None
    if extras["bounds"] != mesh_bounds(document, node.mesh):
        return None
    parts = [part for part in node.children or () if _our_extras(nodes[part]).get("part")]
    if "kind" in extras or "copies" in extras:
        geometry = member(member(_body(node), "collider", dict, {}), "geometry", dict, {})
        holder = member(geometry, "node", int, index)
        is_apart = holder != index and 0 <= holder < len(nodes)
        described = member(extras, "copies", list, []) or [extras]
        shapes = [(index, _described_shape(item)) for item in described]
        whites = np.tile(WHITE, (len(shapes), 1)) if len(shapes) > 1 else None
        return NodeShapes(shapes, [holder] * is_apart, True, whites)
    shapes = [found[part].shapes[0] for part in (index, *parts) if part in found]
    if not extras.get("set"):
        return NodeShapes(shapes, parts, True) if len(shapes) == 1 else None
    if not shapes:
        return None
    colors: Any = [_our_extras(nodes[part]).get("color", WHITE) for part, _ in shapes]
    return NodeShapes(shapes, parts, True, coordinates("color", rows("color", colors, (4,))))


def _described_shape(extras: object) -> LocalShape:
    kind = kind_named(member(extras, "kind", str))
    numbers = coordinates("frame", rows("frame", member(extras, "frame", list), (12,)))
    caps = member(extras, "caps", bool) or not kind.can_open
    transform = np.vstack([numbers.reshape(3, 4), IDENTITY[3]])
    return LocalShape(kind.code, three_sizes(extras, "extent"), caps, transform)
