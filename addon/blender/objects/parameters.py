"""A primitive's parameters, declared once for the node group, the API, operators and panels."""

from typing import Any, NamedTuple

from ...kinds.table import KIND_NAMES

MIN_SEGMENTS = 8
MAX_SEGMENTS = 1024

ROUND = tuple(kind for kind in KIND_NAMES if kind != "BOX")


class Parameter(NamedTuple):
    label: str  # also the name of its input in the node group
    socket: str
    default: Any
    kinds: tuple[str, ...]
    description: str


PARAMETERS = {
    "kind": Parameter("Kind", "Menu", "CAPSULE", KIND_NAMES, "The kind of shape"),
    "radius": Parameter(
        "Radius", "Float", 0.5, ROUND, "The radius, at the bottom if the shape tapers"
    ),
    "taper": Parameter("Taper", "Bool", False, ("CAPSULE",), "Give the top a radius of its own"),
    "radius_top": Parameter(
        "Top Radius", "Float", 0.0, ("CAPSULE", "CONE"), "The radius at the top. Zero is a tip"
    ),
    "length": Parameter(
        "Length",
        "Float",
        1.0,
        ("CAPSULE", "CYLINDER", "INFINITE_CYLINDER", "CONE"),
        "From end to end, or between the centers of a capsule's balls. "
        "For an infinite cylinder, the length that renders and exports",
    ),
    "size": Parameter("Size", "Vector", (1.0, 1.0, 1.0), ("BOX",), "The full extents of the box"),
    "caps": Parameter("Caps", "Bool", True, ("CYLINDER", "CONE"), "Close the ends"),
    "segments": Parameter(
        "Segments",
        "Int",
        32,
        ROUND,
        "Segments of the mesh that stands in for the shape in snapping, previews and exports",
    ),
    "render_segments": Parameter(
        "Render Segments", "Int", 128, ROUND, "Segments of the mesh in final renders"
    ),
}
