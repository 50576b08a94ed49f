"""The draw handlers of the 3D viewport."""

import bpy
import gpu

from ..blender.objects.stored_format import file_has_primitives
from . import highlight

_handles: list[object] = []
_render_target: gpu.types.GPUFrameBuffer | None = None
_has_drawn = False


def _remember_render_target() -> None:
    """Blender's render is the active framebuffer only before the scene is drawn."""
    global _render_target
    _render_target = gpu.state.active_framebuffer_get()


def _draw() -> None:
    global _render_target, _has_drawn
    render_target, _render_target = _render_target, None
    if highlight.texels is not None or file_has_primitives():
        from . import viewport

        _has_drawn = True
        viewport.draw(bpy.context, render_target)


def register() -> None:
    add = bpy.types.SpaceView3D.draw_handler_add
    _handles.append(add(_remember_render_target, (), "WINDOW", "PRE_VIEW"))
    _handles.append(add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    if _has_drawn:
        from . import viewport

        viewport.reset()
