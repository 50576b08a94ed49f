"""Describes what a part of the interface adds to Blender, and adds it."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NamedTuple

import bpy
from bpy.types import WorkSpaceTool

from ..blender.tools.context import Context, current_context
from ..blender.typed import present
from .bases import Menu

DrawEntry = Callable[[Menu, Context], None]


class Tool(WorkSpaceTool):
    """The stubs lack the members that a tool is defined by."""

    bl_idname: str
    bl_label: str


class Shortcut(NamedTuple):
    keymap: str
    operator: str
    event: dict[str, str | bool]  # keyword arguments of `KeyMapItems.new`
    space_type: str = "EMPTY"  # the keymap's
    properties: Sequence[tuple[str, object]] = ()


class Interface(NamedTuple):
    classes: Sequence[type]
    properties: Sequence[tuple[type, str, object]] = ()  # the owner, the name and the definition
    menu_entries: Sequence[tuple[str, DrawEntry]] = ()  # each appended to the menu of that name
    shortcuts: Sequence[Shortcut] = ()
    tool_groups: Sequence[Sequence[type[Tool]]] = ()  # each is one button of the toolbar
    overlays: Sequence[Callable[[], None]] = ()  # drawn in the 3D viewport's pixels
    cleanups: Sequence[Callable[[], None]] = ()  # these end what its operators left running

    def register(self, undo: ExitStack) -> None:
        """Closing `undo` takes it all out again, in reverse."""
        for cls in self.classes:
            bpy.utils.register_class(cls)
            undo.callback(bpy.utils.unregister_class, cls)
        for owner, name, definition in self.properties:
            setattr(owner, name, definition)
            undo.callback(delattr, owner, name)
        for name, entry in self.menu_entries:
            menu = getattr(bpy.types, name)
            menu.append(entry)
            undo.callback(menu.remove, entry)
        for name, operator, event, space_type, values in self.shortcuts:
            keymaps = present(current_context().window_manager.keyconfigs.addon).keymaps
            items = keymaps.new(name=name, space_type=space_type).keymap_items  # type: ignore[arg-type]
            item = items.new(operator, **event)  # type: ignore[arg-type]
            undo.callback(items.remove, item)
            for value in values:
                setattr(item.properties, *value)
        for number, (first, *others) in enumerate(self.tool_groups):
            bpy.utils.register_tool(first, separator=number == 0, group=bool(others))
            undo.callback(_unregister_tool, first)
            for other in reversed(others):
                bpy.utils.register_tool(other, after={first.bl_idname})
                undo.callback(_unregister_tool, other)
        for draw in self.overlays:
            handle = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", "POST_PIXEL")
            undo.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")
        for cleanup in self.cleanups:
            undo.callback(cleanup)


def _unregister_tool(tool: type[Tool]) -> None:
    bpy.utils.unregister_tool(tool)
    # Blender leaves the merged copy of a tool's keymap. The user's changes are kept elsewhere.
    merged = present(current_context().window_manager.keyconfigs.user).keymaps
    if keymap := merged.get(f"3D View Tool: Object, {tool.bl_label}"):
        merged.remove(keymap)
