"""Lets Blender's own USD export write shapes.

The hook is registered only once a scene asks for it. With any hook, Blender imports `pxr` at each
export and import, and aborts if it cannot.
"""

import logging
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

import bpy
from bpy.app.handlers import persistent

from ..compat import expose_usd

# The export may run on another thread, and a hook has no way to report. The dialog reads these.
notes: SimpleQueue[list[str]] = SimpleQueue()

_hooks: list[type] = []


def on_export(context: Any) -> bool:
    depsgraph = context.get_depsgraph()
    options = depsgraph.scene.analytic_exchange
    if options.usd_shapes:
        from .usd_replacing import replace_meshes

        lines = replace_meshes(context.get_stage(), depsgraph, options.usd_colliders)
        for line in lines:
            logging.getLogger("analytic_primitives").warning(line)
        if not bpy.app.background:
            notes.put(lines)
    return True


@persistent
def start_if_wanted(*_arguments: Any) -> None:
    # At start-up there are no scenes yet, and this is called again once there are.
    is_wanted = any(scene.analytic_exchange.usd_shapes for scene in getattr(bpy.data, "scenes", ()))
    if is_wanted and bpy.app.build_options.usd and not _hooks:
        with suppress(ValueError):
            expose_usd()
            members = {
                "bl_idname": "analytic_primitives",
                "bl_label": "Analytic Primitives",
                "on_export": staticmethod(on_export),
            }
            _hooks.append(type("AnalyticShapesHook", (bpy.types.USDHook,), members))
            bpy.utils.register_class(_hooks[0])


def register() -> None:
    bpy.app.handlers.load_post.append(start_if_wanted)
    start_if_wanted()


def unregister() -> None:
    bpy.app.handlers.load_post.remove(start_if_wanted)
    while _hooks:
        bpy.utils.unregister_class(_hooks.pop())
