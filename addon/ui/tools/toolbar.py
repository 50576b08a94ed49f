"""The tools in the 3D viewport's toolbar."""

from pathlib import Path
from typing import Any

import bpy

from ...blender.objects.stored_format import label_of
from .draw import DRAWN_KINDS, JOINING_KINDS

ICONS = Path(__file__).with_name("icons")
HOVER = ("analytic.hover", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None)
PRESS = {"type": "LEFTMOUSE", "value": "PRESS"}
AT_ONCE = ("wait_for_input", False)


def _tool(
    name: str, label: str, description: str, operator: str, keys: list[Any], settings: str = ""
) -> Any:
    """`keys` has an event and the operator's properties for each way to start it."""

    def draw_settings(_context: Any, layout: Any, tool: Any) -> None:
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
        "OPERATOR": operator,
    }
    return type(f"Analytic{name.title()}Tool", (bpy.types.WorkSpaceTool,), members)


def _keys(*properties: Any, value: str = "PRESS") -> list[Any]:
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
            kind.lower(),
            f"Draw {label_of(kind)}",
            f"Drag on any surface to make an exact {kind.lower()} there",
            "analytic.draw",
            _keys(("kind", kind)),
            "method align colliders" if kind in JOINING_KINDS else "align colliders",
        )
        for kind in DRAWN_KINDS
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
TOOLS = [tool for group in GROUPS for tool in group]


def register() -> None:
    for first, *others in GROUPS:
        bpy.utils.register_tool(first, separator=first is TOOLS[0], group=bool(others))
        for other in reversed(others):
            bpy.utils.register_tool(other, after={first.bl_idname})


def unregister() -> None:
    for tool in reversed(TOOLS):
        bpy.utils.unregister_tool(tool)
        # Blender leaves the merged copy of a tool's keymap. The user's changes are kept elsewhere.
        merged = bpy.context.window_manager.keyconfigs.user.keymaps
        if keymap := merged.get(f"3D View Tool: Object, {tool.bl_label}"):
            merged.remove(keymap)
