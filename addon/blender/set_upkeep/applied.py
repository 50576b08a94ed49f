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

DEFAULTS = {name: INPUTS[layout.SET_GROUP][name].default for name in ("segments", "mesh_limit")}
ADVICE = (
    "Use Object > Convert > Mesh from Set",
    "If it had other modifiers or shape keys, Undo brings them back",
)


def finish_applying(obj: Object, inputs: dict[str, object]) -> None:
    """Its mesh is what Analytic Set returned, with these inputs."""
    mesh, found = mesh_data(obj), element_rows(mesh_data(obj))
    segments, limit = (int((DEFAULTS | inputs)[name]) for name in DEFAULTS)  # type: ignore[call-overload]
    is_hidden = read_or_zeros(mesh, layout.HIDDEN, "BOOLEAN")
    is_translucent = read_or_zeros(mesh, layout.COLOR, "FLOAT_COLOR")[found.rows, 3] < 1
    # The viewport's stand-in may lack some elements, or have the palette's materials.
    is_unfit = bool(is_hidden.any() or (layout.COLOR in mesh.attributes and is_translucent.any()))
    is_unfit |= any(item and item.get(PALETTE_PROPERTY) for item in mesh.materials)
    if layout.modifier_of(obj, *layout.EMITTERS):
        _restore_set(obj, inputs)
        tell("Apply Modifier", [f"{obj.name!r} is still a set. Apply the modifier before it first"])
    elif found.state is None or (found.state == layout.MESHED and not is_unfit):
        make_ordinary(mesh)
    elif found.total <= limit:
        replace_geometry(mesh, mesh_of_set(obj, mesh, segments))
        make_ordinary(mesh)
    else:
        _restore_set(obj, inputs)
        why = f"its {found.total:,} elements are over its Mesh Limit of {limit:,}"
        tell("Convert", [f"{obj.name!r} is still a set, as {why}", *ADVICE])
    _drop_added_slots(mesh)
    if not layout.uses_set_group(obj):
        obj.pop(layout.SEEN_PROPERTY, None)
        for number, material in enumerate(mesh.materials):
            mesh.materials[number] = for_ordinary_mesh(material)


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
