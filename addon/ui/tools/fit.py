"""The Fit operator."""

from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...blender.tools.context import Context
from ...kinds.capsule import CAPSULE
from ...kinds.table import kind_named
from ..base_operator import BaseOperator
from ..bases import Menu
from ..properties import BOUNDED_KINDS, kind_items
from ..selection import show_added

KIND_ITEMS = [
    ("BEST", "Best", "Whichever kind has the least volume", "SHADERFX", 0),
    *kind_items(BOUNDED_KINDS, 1),
]


class ANALYTIC_OT_fit(BaseOperator):
    """Add the smallest primitives that enclose the selection, as colliders"""

    bl_idname = "analytic.fit"
    bl_label = "Fit Primitive"
    MODES = ("OBJECT", "EDIT_MESH", "POSE")
    POLL_MESSAGE = "Select something to fit, in Object Mode, Edit Mode or Pose Mode"

    kind: Annotated[str, EnumProperty(name="Kind", items=KIND_ITEMS, options={"SKIP_SAVE"})]
    each: Annotated[
        str,
        EnumProperty(
            name="One for Each",
            items=[
                ("OBJECT", "Object", "Each selected object, or its selection in Edit Mode"),
                ("PART", "Loose Part", "Each connected piece, and each element of a set"),
                ("BONE", "Bone", "The vertices that each bone moves, in the rest pose"),
            ],
            options={"SKIP_SAVE"},
        ),
    ]
    taper: Annotated[
        bool,
        BoolProperty(
            name="Taper",
            description="Allow two radii. Most game engines' capsules have only one",
            default=True,
        ),
    ]
    min_weight: Annotated[
        float,
        FloatProperty(
            name="Min Weight",
            description="Besides its heaviest bone, a vertex counts for any with this share of it",
            default=0.3,
            soft_min=0,
            soft_max=1,
            subtype="FACTOR",
        ),
    ]
    margin: Annotated[
        float,
        FloatProperty(
            name="Margin", description="Room to leave around the source", unit="LENGTH", soft_min=0
        ),
    ]
    parent: Annotated[
        bool,
        BoolProperty(
            name="Parent", description="Make each shape follow its object or bone", default=True
        ),
    ]

    @classmethod
    def is_available(cls, context: Context) -> bool:
        return context.mode != "OBJECT" or bool(context.selected_objects)

    def run(self, context: Context) -> None:
        from ...blender.tools import fits

        is_set = self.properties.is_property_set
        if not is_set("each") and any(obj.type == "ARMATURE" for obj in context.selected_objects):
            self.each = "OBJECT" if context.mode == "EDIT_MESH" else "BONE"
        if self.each == "BONE":
            if not is_set("kind"):
                self.kind = CAPSULE.name
            targets = fits.targets_of_bones(context, self.min_weight)
        else:
            targets = fits.targets_of_objects(context, self.each)
        added = fits.add_fits(targets, self.kind, self.taper, self.margin, self.parent)
        show_added(context, added)
        self.report({"INFO"}, f"Fitted {len(added):,} primitive{'s' * (len(added) != 1)}")

    def draw(self, _context: Context) -> None:
        self.layout.use_property_split = True
        has_taper = self.kind == "BEST" or kind_named(self.kind).has_taper_switch
        hidden = {"min_weight": self.each != "BONE", "taper": not has_taper}
        for name in ("kind", "each", "taper", "min_weight", "margin", "parent"):
            if not hidden.get(name):
                self.layout.prop(self, name)


class ANALYTIC_MT_fit(Menu):
    bl_label = "Fit Primitive"

    def draw(self, context: Context) -> None:
        fit = ANALYTIC_OT_fit.bl_idname
        self.layout.operator_enum(fit, "kind")
        self.layout.separator()
        if context.mode != "POSE":
            self.layout.operator(
                fit, text="Each Loose Part", icon="STICKY_UVS_DISABLE"
            ).each = "PART"
        if context.mode != "EDIT_MESH":
            self.layout.operator(fit, text="Capsule per Bone", icon="BONE_DATA").each = "BONE"
