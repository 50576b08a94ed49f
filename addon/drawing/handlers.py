"""The draw handlers of the 3D viewport."""

from typing import Any

import bpy
import gpu

from ..blender.objects.stored_format import file_has_primitives

_handles: list[Any] = []
_render_target: Any = None
_has_drawn = False
# A tool is showing shapes of its own, so there is something to draw in any file.
has_highlight = False


def _remember_render_target() -> None:
    """Blender's render is the active framebuffer only before the scene is drawn."""
    global _render_target
    _render_target = gpu.state.active_framebuffer_get()


def _draw() -> None:
    global _render_target, _has_drawn
    render_target, _render_target = _render_target, None
    if has_highlight or file_has_primitives():
        from . import viewport

        _has_drawn = True
        viewport.draw(bpy.context, render_target)


def register() -> None:
    for handler, stage in ((_remember_render_target, "PRE_VIEW"), (_draw, "POST_VIEW")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(handler, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    if _has_drawn:
        from . import viewport

        viewport.release()
