"""File > Export and Import > Analytic Primitives (.usd)."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...blender.compat import expose_usd
from ...formats.usd import SUFFIXES

FILTER = StringProperty(default=";".join(f"*{suffix}" for suffix in SUFFIXES), options={"HIDDEN"})
MENU_TEXT = "Analytic Primitives (.usd*)"


class FileOperator:
    report: Callable[[set[str], str], None]

    def invoke(self, context: Any, event: Any) -> set[str]:
        try:
            expose_usd()  # The user hears of its lack before choosing a file.
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return super().invoke(context, event)  # type: ignore[misc]

    def execute(self, context: Any) -> set[str]:
        try:
            notes = self.transfer(context)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        report_notes(self, notes)
        return {"FINISHED"}

    def transfer(self, context: Any) -> list[str]:
        raise NotImplementedError


class ANALYTIC_OT_export_usd(FileOperator, bpy.types.Operator, ExportHelper):
    """Save the primitives as USD's own capsules, cylinders, cones, cubes and spheres"""

    bl_idname = "analytic.export_usd"
    bl_label = "Export Primitives"
    bl_options = {"PRESET"}

    filename_ext = ".usdc"
    __annotations__ = {
        "filter_glob": FILTER,
        "selected_only": BoolProperty(
            name="Selection Only", description="Export only the selected primitives"
        ),
        "animation": BoolProperty(
            name="Animation", description="Export every frame of the scene's range"
        ),
        "colliders": BoolProperty(
            name="Colliders", description="Mark the shapes as colliders for UsdPhysics"
        ),
        "up_axis": EnumProperty(
            name="Up Axis",
            description="The axis that is up in the file",
            items=[("Y", "Y", ""), ("Z", "Z", "")],
            default="Z",
        ),
        "meters_per_unit": FloatProperty(
            name="Meters per Unit",
            description="The file's unit of length. Centimeters are 0.01",
            default=1.0,
            soft_min=0.001,
            precision=3,
        ),
    }

    def check(self, context: Any) -> bool:
        """The dialog keeps whichever of USD's suffixes was typed."""
        return not self.filepath.lower().endswith(SUFFIXES) and ExportHelper.check(self, context)

    def draw(self, _context: Any) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        column = layout.column(heading="Include")
        for name in ("selected_only", "animation", "colliders"):
            column.prop(self, name)
        layout.prop(self, "up_axis", expand=True)
        layout.prop(self, "meters_per_unit")

    def transfer(self, context: Any) -> list[str]:
        from ...blender.exchange.usd import export_usd

        options = self.as_keywords(ignore=("filter_glob", "check_existing"))
        return export_usd(context, **options)


class ANALYTIC_OT_import_usd(FileOperator, bpy.types.Operator, ImportHelper):
    """Load the capsules, cylinders, cones, cubes and spheres of a USD file as exact primitives"""

    bl_idname = "analytic.import_usd"
    bl_label = "Import Primitives"
    bl_options = {"UNDO"}

    __annotations__ = {
        "filter_glob": FILTER,
        "as_set": BoolProperty(
            name="As One Set",
            description="Make one object of all the shapes at this frame. "
            "It is far quicker with thousands of them, but keeps no names, parents or animation",
        ),
    }

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Primitives are imported in Object Mode")
        return context.mode == "OBJECT"

    def transfer(self, context: Any) -> list[str]:
        from ...blender.exchange.usd import import_usd

        return import_usd(context, self.filepath, self.as_set)


def report_notes(operator: Any, notes: list[str]) -> None:
    for note in notes:
        operator.report({"WARNING"}, note)
    if len(notes) > 1:  # The status bar shows only the last.
        operator.report({"WARNING"}, f"{len(notes):,} warnings. The Info editor lists them")


def draw_in_export_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ANALYTIC_OT_export_usd.bl_idname, text=MENU_TEXT)


def draw_in_import_menu(menu: Any, _context: Any) -> None:
    menu.layout.operator(ANALYTIC_OT_import_usd.bl_idname, text=MENU_TEXT)
