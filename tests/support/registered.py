"""Lists what the add-on has put into Blender."""

import bpy


def descendants(cls):
    return {found for child in cls.__subclasses__() for found in (child, *descendants(child))}


def everything_registered():
    found = []
    for name in dir(bpy.app.handlers):
        if isinstance(handlers := getattr(bpy.app.handlers, name), list):
            found += [(name, handler.__module__) for handler in handlers]
    for base in (
        bpy.types.Operator,
        bpy.types.Panel,
        bpy.types.Menu,
        bpy.types.GizmoGroup,
        bpy.types.PropertyGroup,
    ):
        for cls in descendants(base):
            found += [(cls.__name__, cls.__module__)] if "bl_rna" in vars(cls) else []
            entries = getattr(getattr(cls, "draw", None), "_draw_funcs", ())
            found += [(cls.__name__, entry.__module__) for entry in entries]
    manager = bpy.context.window_manager
    for configuration in manager.keyconfigs:
        found += [
            ("key", item.idname) for keymap in configuration.keymaps for item in keymap.keymap_items
        ]
    found += [("property", name) for name in (*dir(manager), *dir(bpy.context.scene))]
    return sorted(item for item in found if "analytic" in item[1])
