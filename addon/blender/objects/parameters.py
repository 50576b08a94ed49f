"""A primitive's parameters, declared once for the node group, the API, operators and panels."""

from typing import NamedTuple

from ...kinds.table import DEFAULT_KIND, KIND_NAMES, KINDS

MIN_SEGMENTS = 8
MAX_SEGMENTS = 1024

ParameterValue = str | float | tuple[float, ...]


class Parameter(NamedTuple):
    label: str  # also the name of its input in the node group
    socket: str
    default: ParameterValue | None
    kinds: tuple[str, ...]  # the names of those that have it
    description: str


def _kinds_with(name: str) -> tuple[str, ...]:
    return tuple(kind.name for kind in KINDS if name in kind.parameters)


_ROUND = tuple(kind.name for kind in KINDS if kind.is_round)

PARAMETERS = {
    "kind": Parameter("Kind", "Menu", DEFAULT_KIND.name, KIND_NAMES, "The kind of shape"),
    "radius": Parameter(
        "Radius",
        "Float",
        0.5,
        _kinds_with("radius"),
        "The radius, at the bottom if the shape tapers",
    ),
    "taper": Parameter(
        "Taper", "Bool", False, _kinds_with("taper"), "Give the top a radius of its own"
    ),
    "radius_top": Parameter(
        "Top Radius",
        "Float",
        0.0,
        _kinds_with("radius_top"),
        "The radius at the top. Zero is a tip",
    ),
    "length": Parameter(
        "Length",
        "Float",
        1.0,
        _kinds_with("length"),
        "From end to end, or between the centers of a capsule's balls. "
        "For an infinite cylinder, the length that renders and exports",
    ),
    "size": Parameter(
        "Size", "Vector", (1.0, 1.0, 1.0), _kinds_with("size"), "The full extents of the box"
    ),
    "caps": Parameter("Caps", "Bool", True, _kinds_with("caps"), "Close the ends"),
    "segments": Parameter(
        "Segments",
        "Int",
        32,
        _ROUND,
        "Segments of the mesh that stands in for the shape in snapping, previews and exports",
    ),
    "render_segments": Parameter(
        "Render Segments", "Int", 128, _ROUND, "Segments of the mesh in final renders"
    ),
}

# The node group's inputs. The last two are hidden, and the add-on writes them.
INPUTS = PARAMETERS | {
    "mesh_key": Parameter("Mesh Key", "HiddenInt", 0, (), "Which base mesh these inputs belong to"),
    "mesh_use": Parameter("Mesh Use", "HiddenInt", 0, (), "Whether the base mesh must be kept"),
}
