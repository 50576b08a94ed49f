"""A cone about Z, which may be truncated."""

from .kind import DISC, Kind

CONE = Kind(
    code=3,
    name="CONE",
    label="Cone",
    icon="MESH_CONE",
    section=DISC,
    parameters=("radius", "radius_top", "length", "caps"),
)
