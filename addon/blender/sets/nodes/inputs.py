"""The inputs of the sets' node groups."""

from ....kinds.capsule import CAPSULE
from ....kinds.sphere import SPHERE
from ...objects.parameters import PARAMETERS, Parameter, ParameterValue
from .. import layout

MESH_LIMIT = 25_000


def _input(label: str, socket: str, default: ParameterValue | None, description: str) -> Parameter:
    return Parameter(label, socket, default, (), description)


_AS_INSTANCES = _input(
    "As Instances",
    "Bool",
    True,
    "Return instances, which Transform Geometry turns and scales. Otherwise, vertices",
)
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
            "What Blender is given to draw. Instances have all their segments, but are far slower",
        ),
        "segments": PARAMETERS["segments"]._replace(
            default=16, description="Segments of the meshes in the viewport and in exports"
        ),
        "render_segments": PARAMETERS["render_segments"]._replace(default=32),
        "material": _input("Material", "Material", None, "Used instead of the first material slot"),
        "mesh_limit": _input(
            "Mesh Limit",
            "Count",
            MESH_LIMIT,
            "A set of up to this many elements has real faces, for Convert and exporters."
            " The nearer it is to the limit, the coarser they are",
        ),
        "demand": _input("Demand", "HiddenInt", layout.NO_DEMAND, "What a viewport needs for now"),
        "palette": _input("Palette", "HiddenObject", None, "Materials for the elements' colors"),
        "render_form": _input(
            "Render Form", "HiddenInt", layout.AS_INSTANCES, "What a render or an export gets"
        ),
        "use_curves": _input("Use Curves", "HiddenBool", False, "Give Cycles curves and points"),
        "curve_material": _input("Curve Material", "HiddenMaterial", None, "Their material"),
        "eye": _input("Eye", "HiddenVector", (0, 0, 0), "An element around this keeps its faces"),
    },
    layout.CONVERT_GROUP: {
        "to": _input("To", "Menu", layout.FORM_LABELS[0], "The form that the elements take"),
    },
    layout.RAMP_GROUP: {
        "attribute": _input("Attribute", "String", "", "The attribute that picks the color"),
        "minimum": _input("Minimum", "Number", 0.0, "The value at the left end of the ramp"),
        "maximum": _input("Maximum", "Number", 1.0, "The value at the right end of the ramp"),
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
        "as_instances": _AS_INSTANCES,
    },
    layout.EDGES_GROUP: {
        "selection": _SELECTION,
        "kind": PARAMETERS["kind"]._replace(default=CAPSULE.label),
        "radius": PARAMETERS["radius"]._replace(default=0.05, description="The radius"),
        "taper": _input("Taper", "Bool", False, "Give each end the radius at its own vertex"),
        "caps": PARAMETERS["caps"],
        **_LOOKS,
        "as_instances": _AS_INSTANCES,
    },
}
