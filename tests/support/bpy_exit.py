"""Importing this lets the `bpy` 4.5 module exit after Blender's own add-ons have run.

It hangs on exit if globals that leaked still name it, as those of the glTF add-on can. Python
clears the globals of each module that is alive at the end, so each is made to keep itself alive.
"""

import atexit
import sys
from types import ModuleType


@atexit.register
def keep_modules_until_cleared():
    bpy = sys.modules.get("bpy")
    if bpy and bpy.app.module and bpy.app.version < (5, 0, 0):
        for module in list(sys.modules.values()):
            if isinstance(module, ModuleType) and vars(module).get("bpy") is bpy:
                vars(module)["_own_module"] = module
