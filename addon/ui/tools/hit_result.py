"""`window_manager.analytic_hit`: what the last operator hit."""

from math import inf
from typing import TYPE_CHECKING, Annotated

from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, IntProperty, StringProperty

from ...blender.tools.context import Context
from ..bases import Operator, PropertyGroup
from ..wording import format_length, name_of

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ...queries.results import Hit


class AnalyticHit(PropertyGroup):
    hit: Annotated[bool, BoolProperty(name="Hit", description="The ray met a primitive")]
    object_name: Annotated[str, StringProperty(name="Object")]
    instancer_name: Annotated[
        str,
        StringProperty(
            name="Instancer", description="What places the object, if it is an instance"
        ),
    ]
    element: Annotated[
        int, IntProperty(name="Element", description="The row in a set, or -1", default=-1)
    ]
    part: Annotated[str, StringProperty(name="Part", description="Of the shape, such as SIDE")]
    distance: Annotated[
        float, FloatProperty(name="Distance", unit="LENGTH", default=inf, precision=4)
    ]
    position: Annotated[
        "ArrayLike", FloatVectorProperty(name="Position", subtype="TRANSLATION", precision=4)
    ]
    normal: Annotated["ArrayLike", FloatVectorProperty(name="Normal", subtype="XYZ", precision=4)]
    backface: Annotated[
        bool, BoolProperty(name="Backface", description="The ray met the surface from within")
    ]


def last_hit(context: Context) -> AnalyticHit:
    return context.window_manager.analytic_hit  # type: ignore[attr-defined, no-any-return]


def publish(operator: Operator, context: Context, hit: "Hit | None") -> None:
    """Stores a result, and reports it in the status bar."""
    result = last_hit(context)
    for name in AnalyticHit.__annotations__:
        result.property_unset(name)
    if hit is None:
        operator.report({"INFO"}, "No primitive hit")
        return
    result.hit, result.object_name, result.backface = True, hit.object.name, hit.backface
    result.distance, result.position, result.normal = hit.distance, hit.position, hit.normal
    result.part = hit.part
    if hit.element is not None:
        result.element = hit.element
    if hit.instancer:
        result.instancer_name = hit.instancer.name
    operator.report({"INFO"}, f"Hit {name_of(hit)} at {format_length(context, hit.distance)}")
