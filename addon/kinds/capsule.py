"""The convex hull of two balls."""

from .kind import BALL, Kind

CAPSULE = Kind(
    code=0,
    name="CAPSULE",
    label="Capsule",
    icon="MESH_CAPSULE",
    section=BALL,
    parameters=("radius", "taper", "radius_top", "length"),
)
