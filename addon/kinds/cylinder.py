"""A cylinder about Z: a cone with equal radii. Sharing its kernels, it shares its SIMD queue."""

from .cone import closest_on_affine_cone, closest_on_cone, cone_normal, cone_span
from .kind import DISC, Kind

CYLINDER = Kind(
    code=1,
    name="CYLINDER",
    label="Cylinder",
    icon="MESH_CYLINDER",
    section=DISC,
    parameters=("radius", "length", "caps"),
    span=cone_span,
    normal=cone_normal,
    closest=closest_on_cone,
    closest_affine=closest_on_affine_cone,
)
