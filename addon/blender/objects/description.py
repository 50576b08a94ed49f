"""Reads a shape back from the evaluated mesh that stands in for it."""

from typing import Any

import numpy as np

from ...geometry.arguments import Array
from . import stored_format as stored


def describe(mesh: Any) -> Array | None:
    """A stand-in's description rows. None for another mesh, or a stand-in that was changed."""
    attributes = mesh.attributes
    description = _vectors(attributes.get(stored.DESCRIPTION_ATTRIBUTE))
    if description is None or len(description) < stored.DESCRIPTION_ROWS:
        return None
    vertex_count, corner_count, _ = description[stored.COUNTS_ROW].tolist()
    if (
        description[stored.HEADER_ROW, 0] != stored.FORMAT_VERSION
        or vertex_count != len(description)
        or corner_count != len(mesh.loops)
    ):
        return None
    made, now = (
        _vectors(attributes.get(stored.POSITION_ATTRIBUTE)),
        _vectors(attributes["position"]),
    )
    if made is None or now is None or made.tobytes() != now.tobytes():
        return None
    return description[: stored.DESCRIPTION_ROWS]


def describe_object(evaluated: Any) -> Array | None:
    """As `describe`, but a stand-in whose modifier was applied is an ordinary mesh."""
    modifier = stored.our_modifier(evaluated) if evaluated.type == "MESH" else None
    if modifier is None or stored.group_format(modifier.node_group) != stored.FORMAT_VERSION:
        return None
    if not evaluated.original.data.is_editmode:
        return describe(evaluated.data)
    # In Edit Mode, `data` answers for the mesh that is being edited.
    description = describe(evaluated.to_mesh())
    evaluated.to_mesh_clear()
    return description


def _vectors(attribute: Any) -> Array | None:
    if attribute is None or attribute.data_type != "FLOAT_VECTOR":
        return None
    values = np.empty((len(attribute.data), 3), np.float32)
    attribute.data.foreach_get("vector", values.ravel())
    return values
