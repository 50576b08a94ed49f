"""Our panel in the dialogs of Blender's own USD and glTF operators."""

from typing import Any

import bpy

from ...blender.exchange import usd_hook

OPTIONS = {
    "WM_OT_usd_export": ("usd_shapes", "usd_colliders"),
    "EXPORT_SCENE_OT_gltf": ("gltf_colliders",),
    "IMPORT_SCENE_OT_gltf": ("gltf_import",),
}
MOST_LINES = 12
WAIT_SECONDS = 0.5


class ANALYTIC_PT_exchange(bpy.types.Panel):
    bl_space_type = "FILE_BROWSER"
    bl_region_type = "TOOL_PROPS"
    bl_parent_id = "FILE_PT_operator"
    bl_label = "Analytic Primitives"

    @classmethod
    def poll(cls, context: Any) -> bool:
        operator = context.space_data.active_operator
        return bool(operator) and operator.bl_idname in OPTIONS

    def draw(self, context: Any) -> None:
        options = context.scene.analytic_exchange
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in OPTIONS[context.space_data.active_operator.bl_idname]:
            row = self.layout.row()
            row.active = name != "usd_colliders" or options.usd_shapes
            row.prop(options, name)
        if options.usd_shapes:
            usd_hook.start_if_wanted()
            if not bpy.app.timers.is_registered(show_notes):
                bpy.app.timers.register(show_notes, first_interval=WAIT_SECONDS)


def show_notes() -> float | None:
    """Waits for Blender's USD export to end, and says which primitives stayed meshes."""
    if usd_hook.notes.empty():
        return WAIT_SECONDS
    while not usd_hook.notes.empty():
        lines = usd_hook.notes.get()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"The console lists {len(lines) - MOST_LINES:,} more"]

    def draw(popup: Any, _context: Any) -> None:
        for line in lines:
            popup.layout.label(text=line, translate=False)

    manager = bpy.context.window_manager
    if lines:
        with bpy.context.temp_override(window=manager.windows[0]):
            manager.popup_menu(draw, title="USD Export", icon="ERROR")
    return None
