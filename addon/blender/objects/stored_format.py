"""What a .blend file holds of a primitive. docs/file-format.md describes it."""

import bpy
from bpy.types import Depsgraph, Mesh, NodesModifier, NodeTree, Object

from ...kinds.table import kind_named

FORMAT_VERSION = 2

GROUP_NAME = "Analytic Primitive"
# A custom property of the node group, which marks it as ours and gives its format.
FORMAT_PROPERTY = "analytic_primitives_format"
GROUP_MARKS: dict[str, int | str] = {FORMAT_PROPERTY: FORMAT_VERSION}
# The same for the groups of sets, whose format is in sets/layout.py.
SET_FORMAT_PROPERTY = "analytic_primitives_set_format"

# The base mesh is the tessellation of the shape as it was last baked. Each vertex also has its
# position in the shape's own space, and its index, which outlasts a shuffle.
BAKED_PREFIX = ".analytic_baked_"
BAKED_DESCRIPTION = BAKED_PREFIX + "description"
BAKED_POSITION = BAKED_PREFIX + "position"
BAKED_INDEX = BAKED_PREFIX + "index"

# The modifier's result describes itself too, since an instance may have no modifier to ask. A copy
# of its positions shows what has become of it since.
DESCRIPTION_ATTRIBUTE = ".analytic_description"
POSITION_ATTRIBUTE = ".analytic_position"

# A description is the first vectors of a point attribute.
HEADER_ROW = 0  # format version, kind, segments
EXTENT_ROW = 1
CENTER_ROW = 2
AXES_ROWS = slice(3, 6)
COUNTS_ROW = 6  # vertices, face corners, whether the ends are open
STATE_ROW = 7  # a fourth size; then the base's key and texture lock, or the result's mesh use
DESCRIPTION_ROWS = 8

# The values of the Mesh Use input.
REBUILT = 0  # The base mesh holds only the shape, so the modifier may build another.
KEPT = 1  # It has data that a new mesh would lack, or something refers to its vertices.
SHOWN = 2  # That data can be seen, so the viewport shows the mesh and not the exact surface.

# Seen through, an open shape's facets narrow the far opening, and nothing drawn on top can show
# what they hide. A tube has few faces, so it can afford to make them too fine to matter.
OPEN_REFINEMENT = 4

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


def was_primitive(obj: Object) -> bool:
    """Whether it has our modifier, or a mesh that has kept a description."""
    if our_modifier(obj):
        return True
    names = BAKED_DESCRIPTION, DESCRIPTION_ATTRIBUTE
    return isinstance(obj.data, Mesh) and any(name in obj.data.attributes for name in names)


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
