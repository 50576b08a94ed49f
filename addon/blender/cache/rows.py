"""The scene cache's table: a row for each primitive and each set in the evaluated scene."""

from collections.abc import Iterable
from struct import Struct

import numpy as np
from bpy.types import Material, Mesh, Object, ShaderNodeTexImage

from ...geometry.arrays import Float32Array, Int64Array, RecordArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.shapes import Shapes
from ...kernels.shape import OPEN_ENDS
from ..bulk import matrix_rows
from ..kind_codes import KNOWN_CODES
from ..objects import stored_format as stored
from ..objects.description import describe_object
from ..typed import original
from .name_color import name_hash

DISPLAY_TYPES = ("BOUNDS", "WIRE", "SOLID", "TEXTURED")
BOUNDS, WIRE, SOLID, TEXTURED = range(4)

# What Solid mode gives a mesh with no material: colour, alpha, roughness and metallic.
NO_MATERIAL = (0.8, 0.8, 0.8, 1.0, 0.4, 0.0)

ROW = np.dtype(
    [
        ("description", "f4", (stored.DESCRIPTION_ROWS, 3)),
        ("matrix", "f4", (4, 4)),
        ("object", "i8"),  # session ids, which last through undo and renaming
        ("instancer", "i8"),  # 0 for none
        ("elements", "i8"),  # the key of a set's elements in the `SetStore`, or 0
        ("instance", "i8"),  # tells an instancer's instances apart
        ("color", "f4", 4),
        ("material", "f4", len(NO_MATERIAL)),
        ("name_hash", "u4"),
        ("has_image", "?"),
        ("in_front", "?"),
        ("has_materials", "?"),  # more than one
        ("is_rendered", "?"),  # False for an instance that its source keeps out of renders
        ("display", "u4"),  # This keeps a row a whole number of 32-bit words.
    ]
)
# Rows are packed as bytes, which NumPy takes in several times faster than tuples.
_NO_DESCRIPTION = bytes(ROW["description"].itemsize)
_REST_OF_ROW = Struct("=16f4q10fI4?I")


def read_row(evaluated: Object, content: Float32Array | int, mesh: Mesh | None = None) -> bytes:
    """The row of an evaluated object, or of a `mesh` from its nodes.

    `content` is a stand-in's description, or the key of a set's elements.
    """
    is_set = isinstance(content, int)
    description = _NO_DESCRIPTION if isinstance(content, int) else content.tobytes()
    materials = mesh.materials if mesh else [slot.material for slot in evaluated.material_slots]
    material, source = next(iter(materials), None), original(evaluated)
    x, y, z, w = matrix_rows(evaluated.matrix_world)
    return description + _REST_OF_ROW.pack(
        *x,
        *y,
        *z,
        *w,
        source.session_uid,
        0,
        content if is_set else 0,
        0,
        *evaluated.color[:],  # type: ignore[index]
        *(
            (*material.diffuse_color, material.roughness, material.metallic)  # type: ignore[misc]
            if material
            else NO_MATERIAL
        ),
        name_hash(source),
        material is not None and _has_image(material),
        evaluated.show_in_front,
        len(materials) > 1 and not (is_set or mesh),
        True,
        DISPLAY_TYPES.index(evaluated.display_type),
    )


def as_table(rows: Iterable[bytes]) -> RecordArray:
    return np.frombuffer(bytearray().join(rows), ROW)


def read_rows(
    evaluated: Object, content: Float32Array | int, mesh: Mesh | None = None
) -> RecordArray:
    """As `read_row`, with a row for each of the copies that `describe` has found."""
    if isinstance(content, int):
        return as_table([read_row(evaluated, content, mesh)])
    rows = as_table([read_row(evaluated, content[0], mesh)]).repeat(len(content))
    rows["description"] = content
    return rows


def placers(table: RecordArray) -> Int64Array:
    """For each row, the object that is selected and hidden for it: its instancer, or itself."""
    return np.where(table["instancer"] != 0, table["instancer"], table["object"])


def shapes_of(table: RecordArray) -> Shapes:
    """The rows in world space. A set, or a row with a bad value, is singular: nothing hits it."""
    description, matrix = (
        table["description"].astype(np.float64),
        table["matrix"].astype(np.float64),
    )
    linear = matrix[:, :3, :3]
    with np.errstate(invalid="ignore"):
        axes = linear @ description[:, stored.AXES_ROWS].transpose(0, 2, 1)
        center = (
            np.einsum("nij,nj->ni", linear, description[:, stored.CENTER_ROW]) + matrix[:, :3, 3]
        )
    code, extents = description[:, stored.HEADER_ROW, 1], description[:, stored.EXTENT_ROW].copy()
    is_valid = (
        (np.abs(axes) <= MAX_MAGNITUDE).all(axis=(1, 2))
        & ((np.abs(center) <= MAX_MAGNITUDE) & (extents >= 0) & (extents <= MAX_MAGNITUDE)).all(
            axis=1
        )
        & np.isin(code, KNOWN_CODES)
    )
    axes[~is_valid], center[~is_valid], extents[~is_valid] = 0.0, 0.0, 0.0
    known = np.where(is_valid, code, 0).astype(np.uint8)
    return Shapes(known % OPEN_ENDS, extents, known < OPEN_ENDS, center, axes)


def shape_of_object(evaluated: Object) -> Shapes | None:
    """An object's shape, and any copies of it, in world space. None if it counts as a mesh."""
    description = describe_object(evaluated)
    if description is None:
        return None
    return shapes_of(read_rows(evaluated, description))


def _has_image(material: Material) -> bool:
    tree = material.node_tree
    return tree is not None and any(
        isinstance(node, ShaderNodeTexImage) and node.image for node in tree.nodes
    )
