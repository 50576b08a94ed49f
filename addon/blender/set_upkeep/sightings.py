"""What the add-on last saw of each set, from which it tells what Blender has done to one since."""

from secrets import randbits
from typing import NamedTuple

import numpy as np
from bpy.types import ID, Mesh, Modifier, NodesModifier, Object

from ...geometry.arrays import Float64Array
from ..bulk import matrix_rows, point_attribute
from ..sets import layout, stack
from ..sets.nodes.groups import read_input
from ..typed import attribute_data, mesh_data, present

Vector3 = tuple[float, float, float]

SAMPLE_SIZE = 16
# The inputs that a set gets back if Convert has to be taken back.
KEPT_INPUTS = ("display", "segments", "render_segments", "mesh_limit")


class Record(NamedTuple):
    """It is stored, as an operator's undo step is pushed before any handler runs."""

    basis: Float64Array  # the object's 4x4 matrix, without its parent and constraints
    vertex_count: int
    centers: Float64Array  # at `sample_rows`


class ModifierCopy(NamedTuple):
    type: str
    settings: dict[str, object]
    objects: dict[str, str]  # by name, as a reference would not outlast undo


class Sighting(NamedTuple):
    """What outlasts the object in memory: Join deletes it, and Convert drops its modifiers."""

    world: Float64Array
    data_uid: int
    vertex_count: int
    first_element: int
    centers: Float64Array  # at `sample_rows`
    forms: list[list[Vector3]]  # likewise
    missing_colors: set[str]  # of our attributes
    inputs: dict[str, object]
    modifier_count: int
    # By their `persistent_uid`. None for nodes that transform.
    modifiers: dict[int, ModifierCopy | None]


def sample_rows(count: int) -> list[int]:
    return sorted(
        {row * (count - 1) // (SAMPLE_SIZE - 1) for row in range(SAMPLE_SIZE if count else 0)}
    )


def centers_at(mesh: Mesh, rows: list[int]) -> Float64Array:
    return np.array([mesh.vertices[row].co[:] for row in rows], float).reshape(-1, 3)


def forms_at(mesh: Mesh, rows: list[int]) -> list[list[Vector3]]:
    """The extent and the axes of some vertices, which Join leaves as they are."""
    attributes = (
        point_attribute(mesh, name, "FLOAT_VECTOR") for name in (layout.EXTENT, *layout.AXES)
    )
    columns = [attribute_data(attribute) for attribute in attributes if attribute]
    return [[column[row].vector[:] for column in columns] for row in rows]  # type: ignore[attr-defined]


def basis_of(obj: Object) -> Float64Array:
    return np.array(matrix_rows(obj.matrix_basis))


def read_record(obj: Object) -> Record | None:
    of_object, of_mesh = obj.get(layout.SEEN_PROPERTY), mesh_data(obj).get(layout.SEEN_PROPERTY)
    if not (of_object and of_mesh and "count" in of_mesh):
        return None
    centers = np.reshape(of_mesh["centers"], (-1, 3))
    return Record(np.reshape(of_object["basis"], (4, 4)), of_mesh["count"], centers)


def write_record(obj: Object) -> None:
    mesh = mesh_data(obj)
    count = len(mesh.vertices)
    centers = centers_at(mesh, sample_rows(count)).ravel().tolist()
    mesh[layout.SEEN_PROPERTY] = {"count": count, "centers": centers, "token": randbits(31)}
    obj[layout.SEEN_PROPERTY] = {"basis": basis_of(obj).ravel().tolist()}


def note_edit_mode(mesh: Mesh) -> None:
    mesh[layout.SEEN_PROPERTY] = {"edited": True}


def was_edited(mesh: Mesh) -> bool:
    return "edited" in mesh.get(layout.SEEN_PROPERTY, ())


def state_key(obj: Object) -> tuple[object, ...]:
    """Tells this state of an object from those of the other undo steps."""
    mesh = mesh_data(obj)
    token = mesh.get(layout.SEEN_PROPERTY, {}).get("token")
    modifiers = (modifier.persistent_uid for modifier in obj.modifiers)
    return obj.session_uid, token, len(mesh.vertices), basis_of(obj).tobytes(), *modifiers


def sight(obj: Object) -> Sighting:
    modifier = layout.modifier_of(obj, layout.SET_GROUP)
    is_current = modifier and layout.format_of(modifier.node_group) == layout.FORMAT_VERSION
    inputs = (
        {name: read_input(modifier, name) for name in KEPT_INPUTS}
        if modifier and is_current
        else {}
    )
    world, data_uid = np.array(matrix_rows(obj.matrix_world)), present(obj.data).session_uid
    if not stack.is_stored(obj) or mesh_data(obj).is_editmode:
        return Sighting(
            world, data_uid, 0, 0, np.empty((0, 3)), [], set(), inputs, len(obj.modifiers), {}
        )
    mesh = mesh_data(obj)
    count = len(mesh.vertices)
    first = next((row for row in range(count) if np.any(forms_at(mesh, [row]))), 0)
    modifiers = {
        item.persistent_uid: None if isinstance(item, NodesModifier) else _copy_of(item)
        for item in obj.modifiers
        if item.type in stack.COPYING or (isinstance(item, NodesModifier) and _transforms(item))
    }
    rows = sample_rows(count)
    return Sighting(
        world,
        data_uid,
        count,
        first,
        centers_at(mesh, rows),
        forms_at(mesh, rows),
        {name for name in (layout.COLOR, layout.PAINT) if name not in mesh.attributes},
        inputs,
        len(obj.modifiers),
        modifiers,
    )


def _transforms(modifier: NodesModifier) -> bool:
    return not layout.role_of(modifier.node_group) and stack.transforms(modifier.node_group)


def _copy_of(modifier: Modifier) -> ModifierCopy:
    copy, common = ModifierCopy(modifier.type, {}, {}), Modifier.bl_rna.properties
    for item in modifier.bl_rna.properties:
        if not (item.is_readonly or item.identifier in common):
            value = getattr(modifier, item.identifier)
            if isinstance(value, ID):
                copy.objects[item.identifier] = value.name
            else:
                copy.settings[item.identifier] = value[:] if getattr(item, "is_array", 0) else value
    return copy
