"""A cylinder about Z."""

from .kind import DISC, Kind

CYLINDER = Kind(
    code=1,
    name="CYLINDER",
    label="Cylinder",
    icon="MESH_CYLINDER",
    section=DISC,
    parameters=("radius", "length", "caps"),
)
