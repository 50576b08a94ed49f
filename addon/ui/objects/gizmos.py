"""The handles of the active primitive."""

from bpy.types import SpaceView3D
from mathutils import Matrix, Vector

from ...blender.objects.stored_format import our_modifier
from ...blender.tools.context import Context
from ...blender.typed import present
from ..bases import GizmoGroup
from .drag import HANDLE_NAMES, ANALYTIC_OT_drag

# As a share of the preferences' gizmo size.
STEM_LENGTH = 0.3


class ANALYTIC_GGT_handles(GizmoGroup):
    bl_label = "Analytic Primitive Handles"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj, space = context.object, context.space_data
        return bool(
            obj
            and context.mode == "OBJECT"
            and isinstance(space, SpaceView3D)
            and space.show_gizmo_context
            and our_modifier(obj)
            and obj.is_editable
            and obj.select_get()
            and obj.visible_get(viewport=space)
        )

    def setup(self, context: Context) -> None:
        theme = context.preferences.themes[0].user_interface
        for name in HANDLE_NAMES:
            gizmo = self.gizmos.new("GIZMO_GT_arrow_3d")
            gizmo.draw_style, gizmo.length = "BOX", STEM_LENGTH  # type: ignore[attr-defined]
            gizmo.color, gizmo.color_highlight = theme.gizmo_primary, theme.gizmo_hi
            gizmo.alpha, gizmo.alpha_highlight = 0.9, 1.0
            gizmo.target_set_operator(ANALYTIC_OT_drag.bl_idname).handle = name

    def draw_prepare(self, context: Context) -> None:
        from .handles import handles_of

        depsgraph = present(context.view_layer.depsgraph)
        handles = handles_of(present(context.object).evaluated_get(depsgraph))
        for name, gizmo in zip(HANDLE_NAMES, self.gizmos, strict=True):
            gizmo.hide = name not in handles
            if handle := handles.get(name):
                turn = Vector(handle.axis.step.tolist()).to_track_quat("Z", "Y")
                gizmo.matrix_basis = Matrix.LocRotScale(handle.axis.position.tolist(), turn, None)
