"""Each kind of shape in KHR_implicit_shapes, and back. A new kind needs a row in `GLTF_KINDS`.

Their axis is Y, which is Blender's Z.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...kinds.box import BOX
from ...kinds.capsule import CAPSULE
from ...kinds.cone import CONE
from ...kinds.cylinder import CYLINDER
from ...kinds.infinite_cylinder import INFINITE_CYLINDER
from ...kinds.kind import Kind
from ...kinds.sphere import SPHERE
from ..fallback import UNBOUNDED
from ..scene_graph import LocalShape, checked_size
from .document import JsonObject, member


class ImplicitType(NamedTuple):
    name: str
    write: Callable[[Sequence[float]], JsonObject]  # its parameters, from a shape's extent
    read: Callable[[JsonObject], LocalShape]


def three_sizes(owner: object, name: str, default: list[float] | None = None) -> tuple[float, ...]:
    values = member(owner, name, list, default)
    if len(values) != 3:
        raise ValueError(f"{name} must be three numbers, not {values!r}")
    return tuple(checked_size(name, value) for value in values)


def _write_radii_and_height(extent: Sequence[float]) -> JsonObject:
    bottom, top, half = extent
    return {"height": 2 * half, "radiusBottom": bottom, "radiusTop": top}


def _read_radii_and_height(parameters: JsonObject) -> tuple[float, float, float]:
    defaults = (("radiusBottom", 0.25), ("radiusTop", 0.25), ("height", 0.5))
    bottom, top, height = (checked_size(name, parameters.get(name, d)) for name, d in defaults)
    return bottom, top, height / 2


def _read_capsule(parameters: JsonObject) -> LocalShape:
    return LocalShape(CAPSULE.code, _read_radii_and_height(parameters))


def _read_cylinder(parameters: JsonObject) -> LocalShape:
    extent = _read_radii_and_height(parameters)
    return LocalShape((CYLINDER if extent[0] == extent[1] else CONE).code, extent)


def _write_box(extent: Sequence[float]) -> JsonObject:
    x, y, z = extent
    return {"size": [2 * x, 2 * z, 2 * y]}


def _read_box(parameters: JsonObject) -> LocalShape:
    x, z, y = three_sizes(parameters, "size", [1, 1, 1])
    return LocalShape(BOX.code, (x / 2, y / 2, z / 2))


def _write_sphere(extent: Sequence[float]) -> JsonObject:
    return {"radius": extent[0]}


def _read_sphere(parameters: JsonObject) -> LocalShape:
    radius = checked_size("radius", parameters.get("radius", 0.5))
    return LocalShape(SPHERE.code, (radius, radius, 0.0))


# Each kind's type, or why it leaves as a mesh.
GLTF_KINDS: dict[Kind, ImplicitType | str] = {
    CAPSULE: ImplicitType("capsule", _write_radii_and_height, _read_capsule),
    CYLINDER: ImplicitType("cylinder", _write_radii_and_height, _read_cylinder),
    INFINITE_CYLINDER: UNBOUNDED,
    CONE: ImplicitType("cylinder", _write_radii_and_height, _read_cylinder),
    BOX: ImplicitType("box", _write_box, _read_box),
    SPHERE: ImplicitType("sphere", _write_sphere, _read_sphere),
}
_READERS = {row.name: row.read for row in GLTF_KINDS.values() if isinstance(row, ImplicitType)}


def read_implicit_shape(given: object) -> LocalShape | None:
    """None for a type that is no kind of ours."""
    name = member(given, "type", str)
    return _READERS[name](member(given, name, dict, {})) if name in _READERS else None
