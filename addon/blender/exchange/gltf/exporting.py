"""Adds colliders to the document that Blender's glTF exporter has gathered."""

import json
from typing import NamedTuple

import bpy
import numpy as np
from io_scene_gltf2.blender.exp.tree import VExportNode, VExportTree
from io_scene_gltf2.io.com.gltf2_io import Node

from ....formats.fallback import CHANGED, is_convex_solid
from ....formats.gltf.document import (
    BODIES,
    OURS,
    SHAPES,
    GltfDocument,
    GltfNode,
    Json,
    JsonObject,
    mesh_bounds,
)
from ....formats.gltf.writing import GltfCollider, colliders_of, description_of
from ....formats.scene_graph import WHITE, LocalShape, Matrix4, stacked_shapes
from ....geometry.shapes import ColoredShapes
from ...objects.description import describe, describe_object
from ...objects.inputs import animated_paths
from ...objects.stored_format import our_modifier
from ...sets.evaluated import evaluated_set_mesh
from ...sets.layout import uses_set_group
from ...sets.reading import read_elements
from ...typed import present
from ..node_data import local_shape_of
from .primitives import has_marker_mesh, wanted_shape
from .settings import GltfExportSettings

# A parent's inverse is only this good in float32. Less shear than this is not reported.
SHEAR_TOLERANCE = 1e-4

# A primitive's shape and its copies, or a set's elements. None if it has become other geometry.
Content = list[LocalShape] | ColoredShapes | None


class PendingCollider(NamedTuple):
    node: GltfNode
    name: str
    world: Matrix4
    content: Content


