"""Reads a shape back from the evaluated mesh that stands in for it."""

import numpy as np
from bpy.types import Attribute, Mesh, Object

from ...geometry.arrays import Float32Array
from ..bulk import read_values
from ..typed import attribute_data, mesh_data, original
from . import stored_format as stored


def describe(mesh: Mesh) -> Float32Array | None:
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


def describe_object(evaluated: Object) -> Float32Array | None:
    """As `describe`, but a stand-in whose modifier was applied is an ordinary mesh."""
    modifier = stored.our_modifier(evaluated) if evaluated.type == "MESH" else None
    if modifier is None or stored.group_format(modifier.node_group) != stored.FORMAT_VERSION:
        return None
    if not mesh_data(original(evaluated)).is_editmode:
        return describe(mesh_data(evaluated))
    # In Edit Mode, `data` answers for the mesh that is being edited.
    description = describe(evaluated.to_mesh())
    evaluated.to_mesh_clear()
    return description


def _vectors(attribute: Attribute | None) -> Float32Array | None:
    if attribute is None or attribute.data_type != "FLOAT_VECTOR":
        return None
    return read_values(attribute_data(attribute), "vector", np.float32, 3)
