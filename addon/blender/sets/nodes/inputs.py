"""The inputs of the sets' node groups."""

from ....kinds.capsule import CAPSULE
from ....kinds.sphere import SPHERE
from ...objects.parameters import PARAMETERS, Parameter, ParameterValue
from .. import layout


def _input(label: str, socket: str, default: ParameterValue | None, description: str) -> Parameter:
    return Parameter(label, socket, default, (), description)


_SELECTION = _input("Selection", "Bool", True, "Which of them get a primitive")
_LOOKS = {
    "radius_attribute": _input(
        "Radius Attribute", "String", "", "An attribute that gives the radius, or a box's half size"
    ),
    "scale": _input("Scale", "Factor", 1.0, "Multiplies the sizes, but not the length of an edge"),
    "color": _input("Color", "Color", layout.DEFAULT_COLOR, "The color of each primitive"),
    "color_attribute": _input(
        "Color Attribute", "String", "", "An attribute that gives the color instead"
    ),
}

INPUTS = {
    layout.SET_GROUP: {
        "display": _input(
            "Display",
            "Menu",
            layout.DISPLAY_LABELS[0],
            "What the viewport shows. Instances have real materials, but are far slower",
        ),
        "segments": PARAMETERS["segments"]._replace(
            default=16, description="Segments of the instances in the viewport and in exports"
        ),
        "render_segments": PARAMETERS["render_segments"]._replace(default=32),
        "material": _input("Material", "Material", None, "Used instead of the first material slot"),
    },
    layout.POINTS_GROUP: {
        "selection": _SELECTION,
        "kind": PARAMETERS["kind"]._replace(default=SPHERE.label),
        "radius": PARAMETERS["radius"]._replace(default=0.05),
        "taper": PARAMETERS["taper"],
        "radius_top": PARAMETERS["radius_top"],
        "length": PARAMETERS["length"]._replace(default=0.1),
        "size": PARAMETERS["size"]._replace(default=(0.1, 0.1, 0.1)),
        "caps": PARAMETERS["caps"],
        "rotation": _input("Rotation", "Rotation", (0, 0, 0), "Turns each primitive"),
        **_LOOKS,
    },
    layout.EDGES_GROUP: {
        "selection": _SELECTION,
        "kind": PARAMETERS["kind"]._replace(default=CAPSULE.label),
        "radius": PARAMETERS["radius"]._replace(default=0.05, description="The radius"),
        "taper": _input("Taper", "Bool", False, "Give each end the radius at its own vertex"),
        "caps": PARAMETERS["caps"],
        **_LOOKS,
    },
}
