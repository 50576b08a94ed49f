"""Times enabling the add-on and the first pick, in a window, with nothing cached.

python dev.py benchmark startup --blender BLENDER [--without-numba]
"""

import sys
from importlib.util import find_spec
from time import perf_counter

import bpy
from window_driver import EXTENSION, Steps, on_main_thread

MOST_SECONDS = {"Enabling": 0.2, "First pick": 0.5}
KINDS = ("CAPSULE", "CYLINDER", "INFINITE_CYLINDER", "CONE", "BOX", "SPHERE")


def measure() -> Steps:
    yield
    had_numpy, start = "numpy" in sys.modules, perf_counter()
    bpy.ops.preferences.addon_enable(module=EXTENSION)
    seconds = {"Enabling": perf_counter() - start}

    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = area.regions[-1]
    with bpy.context.temp_override(window=window, area=area, region=region):
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        for place, kind in enumerate(KINDS):
            bpy.ops.analytic.add(kind=kind, location=(0, 2 * place, 0))
        start = perf_counter()
        bpy.ops.analytic.pick(location=(region.width / 2, region.height / 2))
        seconds["First pick"] = perf_counter() - start
    assert bpy.context.window_manager.analytic_hit.object_name == "Capsule"
    print(f"NumPy was {'' if had_numpy else 'not '}loaded beforehand")
    return seconds


if "--without-numba" in sys.argv:
    sys.modules["numba"] = None
else:
    assert find_spec("numba")
measured = on_main_thread(measure())
for job, taken in measured.items():
    print(f"{job}: {taken * 1000:.0f} ms (target: under {MOST_SECONDS[job] * 1000:.0f})")
sys.exit(any(taken >= MOST_SECONDS[job] for job, taken in measured.items()))
