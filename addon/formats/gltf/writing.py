"""Says how the shapes of one node become colliders."""

from typing import NamedTuple

import numpy as np

from ...geometry.arguments import Array
from ...geometry.shapes import Shapes
from ...geometry.transforms import quaternions, with_scale_as_size
from ...kernels.shape import BOX, CAPSULE
from ...kinds.table import KIND_NAMES
from ..fallback import FLAT, STRETCHED, is_flat, why_not_closed
from ..scene_graph import IDENTITY, Z_TO_Y, Form, as_forms
from .shapes import Json, as_json

MOST_COLLIDERS = 1_000_000


class Collider(NamedTuple):
    shape: Json
    placing: Json  # the translation and rotation of a child node. Empty if it needs none


def colliders_of(shapes: Shapes, world: Array, is_y_up: bool) -> tuple[list[Collider], str]:
    """A collider for each shape in a node's space, or none and the reason."""
    if len(shapes) > MOST_COLLIDERS:
        return [], f"it has over {MOST_COLLIDERS:,} shapes"
    rigid, fits = with_scale_as_size(shapes)
    fits &= with_scale_as_size(rigid.transformed(world))[1]
    forms = list(as_forms(rigid))
    is_mirrored = bool(np.linalg.det(world) < 0)
    for form, fit in zip(forms, fits.tolist(), strict=True):
        if why := _why_mesh(form, fit, is_mirrored):
            return [], why
    turn = Z_TO_Y[:3, :3] if is_y_up else IDENTITY[:3, :3]
    rotations = np.roll(quaternions(turn @ rigid.axes @ Z_TO_Y[:3, :3].T), -1, axis=1)
    colliders = []
    for form, center, rotation in zip(
        forms, (rigid.center @ turn.T).tolist(), rotations.tolist(), strict=True
    ):
        is_placed = any(center) or any(rotation[:3])
        placing = {"translation": center, "rotation": rotation} if is_placed else {}
        colliders.append(Collider(as_json(form), placing))
    return colliders, ""


def description_of(form: Form) -> Json:
    """What makes a primitive again of a mesh that left in place of a shape."""
    frame = form.frame[:3].ravel().tolist()
    return {
        "kind": KIND_NAMES[form.code],
        "extent": [*form.extent],
        "caps": form.caps,
        "frame": frame,
    }


def _why_mesh(form: Form, fits: bool, is_mirrored: bool) -> str:
    if why := why_not_closed(form):
        return why
    if is_flat(form) or (form.code == CAPSULE and form.extent[2] == 0):
        return FLAT
    if not fits:
        return STRETCHED
    # Readers drop the signs of a collider's scale, which could swap its ends.
    if is_mirrored and form.code != BOX and form.extent[0] != form.extent[1]:
        return "a collider that tapers cannot be mirrored"
    return ""
