"""Finishes what Convert > Mesh, or applying the modifier, does to a set."""

import numpy as np
from bpy.types import Mesh, Object

from ..bulk import read_or_zeros
from ..notices import tell
from ..sets import layout
from ..sets.conversion import make_ordinary, make_stored, mesh_of_set
from ..sets.element_rows import element_rows
from ..sets.material import for_ordinary_mesh
from ..sets.nodes.groups import add_modifier
from ..sets.nodes.inputs import INPUTS
from ..typed import mesh_data
from .axes import replace_geometry
from .palette import PALETTE_PROPERTY


def has_result(obj: Object) -> bool:
    """Whether an object's own mesh is what Analytic Set returned."""
    return obj.type == "MESH" and layout.ROLE in mesh_data(obj).attributes


def refusal(obj: Object, inputs: dict[str, object]) -> list[str]:
    """Why what Analytic Set returned, with these inputs, cannot become a mesh. Empty if it can."""
    if layout.modifier_of(obj, *layout.EMITTERS):
        return [f"{obj.name!r} is still a set. Apply the modifier before it first"]
    total, limit = element_rows(mesh_data(obj)).total, _input(inputs, "mesh_limit")
    if total <= limit or _has_every_face(mesh_data(obj)):
        return []
    why = f"its {total:,} elements are over its Mesh Limit of {limit:,}"
    return [f"{obj.name!r} is still a set, as {why}", "Use Object > Convert > Mesh from Set"]


def finish_applying(obj: Object, inputs: dict[str, object]) -> None:
    """Its mesh is what Analytic Set returned, with these inputs."""
    mesh = mesh_data(obj)
    if why := refusal(obj, inputs):  # It is a copy, or is from a file or an undo step.
        _restore_set(obj, inputs)
        tell("Convert", why)
    else:
        if not _has_every_face(mesh):
            replace_geometry(mesh, mesh_of_set(obj, mesh, _input(inputs, "segments")))
        make_ordinary(mesh)
    _drop_added_slots(mesh)
    if not layout.uses_set_group(obj):
        obj.pop(layout.SEEN_PROPERTY, None)
        for slot in obj.material_slots:
            slot.material = for_ordinary_mesh(slot.material)


def _input(inputs: dict[str, object], name: str) -> int:
    return int(inputs.get(name, INPUTS[layout.SET_GROUP][name].default))  # type: ignore[call-overload, no-any-return]


def _has_every_face(mesh: Mesh) -> bool:
    """The viewport's stand-in may lack some elements, or have the palette's materials."""
    found = element_rows(mesh)
    if found.state != layout.MESHED:
        return found.state is None
    is_translucent = read_or_zeros(mesh, layout.COLOR, "FLOAT_COLOR")[found.rows, 3] < 1
    return not (
        read_or_zeros(mesh, layout.HIDDEN, "BOOLEAN").any()
        or (layout.COLOR in mesh.attributes and is_translucent.any())
        or any(item and item.get(PALETTE_PROPERTY) for item in mesh.materials)
    )


def _restore_set(obj: Object, inputs: dict[str, object]) -> None:
    make_stored(mesh_data(obj))
    if not layout.uses_set_group(obj):
        add_modifier(obj, layout.SET_GROUP, **inputs)


def _drop_added_slots(mesh: Mesh) -> None:
    """Those of the palette, and the empty ones that joins in the nodes leave."""
    used = set(np.unique(read_or_zeros(mesh, "material_index", "INT", "FACE")).tolist())
    for number, material in reversed(list(enumerate(mesh.materials))):
        if material.get(PALETTE_PROPERTY) if material else number not in used:
            mesh.materials.pop(index=number)
