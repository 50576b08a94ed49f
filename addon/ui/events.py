"""Reads the mouse and the keyboard."""

from math import dist

from bpy.types import Area, Event, Region

from ..blender.tools.context import Context

Pixel = tuple[float, float]
# Event types that start with these move the view, or only mark time.
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER", "INBETWEEN")


def region_under(context: Context, event: Event) -> tuple[Area, Region] | None:
    """The 3D viewport and its main region under the mouse. Quad view has four."""
    for area in context.screen.areas:
        for region in area.regions if area.type == "VIEW_3D" else ():
            x, y = event.mouse_x - region.x, event.mouse_y - region.y
            if region.type == "WINDOW" and 0 <= x < region.width and 0 <= y < region.height:
                return area, region
    return None


def pixel_in(region: Region, event: Event) -> Pixel:
    """The centre of the pixel under the mouse."""
    return event.mouse_x - region.x + 0.5, event.mouse_y - region.y + 0.5


def is_snapping(context: Context, event: Event) -> bool:
    return event.ctrl != context.tool_settings.use_snap


def is_drag(context: Context, start: Pixel, pixel: Pixel) -> bool:
    preferences = context.preferences
    threshold = preferences.inputs.drag_threshold_mouse * preferences.system.ui_scale
    return dist(start, pixel) > threshold


def is_enter(event: Event) -> bool:
    return event.type in ("RET", "NUMPAD_ENTER") and event.value == "PRESS"


def is_release(event: Event) -> bool:
    return event.type == "LEFTMOUSE" and event.value == "RELEASE"
