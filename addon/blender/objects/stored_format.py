"""What a .blend file holds of a primitive. docs/file-format.md describes it."""

import bpy
from bpy.types import Depsgraph, NodesModifier, NodeTree, Object

from ...kinds.table import kind_named

FORMAT_VERSION = 1

GROUP_NAME = "Analytic Primitive"
# A custom property of the node group, which marks it as ours and gives its format.
FORMAT_PROPERTY = "analytic_primitives_format"
GROUP_MARKS: dict[str, int | str] = {FORMAT_PROPERTY: FORMAT_VERSION}
# The same for the groups of sets, whose format is in sets/layout.py.
SET_FORMAT_PROPERTY = "analytic_primitives_set_format"

# The base mesh is six marker vertices, which carry the shape's transform through Apply Transforms
# and Set Origin. They are symmetric so that Origin to Geometry finds the shape's centre.
MARKER_VERTICES = ((1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1))
MARKER_ATTRIBUTE = ".analytic_frame"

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


def group_format(group: NodeTree | None) -> int:
    """The format version of a node group, or 0 if it is not ours."""
    version = group.get(FORMAT_PROPERTY) if group else None
    return version if isinstance(version, int) else 0


def our_modifier(obj: Object) -> NodesModifier | None:
    """The modifier that makes an object a primitive, of any format, or None."""
    for modifier in obj.modifiers:
        if isinstance(modifier, NodesModifier) and group_format(modifier.node_group):
            return modifier
    return None


def evaluates_primitives(depsgraph: Depsgraph) -> bool:
    """Whether anything in a view layer uses one of our groups, without looking at its objects."""
    groups = filter(_is_ours, bpy.data.node_groups)
    return any(group.evaluated_get(depsgraph).is_evaluated for group in groups)


def file_has_primitives() -> bool:
    return any(map(_is_ours, bpy.data.node_groups))


def file_has_sets() -> bool:
    return any(group.get(SET_FORMAT_PROPERTY) is not None for group in bpy.data.node_groups)


def _is_ours(group: NodeTree) -> bool:
    return group.get(FORMAT_PROPERTY) is not None or group.get(SET_FORMAT_PROPERTY) is not None


def label_of(kind: str) -> str:
    return kind_named(kind).label