class ColliderExport:
    def __init__(self, settings: GltfExportSettings) -> None:
        self._settings = settings
        self._pending: list[PendingCollider] = []
        self._shapes: dict[str, int] = {}
        self._listed: list[JsonObject] = []
        self._warned: set[str] = set()

    def collect_scene(self) -> None:
        """Call once the nodes of a scene are gathered, while it is the context's."""
        depsgraph, vtree = bpy.context.evaluated_depsgraph_get(), self._settings["vtree"]
        for item in vtree.nodes.values():
            if item.node and (found := self._content_of(item, depsgraph)):
                name, content = found
                if _has_lost_shear(item, vtree):
                    self._warn(
                        f"{name!r} has changed shape: glTF cannot hold its parenting's shear"
                    )
                self._pending.append(
                    PendingCollider(item.node, name, np.array(item.matrix_world), content)
                )

    def _content_of(
        self, item: VExportNode, depsgraph: bpy.types.Depsgraph
    ) -> tuple[str, Content] | None:
        """The name and the shapes of a node of the exporter's scene graph, if it is one of ours."""
        obj = item.blender_object
        if (
            isinstance(item.data, bpy.types.Mesh)
            and (description := describe(item.data)) is not None
        ):
            return item.original_object.name, list(map(local_shape_of, description.tolist()))
        if uses_set_group(obj):
            with evaluated_set_mesh(obj.evaluated_get(depsgraph)) as mesh:
                return obj.name, read_elements(mesh).or_color(WHITE) if mesh else None
        if not (hasattr(obj, "modifiers") and our_modifier(obj)):
            return None
        shapes = _shapes_of(obj, depsgraph)
        lacks_modifiers = _has_other_modifiers(obj) and not (
            self._settings["gltf_apply"] or has_marker_mesh(obj)
        )
        if lacks_modifiers and len(shapes) != 1:
            lacked = "its copies" if shapes else "its modifiers"
            self._warn(f"The mesh of {obj.name!r} lacks {lacked}. Turn on Apply Modifiers")
        if shapes and any(path.startswith("modifiers") for path in animated_paths(obj)):
            self._warn(f"{obj.name!r} keeps the size of one frame: glTF does not animate it")
        return obj.name, shapes or None

    def add_to(self, document: GltfDocument) -> None:
        """Nodes are added by index, as the exporter's own way takes quadratic time."""
        index_of = {id(node): index for index, node in enumerate(document.nodes)}
        listed = document.extensions.get(SHAPES, {})  # Another add-on may have begun the list.
        self._listed = getattr(listed, "extension", listed).setdefault("shapes", [])
        for pending in self._pending:
            if id(pending.node) not in index_of:
                self._warn(f"{pending.name!r} has no collider: GPU Instances took its node")
            elif pending.node.mesh is None:
                self._warn(f"{pending.name!r} has no collider: it has no mesh in the file")
            else:
                self._add(document, index_of[id(pending.node)], pending)
        if self._listed:
            document.extensions.setdefault(SHAPES, listed)
        for name, is_used in ((SHAPES, self._listed), (BODIES, self._pending)):
            if is_used and name not in document.extensions_used:
                document.extensions_used.append(name)

    def _add(self, document: GltfDocument, index: int, pending: PendingCollider) -> None:
        node, name, world, content = pending
        ours: JsonObject = {"bounds": mesh_bounds(document, present(node.mesh))}
        node.extensions = node.extensions or {}
        body = node.extensions.setdefault(BODIES, {})
        body["extras"] = {OURS: ours}
        colliders: list[GltfCollider] = []
        why = CHANGED
        if content:
            shapes = stacked_shapes(content) if isinstance(content, list) else content.shapes
            colliders, why = colliders_of(shapes, world, self._settings["gltf_yup"])
        single = content[0] if isinstance(content, list) and len(content) == 1 else None
        if why:
            self._warn(f"{name!r} left as a mesh: {why}")
            # A mesh collider takes in the children of the node that it names.
            holder = _append(document, name=name, mesh=node.mesh) if node.children else index
            is_solid = single is not None and is_convex_solid(single)
            body["collider"] = {"geometry": {"node": holder, "convexHull": is_solid}}
            ours |= description_of(content) if isinstance(content, list) else {}
        elif single and not colliders[0].transform:
            body["collider"] = self._collider(colliders[0].shape)
        else:
            ours["set"], colors = single is None, [[*WHITE]] * len(colliders)
            if isinstance(content, ColoredShapes):
                colors = content.colors.tolist()
            node.children = node.children or []
            for row, ((shape, transform), color) in enumerate(zip(colliders, colors, strict=True)):
                part: JsonObject = {"part": True} | ({} if color == [*WHITE] else {"color": color})
                own: Json = {BODIES: {"collider": self._collider(shape), "extras": {OURS: part}}}
                label = f"{name} {row if ours['set'] else 'Collider'}"
                node.children.append(_append(document, name=label, extensions=own, **transform))

    def _collider(self, shape: JsonObject) -> JsonObject:
        key = json.dumps(shape)
        if key not in self._shapes:
            self._shapes[key] = len(self._listed)
            self._listed.append(shape)
        return {"geometry": {"shape": self._shapes[key]}}

    def _warn(self, message: str) -> None:
        if message not in self._warned:  # Each instance of an object would repeat it.
            self._warned.add(message)
            self._settings["log"].warning(message, popup=True)


def _append(document: GltfDocument, **members: Json) -> int:
    node = Node.from_dict({})
    vars(node).update(members)
    document.nodes.append(node)
    return len(document.nodes) - 1


def _shapes_of(obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> list[LocalShape]:
    """The exporter takes objects that are disabled in viewports, which are not evaluated."""
    evaluated = obj.evaluated_get(depsgraph)
    if evaluated.is_evaluated:
        description = describe_object(evaluated)
        return [] if description is None else list(map(local_shape_of, description.tolist()))
    if _has_other_modifiers(obj) or (wanted := wanted_shape(obj)) is None:
        return []
    kind, extent, is_open, segments = wanted.spec
    return [LocalShape(kind.code, extent, not is_open, wanted.placement, segments)]


def _has_other_modifiers(obj: bpy.types.Object) -> bool:
    """An armature leaves as a skin."""
    ours = our_modifier(obj)
    return any(m != ours and m.show_viewport and m.type != "ARMATURE" for m in obj.modifiers)


def _has_lost_shear(item: VExportNode, vtree: VExportTree) -> bool:
    """The exporter keeps only the translation, rotation and scale of each node."""
    while item:
        parent = vtree.nodes.get(item.parent_uuid)
        local = item.matrix_world
        if parent:
            local = parent.matrix_world.inverted_safe() @ local
        x, y, z = local.to_3x3().normalized().col
        if max(abs(x.dot(y)), abs(y.dot(z)), abs(z.dot(x))) > SHEAR_TOLERANCE:
            return True
        item = parent
    return False
