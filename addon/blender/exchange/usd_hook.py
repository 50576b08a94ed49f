"""Lets Blender's own USD export write shapes.

The hook is registered only once a scene asks for it. With any hook, Blender imports `pxr` at each
export and import, and aborts if it cannot.
"""

import logging
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Protocol

import bpy
from bpy.app.handlers import persistent

from .. import app_handlers
from ..compat import expose_usd
from .option_values import options_of

if TYPE_CHECKING:
    from pxr import Usd

# The export may run on another thread, and a hook has no way to report. The dialog reads these.
notes: SimpleQueue[list[str]] = SimpleQueue()

_hooks: list[type] = []


class UsdExportContext(Protocol):
    def get_depsgraph(self) -> bpy.types.Depsgraph: ...
    def get_stage(self) -> "Usd.Stage": ...


def on_export(context: UsdExportContext) -> bool:
    depsgraph = context.get_depsgraph()
    options = options_of(depsgraph.scene)
    if options.usd_shapes:
        from .usd.stand_ins import replace_meshes

        lines = replace_meshes(context.get_stage(), depsgraph, options.usd_colliders)
        for line in lines:
            logging.getLogger("analytic_primitives").warning(line)
        if not bpy.app.background:
            notes.put(lines)
    return True


@persistent
def start_if_wanted(*_arguments: object) -> None:
    # At start-up there are no scenes yet, and this is called again once there are.
    is_wanted = any(options_of(scene).usd_shapes for scene in getattr(bpy.data, "scenes", ()))
    has_usd = bpy.app.build_options.usd  # type: ignore[attr-defined]
    if is_wanted and has_usd and not _hooks:
        with suppress(ValueError):
            expose_usd()
            members = {
                "bl_idname": "analytic_primitives",
                "bl_label": "Analytic Primitives",
                "on_export": staticmethod(on_export),
            }
            _hooks.append(type("AnalyticShapesHook", (bpy.types.USDHook,), members))
            bpy.utils.register_class(_hooks[0])


HANDLERS = {"load_post": start_if_wanted}


def register() -> None:
    app_handlers.add(HANDLERS)
    start_if_wanted()


def unregister() -> None:
    app_handlers.remove(HANDLERS)
    while _hooks:
        bpy.utils.unregister_class(_hooks.pop())
