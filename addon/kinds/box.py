"""A box about the origin, along the axes."""

from .kind import RECTANGLE, Kind

BOX = Kind(
    code=4,
    name="BOX",
    label="Box",
    icon="MESH_CUBE",
    section=RECTANGLE,
    parameters=("size",),
)
