"""A sphere about the origin."""

from .kind import BALL, Kind

SPHERE = Kind(
    code=5,
    name="SPHERE",
    label="Sphere",
    icon="MESH_UVSPHERE",
    section=BALL,
    parameters=("radius",),
)
