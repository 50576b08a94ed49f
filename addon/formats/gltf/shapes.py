"""Shapes as KHR_implicit_shapes spells them. Their axis is Y, which is Blender's Z."""

from typing import Any

from ...kernels.shape import BOX, CAPSULE, CONE, CYLINDER, SPHERE
from ..scene_graph import Form, size

SHAPES, BODIES = "KHR_implicit_shapes", "KHR_physics_rigid_bodies"
# Our key in `extras`, which says how to make a primitive again of a node's mesh.
OURS = "analytic_primitives"

Json = dict[str, Any]


def as_json(form: Form) -> Json:
    """The form must be closed, finite and not flat. A capsule must have a length."""
    bottom, top, half = form.extent
    if form.code == BOX:
        return {"type": "box", "box": {"size": [2 * bottom, 2 * half, 2 * top]}}
    if form.code == SPHERE:
        return {"type": "sphere", "sphere": {"radius": bottom}}
    kind = "capsule" if form.code == CAPSULE else "cylinder"
    return {"type": kind, kind: {"height": 2 * half, "radiusBottom": bottom, "radiusTop": top}}


def as_form(shape: Any) -> Form | None:
    """None for a type that is no primitive of ours, such as a plane."""
    kind = member(shape, "type", str)
    if kind not in ("sphere", "box", "capsule", "cylinder"):
        return None
    given = member(shape, kind, dict, {})
    if kind == "sphere":
        radius = size("radius", given.get("radius", 0.5))
        return Form(SPHERE, (radius, radius, 0.0))
    if kind == "box":
        x, z, y = three_sizes(given, "size", [1, 1, 1])
        return Form(BOX, (x / 2, y / 2, z / 2))
    bottom, top = (size(name, given.get(name, 0.25)) for name in ("radiusBottom", "radiusTop"))
    code = CAPSULE if kind == "capsule" else CYLINDER if bottom == top else CONE
    return Form(code, (bottom, top, size("height", given.get("height", 0.5)) / 2))


def three_sizes(owner: Any, name: str, default: Any = None) -> tuple[float, ...]:
    values = member(owner, name, list, default)
    if len(values) != 3:
        raise ValueError(f"{name} must be three numbers, not {values!r}")
    return tuple(size(name, value) for value in values)


def member(owner: Any, name: str, kind: type, default: Any = None) -> Any:
    """A member of a JSON object, which must be of a type. With no default, it must be there."""
    value = owner.get(name, default) if isinstance(owner, dict) else None
    if not isinstance(value, kind):
        wanted = {dict: "an object", list: "an array", str: "text", bool: "true or false"}
        raise ValueError(f"{name} must be {wanted.get(kind, 'a whole number')}, not {value!r}")
    return value
