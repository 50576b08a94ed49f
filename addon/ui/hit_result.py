"""`window_manager.analytic_hit`: what the last operator hit."""

from math import inf
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from .wording import format_length, name_of

if TYPE_CHECKING:
    from ..queries.results import Hit


class AnalyticHit(bpy.types.PropertyGroup):
    __annotations__ = {
        "hit": BoolProperty(name="Hit", description="The ray met a primitive"),
        "object_name": StringProperty(name="Object"),
        "instancer_name": StringProperty(
            name="Instancer", description="What places the object, if it is an instance"
        ),
        "element": IntProperty(name="Element", description="The row in a set, or -1", default=-1),
        "distance": FloatProperty(name="Distance", unit="LENGTH", default=inf, precision=4),
        "position": FloatVectorProperty(name="Position", subtype="TRANSLATION", precision=4),
        "normal": FloatVectorProperty(name="Normal", subtype="XYZ", precision=4),
        "backface": BoolProperty(
            name="Backface", description="The ray met the surface from within"
        ),
    }


def publish(operator: Any, context: Any, hit: "Hit | None") -> None:
    """Stores a result, and reports it in the status bar."""
    result = context.window_manager.analytic_hit
    for name in AnalyticHit.__annotations__:
        result.property_unset(name)
    if hit is None:
        operator.report({"INFO"}, "No primitive hit")
        return
    result.hit, result.object_name, result.backface = True, hit.object.name, hit.backface
    result.distance, result.position, result.normal = hit.distance, hit.position, hit.normal
    if hit.element is not None:
        result.element = hit.element
    if hit.instancer:
        result.instancer_name = hit.instancer.name
    operator.report({"INFO"}, f"Hit {name_of(hit)} at {format_length(context, hit.distance)}")
