"""A cylinder with no ends. Its length is that of its stand-in."""

from .kind import DISC, Kind

INFINITE_CYLINDER = Kind(
    code=2,
    name="INFINITE_CYLINDER",
    label="Infinite Cylinder",
    icon="MESH_CYLINDER",
    section=DISC,
    parameters=("radius", "length"),
    is_bounded=False,
)
