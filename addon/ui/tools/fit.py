"""The Fit operator."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ...blender.objects.stored_format import label_of
from ..parameter_layout import ICONS
from .common import ToolOperator, present
from .draw import DRAWN_KINDS

KIND_ITEMS = [
    ("BEST", "Best", "Whichever kind has the least volume", "SHADERFX", 0),
    *((kind, label_of(kind), "", ICONS[kind], n) for n, kind in enumerate(DRAWN_KINDS, 1)),
]


class ANALYTIC_OT_fit(ToolOperator, bpy.types.Operator):
    """Add the smallest primitives that enclose the selection, as colliders"""

    bl_idname = "analytic.fit"
    bl_label = "Fit Primitive"
    MODES = ("OBJECT", "EDIT_MESH", "POSE")

    __annotations__ = {
        "kind": EnumProperty(name="Kind", items=KIND_ITEMS, options={"SKIP_SAVE"}),
        "each": EnumProperty(
            name="One for Each",
            items=[
                ("OBJECT", "Object", "Each selected object, or its selection in Edit Mode"),
                ("PART", "Loose Part", "Each connected piece, and each element of a set"),
                ("BONE", "Bone", "The vertices that each bone moves, in the rest pose"),
            ],
            options={"SKIP_SAVE"},
        ),
        "taper": BoolProperty(
            name="Taper",
            description="Allow two radii. Most game engines' capsules have only one",
            default=True,
        ),
        "min_weight": FloatProperty(
            name="Min Weight",
            description="Besides its heaviest bone, a vertex counts for any with this share of it",
            default=0.3,
            soft_min=0,
            soft_max=1,
            subtype="FACTOR",
        ),
        "margin": FloatProperty(
            name="Margin", description="Room to leave around the source", unit="LENGTH", soft_min=0
        ),
        "parent": BoolProperty(
            name="Parent", description="Make each shape follow its object or bone", default=True
        ),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Select something to fit, in Object Mode, Edit Mode or Pose Mode")
        return context.mode in cls.MODES and (
            context.mode != "OBJECT" or bool(context.selected_objects)
        )

    def run(self, context: Any) -> None:
        from ...blender.tools import fits

        is_set = self.properties.is_property_set
        if not is_set("each") and any(obj.type == "ARMATURE" for obj in context.selected_objects):
            self.each = "OBJECT" if context.mode == "EDIT_MESH" else "BONE"
        if self.each == "BONE":
            if not is_set("kind"):
                self.kind = "CAPSULE"
            parts = fits.parts_of_bones(context, self.min_weight)
        else:
            parts = fits.parts_of_objects(context, self.each)
        added = fits.add_fits(parts, self.kind, self.taper, self.margin, self.parent)
        present(context, added)
        self.report({"INFO"}, f"Fitted {len(added):,} primitive{'s' * (len(added) != 1)}")

    def draw(self, _context: Any) -> None:
        self.layout.use_property_split = True
        hidden = {"min_weight": self.each != "BONE", "taper": self.kind not in ("BEST", "CAPSULE")}
        for name in ("kind", "each", "taper", "min_weight", "margin", "parent"):
            if not hidden.get(name):
                self.layout.prop(self, name)


class ANALYTIC_MT_fit(bpy.types.Menu):
    bl_label = "Fit Primitive"

    def draw(self, context: Any) -> None:
        fit = ANALYTIC_OT_fit.bl_idname
        self.layout.operator_enum(fit, "kind")
        self.layout.separator()
        if context.mode != "POSE":
            self.layout.operator(
                fit, text="Each Loose Part", icon="STICKY_UVS_DISABLE"
            ).each = "PART"
        if context.mode != "EDIT_MESH":
            self.layout.operator(fit, text="Capsule per Bone", icon="BONE_DATA").each = "BONE"
