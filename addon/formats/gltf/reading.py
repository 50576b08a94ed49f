"""Finds the shapes of a glTF document's nodes. The document is Blender's importer's."""

from typing import Any, NamedTuple

import numpy as np

from ...geometry.arguments import Array, coordinates, rows
from ...kernels.shape import BOX, CONE, CYLINDER
from ...kinds.table import KIND_NAMES
from ..scene_graph import IDENTITY, WHITE, Form
from .shapes import BODIES, OURS, SHAPES, Json, as_form, member, three_sizes


class Found(NamedTuple):
    """What one node has."""

    forms: dict[int, Form]  # by the node that places each: this one, or one of `parts`
    parts: list[int]  # nodes that only served to hold its colliders
    is_the_mesh: bool = False  # whether the node's mesh only stood in for the forms
    colors: Array | None = None  # if it was a set


def find_shapes(document: Any) -> tuple[dict[int, Found], list[str]]:
    """By the index of the node. Also a line for each collider that is no primitive."""
    shapes = member(member(document.extensions or {}, SHAPES, dict, {}), "shapes", list, [])
    found: dict[int, Found] = {}
    notes: list[str] = []
    for index, node in enumerate(document.nodes or ()):
        name = node.name or f"Node_{index}"
        try:
            if (shape := _shape_of(node, shapes)) is None:
                continue
            if (form := as_form(shape)) is None:
                notes.append(f"{name!r} has a {shape['type']} collider, which is no primitive")
            else:
                found[index] = Found({index: _upright(form, node)}, [])
        except ValueError as error:
            raise ValueError(f"The collider of {name!r} is damaged: {error}") from None
    for index, node in enumerate(document.nodes or ()):
        try:
            if own := _our_own(document, index, found):
                found[index] = own
                for part in own.parts:
                    found.pop(part, None)
        except ValueError as error:
            raise ValueError(f"The primitive {node.name!r} is damaged: {error}") from None
    return found, notes


def share_stand_ins(document: Any, found: dict[int, Found]) -> None:
    """Only the materials of these meshes are wanted, so nodes with the same ones share a mesh."""
    joints = {joint for skin in document.skins or () for joint in skin.joints}
    shared: dict[str, int] = {}
    for index, item in found.items():
        node = document.nodes[index]
        if item.is_the_mesh and index not in joints and node.camera is None:
            parts = document.meshes[node.mesh].primitives
            looks = [(part.material, "COLOR_0" in part.attributes) for part in parts]
            node.mesh = shared.setdefault(repr(looks), node.mesh)


def mesh_bounds(document: Any, node: Any) -> list[float]:
    """The corners of a node's mesh. They tell whether it has been changed since it left."""
    primitives = document.meshes[node.mesh].primitives
    accessors = [document.accessors[item.attributes["POSITION"]] for item in primitives]
    return [float(number) for item in accessors for number in (*item.min, *item.max)]


def _body(node: Any) -> Json:
    return member(node.extensions or {}, BODIES, dict, {})


def _shape_of(node: Any, shapes: list[Any]) -> Any:
    body = _body(node)
    user = member(body, "collider" if "collider" in body else "trigger", dict, {})
    geometry = member(user, "geometry", dict, user)  # Earlier drafts had no `geometry`.
    if "shape" not in geometry:
        return None
    number = member(geometry, "shape", int)
    if not 0 <= number < len(shapes):
        raise ValueError(f"shape {number} is not among the {len(shapes)} of {SHAPES}")
    return shapes[number]


def _upright(form: Form, node: Any) -> Form:
    """A collider takes its node's scale without the signs, so a mirror does not swap its ends."""
    bottom, top, half = form.extent
    is_swapped = form.code != BOX and node.scale and node.scale[1] < 0
    return form._replace(extent=(top, bottom, half)) if is_swapped else form


def _our_own(document: Any, index: int, found: dict[int, Found]) -> Found | None:
    node = document.nodes[index]
    note = _note(_body(node))
    if node.mesh is None or "bounds" not in note or note["bounds"] != mesh_bounds(document, node):
        return None
    parts = [part for part in node.children or () if _note(_body(document.nodes[part])).get("part")]
    if "kind" in note:
        geometry = member(member(_body(node), "collider", dict, {}), "geometry", dict, {})
        holder = member(geometry, "node", int, index)
        is_apart = holder != index and 0 <= holder < len(document.nodes)
        return Found({index: _described(note)}, [holder] * is_apart, True)
    forms = {part: found[part].forms[part] for part in (index, *parts) if part in found}
    if not note.get("set"):
        return Found(forms, parts, True) if len(forms) == 1 else None
    colors = [_note(_body(document.nodes[part])).get("color", WHITE) for part in forms]
    return (
        Found(forms, parts, True, coordinates("color", rows("color", colors, (4,))))
        if forms
        else None
    )


def _note(body: Json) -> Json:
    extras = body.get("extras")
    return member(extras, OURS, dict, {}) if isinstance(extras, dict) else {}


def _described(note: Json) -> Form:
    if (kind := member(note, "kind", str)) not in KIND_NAMES:
        raise ValueError(f"kind must be one of {', '.join(KIND_NAMES)}, not {kind!r}")
    code = KIND_NAMES.index(kind)
    frame = coordinates("frame", rows("frame", member(note, "frame", list), (12,)))
    caps = member(note, "caps", bool) or code not in (CYLINDER, CONE)
    frame = np.vstack([frame.reshape(3, 4), IDENTITY[3]])
    return Form(code, three_sizes(note, "extent"), caps, frame)
