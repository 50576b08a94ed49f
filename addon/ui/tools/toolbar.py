"""The tools in the 3D viewport's toolbar."""

from collections.abc import Mapping
from pathlib import Path

from bpy.types import UILayout, WorkSpaceTool

from ...blender.tools.context import Context
from ..interface import Tool
from ..properties import BOUNDED_KINDS

ICONS = Path(__file__).with_name("icons")
HOVER = ("analytic.hover", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None)
PRESS = {"type": "LEFTMOUSE", "value": "PRESS"}
AT_ONCE = ("wait_for_input", False)

# An event, and the properties that it starts the operator with.
Binding = tuple[Mapping[str, object], list[tuple[str, object]]]

# The operator of each tool, by the tool's id.
OPERATORS: dict[str, str] = {}


def _tool(
    name: str, label: str, description: str, operator: str, keys: list[Binding], settings: str = ""
) -> type[Tool]:
    """`settings` names the operator's properties that the tool's header shows."""

    def draw_settings(_context: Context, layout: UILayout, tool: WorkSpaceTool) -> None:
        for setting in settings.split():
            layout.prop(tool.operator_properties(operator), setting)

    keymap = [(operator, event, {"properties": properties}) for event, properties in keys]
    members = {
        "bl_space_type": "VIEW_3D",
        "bl_context_mode": "OBJECT",
        "bl_idname": f"analytic.{name}",
        "bl_label": label,
        "bl_description": description,
        "bl_icon": str(ICONS / name),
        "bl_cursor": "DEFAULT" if name == "pick" else "CROSSHAIR",
        "bl_keymap": (*keymap, HOVER),
        "draw_settings": draw_settings,
    }
    OPERATORS[f"analytic.{name}"] = operator
    return type(f"Analytic{name.title()}Tool", (Tool,), members)


def _keys(*properties: tuple[str, object], value: str = "PRESS") -> list[Binding]:
    """Ctrl snaps from the start."""
    return [({**PRESS, "value": value, "ctrl": ctrl}, [AT_ONCE, *properties]) for ctrl in (0, 1)]


GROUPS = (
    [
        _tool(
            "pick",
            "Pick",
            "Select by the exact surface. Click again for what is behind",
            "analytic.pick",
            [(PRESS, []), ({**PRESS, "shift": True}, [("extend", True)])],
        )
    ],
    [
        _tool(
            kind.name.lower(),
            f"Draw {kind.label}",
            f"Drag on any surface to make an exact {kind.label.lower()} there",
            "analytic.draw",
            _keys(("kind", kind.name)),
            "method align colliders" if kind.has_ends else "align colliders",
        )
        for kind in BOUNDED_KINDS
    ],
    [
        _tool(
            "slide",
            "Slide on Surfaces",
            "Drag to slide the selection over surfaces",
            "analytic.slide",
            _keys(value="CLICK_DRAG"),
            "align offset colliders",
        ),
        _tool(
            "cursor",
            "Cursor to Surface",
            "Put the 3D cursor on an exact surface, or on a primitive's axis, end or tip",
            "analytic.cursor",
            _keys(),
            "snap align colliders",
        ),
    ],
    [
        _tool(
            "measure",
            "Measure Thickness",
            "Click a body for its thickness, or drag for every body between two points",
            "analytic.measure",
            _keys(),
        )
    ],
)
