"""The ray cast operator."""

from collections.abc import Sequence
from math import inf
from typing import TYPE_CHECKING, Annotated

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty
from bpy.types import Event

from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Outcome
from .hit_result import publish

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# What Blender stores for an infinite float property.
LARGEST_FLOAT = 3.4e38


class ANALYTIC_OT_ray_cast(BaseOperator):
    """Find the first primitive along a ray"""

    bl_idname = "analytic.ray_cast"
    bl_label = "Cast Ray"
    bl_options = {"REGISTER", "UNDO"}  # Adjust Last Operation needs both.
    MODES = ()

    origin: Annotated[
        "ArrayLike",
        FloatVectorProperty(
            name="Origin",
            description="Where the ray starts",
            subtype="TRANSLATION",
            options={"SKIP_SAVE"},
        ),
    ]
    direction: Annotated[
        Sequence[float],
        FloatVectorProperty(
            name="Direction",
            description="Of any length but zero",
            subtype="XYZ",
            default=(0, 0, -1),
        ),
    ]
    max_distance: Annotated[
        float,
        FloatProperty(
            name="Max Distance", unit="LENGTH", default=inf, soft_min=0, options={"SKIP_SAVE"}
        ),
    ]
    meshes: Annotated[
        bool, BoolProperty(name="Meshes", description="Also hit ordinary meshes, points and hair")
    ]

    def invoke(self, context: Context, _event: Event) -> Outcome:
        if not self.properties.is_property_set("origin"):
            self.origin = context.scene.cursor.location[:]
        return self.execute(context)

    def run(self, context: Context) -> None:
        from ...blender.queries.scene_rays import ray_cast

        direction = [part if abs(part) < LARGEST_FLOAT else part * inf for part in self.direction]
        hit = ray_cast(self.origin, direction, max_distance=self.max_distance, meshes=self.meshes)
        publish(self, context, hit)
