"""Says how the shapes of one node become colliders."""

from typing import NamedTuple

import numpy as np

from ...geometry.shapes import Shapes
from ...geometry.transforms import can_absorb_scale, quaternions, with_scale_as_size
from ..fallback import FLAT, OPEN, STRETCHED, is_flat
from ..scene_graph import IDENTITY, Z_TO_Y, LocalShape, Matrix4, local_shapes
from .document import JsonObject
from .shapes import GLTF_KINDS

MAX_COLLIDERS = 1_000_000


class GltfCollider(NamedTuple):
    shape: JsonObject
    transform: JsonObject  # the translation and rotation of a child node. Empty if it needs none


def colliders_of(shapes: Shapes, world: Matrix4, is_y_up: bool) -> tuple[list[GltfCollider], str]:
    """A collider for each shape in a node's space, or none and the reason."""
    if len(shapes) > MAX_COLLIDERS:
        return [], f"it has over {MAX_COLLIDERS:,} shapes"
    rigid, absorbs = with_scale_as_size(shapes)
    absorbs &= can_absorb_scale(rigid.transformed(world))
    is_mirrored = bool(np.linalg.det(world) < 0)
    written: list[JsonObject] = []
    for shape, absorbs_scale in zip(local_shapes(rigid), absorbs.tolist(), strict=True):
        row = GLTF_KINDS[shape.kind]
        if isinstance(row, str):
            return [], row
        if why := _why_mesh(shape, absorbs_scale, is_mirrored):
            return [], why
        written.append({"type": row.name, row.name: row.write(shape.extent)})
    to_file = Z_TO_Y[:3, :3] if is_y_up else IDENTITY[:3, :3]
    rotations = np.roll(quaternions(to_file @ rigid.axes @ Z_TO_Y[:3, :3].T), -1, axis=1)
    transforms = map(_transform, (rigid.center @ to_file.T).tolist(), rotations.tolist())
    return list(map(GltfCollider, written, transforms)), ""


def description_of(shapes: list[LocalShape]) -> JsonObject:
    """What makes primitives again of a mesh that left in place of a shape, or of its copies."""
    if len(shapes) > 1:
        return {"copies": [description_of([shape]) for shape in shapes]}
    (shape,) = shapes
    return {
        "kind": shape.kind.name,
        "extent": [*shape.extent],
        "caps": shape.caps,
        "frame": shape.transform[:3].ravel().tolist(),
    }


def _transform(translation: list[float], rotation: list[float]) -> JsonObject:
    is_identity = not (any(translation) or any(rotation[:3]))
    return {} if is_identity else {"translation": translation, "rotation": rotation}


def _why_mesh(shape: LocalShape, absorbs_scale: bool, is_mirrored: bool) -> str:
    bottom, top, half_length = shape.extent
    if not shape.caps:
        return OPEN
    if is_flat(shape) or (half_length == 0 and shape.kind.has_ends):  # A height must be positive.
        return FLAT
    if not absorbs_scale:
        return STRETCHED
    # Readers drop the signs of a collider's scale, which could swap its ends.
    if is_mirrored and shape.kind.is_round and bottom != top:
        return "a collider that tapers cannot be mirrored"
    return ""
