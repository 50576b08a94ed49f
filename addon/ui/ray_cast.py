"""The ray cast operator."""

from math import inf
from typing import Any

import bpy
from bpy.props import FloatProperty, FloatVectorProperty

from .hit_result import publish

# What Blender stores for an infinite float property.
LARGEST_FLOAT = 3.4e38


class ANALYTIC_OT_ray_cast(bpy.types.Operator):
    """Find the first primitive along a ray"""

    bl_idname = "analytic.ray_cast"
    bl_label = "Cast Ray"
    bl_options = {"REGISTER", "UNDO"}  # Adjust Last Operation needs both.

    __annotations__ = {
        "origin": FloatVectorProperty(
            name="Origin",
            description="Where the ray starts",
            subtype="TRANSLATION",
            options={"SKIP_SAVE"},
        ),
        "direction": FloatVectorProperty(
            name="Direction",
            description="Of any length but zero",
            subtype="XYZ",
            default=(0, 0, -1),
        ),
        "max_distance": FloatProperty(
            name="Max Distance", unit="LENGTH", default=inf, soft_min=0, options={"SKIP_SAVE"}
        ),
    }

    def invoke(self, context: Any, _event: Any) -> set[str]:
        if not self.properties.is_property_set("origin"):
            self.origin = context.scene.cursor.location
        return self.execute(context)

    def execute(self, context: Any) -> set[str]:
        from ..blender.queries.scene_rays import ray_cast

        direction = [part if abs(part) < LARGEST_FLOAT else part * inf for part in self.direction]
        try:
            hit = ray_cast(self.origin, direction, max_distance=self.max_distance)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        publish(self, context, hit)
        return {"FINISHED"}
