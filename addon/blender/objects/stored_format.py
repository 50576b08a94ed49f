"""What a .blend file holds of a primitive. docs/file-format.md describes it."""

from typing import Any

import bpy

from ...kinds.table import KIND_LABELS, KIND_NAMES

FORMAT_VERSION = 1

GROUP_NAME = "Analytic Primitive"
# A custom property of the node group, which marks it as ours and gives its format.
FORMAT_PROPERTY = "analytic_primitives_format"
# The same for the groups of sets, whose format is in sets/layout.py.
SET_FORMAT_PROPERTY = "analytic_primitives_set_format"

# The base mesh is six loose vertices that carry the shape's own frame through Apply Transforms
# and Set Origin. They are symmetric so that Origin to Geometry finds the shape's centre.
FRAME_VERTICES = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))
FRAME_ATTRIBUTE = ".analytic_frame"

# The stand-in describes itself in the first vectors of a point attribute, since an instance may
# have no modifier to ask. A copy of its positions shows whether anything has changed it since.
DESCRIPTION_ATTRIBUTE = ".analytic_description"
POSITION_ATTRIBUTE = ".analytic_position"
HEADER_ROW = 0  # format version, kind + OPEN_ENDS, segments
EXTENT_ROW = 1
CENTER_ROW = 2
AXES_ROWS = slice(3, 6)
COUNTS_ROW = 6  # vertices, face corners, unused
DESCRIPTION_ROWS = 7

UV_MAP = "UVMap"


def group_format(group: Any) -> int:
    """The format version of a node group, or 0 if it is not ours."""
    version = group.get(FORMAT_PROPERTY) if group else None
    return version if isinstance(version, int) else 0


def our_modifier(obj: Any) -> Any:
    """The modifier that makes an object a primitive, of any format, or None."""
    for modifier in obj.modifiers:
        if modifier.type == "NODES" and group_format(modifier.node_group):
            return modifier
    return None


def evaluates_primitives(depsgraph: Any) -> bool:
    """Whether anything in a view layer uses one of our groups, without looking at its objects."""
    groups = filter(_is_ours, bpy.data.node_groups)
    return any(group.evaluated_get(depsgraph).is_evaluated for group in groups)


def file_has_primitives() -> bool:
    return any(map(_is_ours, bpy.data.node_groups))


def file_has_sets() -> bool:
    return any(SET_FORMAT_PROPERTY in group for group in bpy.data.node_groups)


def _is_ours(group: Any) -> bool:
    return FORMAT_PROPERTY in group or SET_FORMAT_PROPERTY in group


def label_of(kind: str) -> str:
    return KIND_LABELS[KIND_NAMES.index(kind)]
