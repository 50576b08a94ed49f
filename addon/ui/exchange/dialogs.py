"""Our panel in the dialogs of Blender's own USD and glTF operators."""

from typing import cast

import bpy
from bpy.types import SpaceFileBrowser

from ...blender.exchange import usd_hook
from ...blender.tools.context import Context, current_context
from ...blender.typed import present
from ..bases import Panel

OPTIONS = {
    "WM_OT_usd_export": ("usd_shapes", "usd_colliders"),
    "EXPORT_SCENE_OT_gltf": ("gltf_colliders",),
    "IMPORT_SCENE_OT_gltf": ("gltf_import",),
}
MOST_LINES = 12
WAIT_SECONDS = 0.5


class ANALYTIC_PT_exchange(Panel):
    bl_space_type = "FILE_BROWSER"
    bl_region_type = "TOOL_PROPS"
    bl_parent_id = "FILE_PT_operator"
    bl_label = "Analytic Primitives"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _open_operator(context) in OPTIONS

    def draw(self, context: Context) -> None:
        options = context.scene.analytic_exchange  # type: ignore[attr-defined]
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in OPTIONS[_open_operator(context)]:
            row = self.layout.row()
            row.active = name != "usd_colliders" or options.usd_shapes
            row.prop(options, name)
        if options.usd_shapes:
            usd_hook.start_if_wanted()
            if not bpy.app.timers.is_registered(show_notes):
                bpy.app.timers.register(show_notes, first_interval=WAIT_SECONDS)


def _open_operator(context: Context) -> str:
    """The id of the operator whose file dialog this is, or empty."""
    operator = cast(SpaceFileBrowser, context.space_data).active_operator
    return operator.bl_idname if operator else ""


def stop_waiting() -> None:
    if bpy.app.timers.is_registered(show_notes):
        bpy.app.timers.unregister(show_notes)


def show_notes() -> float | None:
    """Waits for Blender's USD export to end, and says which primitives stayed meshes."""
    if usd_hook.notes.empty():
        return WAIT_SECONDS
    while not usd_hook.notes.empty():
        lines = usd_hook.notes.get()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"The console lists {len(lines) - MOST_LINES:,} more"]

    def draw(popup: bpy.types.UIPopupMenu, _context: bpy.types.Context) -> None:
        for line in lines:
            present(popup.layout).label(text=line, translate=False)

    manager = current_context().window_manager
    if lines:
        with current_context().temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="USD Export", icon="ERROR")
    return None
