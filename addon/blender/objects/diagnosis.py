"""Says why an object with our modifier is not drawn and hit as an exact shape."""

from bpy.types import Depsgraph, Object

from ...geometry.records import pack_records
from ..cache.rows import shape_of_object
from ..typed import mesh_data
from .parameters import PARAMETERS
from .primitive import Primitive
from .stored_format import MARKER_VERTICES
from .validation import checked


def why_not_exact(obj: Object, depsgraph: Depsgraph) -> str:
    """A sentence for the object's panel. Empty if all is well."""
    evaluated = obj.evaluated_get(depsgraph)
    try:
        modifier = Primitive(obj).modifier
        values = Primitive(evaluated).values()
    except ValueError as error:
        return str(error)
    if not obj.visible_get():
        return ""
    if (shape := shape_of_object(evaluated)) is not None:
        _, is_regular = pack_records(shape)
        return (
            ""
            if is_regular[0]
            else "Not hit by rays: its transform is flat, or a value is out of range"
        )
    if not modifier.show_viewport:
        return "Treated as a mesh: its modifier is off in the viewport"
    try:
        for name, value in values.items():
            if PARAMETERS[name].socket in ("Float", "Vector"):
                checked(name, value)
    except ValueError as error:
        return f"Not shown: {error}"
    if len(mesh_data(obj).vertices) > len(MARKER_VERTICES) or obj.mode == "EDIT":
        return "Treated as a mesh: geometry was added to it"
    others = [item.name for item in obj.modifiers if item != modifier and item.show_viewport]
    if others:
        return f"Treated as a mesh: its geometry is changed by {', '.join(others)}"
    return "Treated as a mesh: its geometry is not that of its parameters"
