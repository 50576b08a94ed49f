"""File > Export and Import > Analytic Primitives (.usd)."""

from typing import Annotated

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Event
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...blender.compat import expose_usd
from ...blender.tools.context import Context
from ...formats.usd import SUFFIXES
from ..base_operator import BaseOperator
from ..bases import Menu, Operator

FILTER = StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
MENU_TEXT = "Analytic Primitives (.usd*)"


class NeedsUsd(BaseOperator):
    """It comes before the helper whose `invoke` opens the file dialog."""

    def invoke(self, context: bpy.types.Context, event: Event) -> set[str]:
        # The user hears of USD's lack before choosing a file.
        if self.attempt(expose_usd) == {"CANCELLED"}:
            return {"CANCELLED"}
        return super().invoke(context, event)  # type: ignore[misc, no-any-return]


class ANALYTIC_OT_export_usd(NeedsUsd, ExportHelper):
    """Save the primitives as USD's own capsules, cylinders, cones, cubes and spheres"""

    bl_idname = "analytic.export_usd"
    bl_label = "Export Primitives"
    bl_options = {"PRESET"}
    MODES = ()

    filename_ext = ".usdc"
    filepath: str
    filter_glob: Annotated[str, FILTER]
    selected_only: Annotated[
        bool, BoolProperty(name="Selection Only", description="Export only the selected primitives")
    ]
    animation: Annotated[
        bool, BoolProperty(name="Animation", description="Export every frame of the scene's range")
    ]
    colliders: Annotated[
        bool,
        BoolProperty(name="Colliders", description="Mark the shapes as colliders for UsdPhysics"),
    ]
    up_axis: Annotated[
        str,
        EnumProperty(
            name="Up Axis",
            description="The axis that is up in the file",
            items=[("Y", "Y", ""), ("Z", "Z", "")],
            default="Z",
        ),
    ]
    meters_per_unit: Annotated[
        float,
        FloatProperty(
            name="Meters per Unit",
            description="The file's unit of length. Centimeters are 0.01",
            default=1.0,
            soft_min=0.001,
            precision=3,
        ),
    ]

    def check(self, context: bpy.types.Context) -> bool:
        """The dialog keeps whichever of USD's suffixes was typed."""
        return not self.filepath.lower().endswith(SUFFIXES) and ExportHelper.check(self, context)

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        column = layout.column(heading="Include")
        for name in ("selected_only", "animation", "colliders"):
            column.prop(self, name)
        layout.prop(self, "up_axis", expand=True)
        layout.prop(self, "meters_per_unit")

    def run(self, context: Context) -> None:
        from ...blender.exchange.usd.transfer import export_usd

        options = self.as_bpy.as_keywords(ignore=("filter_glob", "check_existing"))
        report_notes(self, export_usd(context, **options))


class ANALYTIC_OT_import_usd(NeedsUsd, ImportHelper):
    """Load the capsules, cylinders, cones, cubes and spheres of a USD file as exact primitives"""

    bl_idname = "analytic.import_usd"
    bl_label = "Import Primitives"
    bl_options = {"UNDO"}
    POLL_MESSAGE = "Primitives are imported in Object Mode"

    filepath: str
    filter_glob: Annotated[str, FILTER]
    as_set: Annotated[
        bool,
        BoolProperty(
            name="As One Set",
            description="Make one object of all the shapes at this frame. "
            "It is far quicker with thousands of them, but keeps no names, parents or animation",
        ),
    ]

    def run(self, context: Context) -> None:
        from ...blender.exchange.usd.transfer import import_usd

        report_notes(self, import_usd(context, self.filepath, self.as_set))


def report_notes(operator: Operator, notes: list[str]) -> None:
    for note in notes:
        operator.report({"WARNING"}, note)
    if len(notes) > 1:  # The status bar shows only the last.
        operator.report({"WARNING"}, f"{len(notes):,} warnings. The Info editor lists them")


def draw_in_export_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_export_usd.bl_idname, text=MENU_TEXT)


def draw_in_import_menu(menu: Menu, _context: Context) -> None:
    menu.layout.operator(ANALYTIC_OT_import_usd.bl_idname, text=MENU_TEXT)
