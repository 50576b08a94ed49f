"""The menu and the toolbar's tools for elements."""

from ...blender.tools.context import Context
from ..bases import Menu
from ..interface import Tool
from .select import chosen_sets


class ANALYTIC_MT_select_elements(Menu):
    bl_label = "Elements"

    def draw(self, _context: Context) -> None:
        self.layout.operator_context = "INVOKE_REGION_WIN"
        self.layout.operator_enum("analytic.select_all_elements", "action")
        self.layout.separator()
        self.layout.operator("analytic.box_select_elements")
        self.layout.operator("analytic.lasso_select_elements")


class ANALYTIC_MT_elements(Menu):
    bl_label = "Elements"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        layout.operator("analytic.color_by_attribute", text="Color by Attribute...")
        layout.operator("analytic.color_elements", text="Color Elements...")
        layout.separator()
        layout.operator("analytic.hide_elements")
        layout.operator("analytic.hide_elements", text="Hide Unselected Elements").unselected = True
        layout.operator("analytic.reveal_elements")
        layout.separator()
        layout.operator("analytic.separate_set")
        layout.operator("analytic.delete_elements")


def draw_in_select_menu(menu: Menu, context: Context) -> None:
    if chosen_sets(context):
        menu.layout.menu(ANALYTIC_MT_select_elements.__name__)


def draw_in_object_menu(menu: Menu, context: Context) -> None:
    if chosen_sets(context):
        menu.layout.menu(ANALYTIC_MT_elements.__name__)


def _tool(shape: str) -> type[Tool]:
    click, drag = ({"type": "LEFTMOUSE", "value": value} for value in ("CLICK", "CLICK_DRAG"))
    at_once = {"properties": [("wait_for_input", False)]}

    def select_all(action: str, **keys: str | bool) -> tuple[object, ...]:
        return (
            "analytic.select_all_elements",
            {"value": "PRESS", **keys},
            {"properties": [("action", action)]},
        )

    members = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"analytic.{shape}_elements",
        "bl_label": f"{shape.title()} Select Elements",
        "bl_description": f"Click an element of a set, or drag a {shape} around some",
        "bl_icon": f"ops.generic.select_{shape}",
        "bl_keymap": (
            ("analytic.select_element", click, None),
            (
                "analytic.select_element",
                click | {"shift": True},
                {"properties": [("toggle", True)]},
            ),
            *(
                (f"analytic.{shape}_select_elements", drag | keys, at_once)
                for keys in ({}, {"shift": True}, {"ctrl": True})
            ),
            select_all("SELECT", type="A"),
            select_all("DESELECT", type="A", alt=True),
            select_all("INVERT", type="I", ctrl=True),
        ),
    }
    return type(f"Analytic{shape.title()}ElementsTool", (Tool,), members)


TOOLS = [_tool("box"), _tool("lasso")]
