"""Saves a sample file that names no folder of the machine that made it."""

import bpy


def save_sample(path):
    for scene in bpy.data.scenes:
        scene.render.filepath = "//"
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        for space in area.spaces:
            if space.type == "FILE_BROWSER" and space.params:
                space.params.directory = b"//"
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=True, copy=True)
