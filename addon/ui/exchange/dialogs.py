"""Our panel in the dialogs of Blender's own USD and glTF operators."""

from typing import cast

import bpy
from bpy.types import SpaceFileBrowser

from ...blender.app_handlers import cancel_timers
from ...blender.exchange import usd_hook
from ...blender.notices import show_popup
from ...blender.objects.stored_format import file_has_sets
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import Panel
from ..panels import draw_warning

OPTIONS = {
    "WM_OT_usd_export": ("usd_shapes", "usd_colliders"),
    "EXPORT_SCENE_OT_gltf": ("gltf_colliders",),
    "IMPORT_SCENE_OT_gltf": ("gltf_import",),
}
# These get a set's faces, which a large set has not.
MESH_EXPORTERS = {
    "EXPORT_SCENE_OT_fbx",
    *(f"WM_OT_{name}_export" for name in ("usd", "alembic", "obj", "stl", "ply")),
}
WAIT_SECONDS = 0.5


class ANALYTIC_PT_exchange(Panel):
    bl_space_type = "FILE_BROWSER"
    bl_region_type = "TOOL_PROPS"
    bl_parent_id = "FILE_PT_operator"
    bl_label = "Analytic Primitives"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return _open_operator(context) in OPTIONS or bool(_sets_without_faces(context))

    def draw(self, context: Context) -> None:
        options = context.scene.analytic_exchange  # type: ignore[attr-defined]
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        if names := _sets_without_faces(context):
            cure = "Raise that, use Object > Convert > Mesh from Set, or export shapes to USD"
            draw_warning(
                self.layout, context, f"No faces, over Mesh Limit: {', '.join(names)}. {cure}"
            )
        for name in OPTIONS.get(_open_operator(context), ()):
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


def _sets_without_faces(context: Context) -> list[str]:
    operator, options = _open_operator(context), context.scene.analytic_exchange  # type: ignore[attr-defined]
    if operator not in MESH_EXPORTERS or not file_has_sets():
        return []
    if operator == "WM_OT_usd_export" and options.usd_shapes:
        return []
    from ...blender.cache.tracking import scene_cache_of
    from ...blender.identity import find_object
    from ...blender.sets.layout import MESHED

    sets = scene_cache_of(present(context.view_layer.depsgraph)).sets.by_key.values()
    objects = {find_object(item.source[0]) for item in sets if item.state != MESHED}
    return sorted(obj.name for obj in objects if obj)


def stop_waiting() -> None:
    cancel_timers(show_notes)


def show_notes() -> float | None:
    """Waits for Blender's USD export to end, and says which primitives stayed meshes."""
    if usd_hook.notes.empty():
        return WAIT_SECONDS
    while not usd_hook.notes.empty():
        lines = usd_hook.notes.get()
    if lines:
        show_popup("USD Export", lines)
    return None
