"""What `in_window.py` has Blender run."""

import os
import runpy
import sys
import threading
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
# Last, so that Blender's own NumPy is the one in use.
sys.path += filter(None, [os.environ["ANALYTIC_PACKAGES"]])

import window_driver


def run_file() -> None:
    status = 0
    try:
        sys.path.insert(0, str(Path(sys.argv[0]).parent))
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as request:
        status = int(bool(request.code))
    except BaseException:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)


sys.argv = sys.argv[sys.argv.index("--") + 1 :]
bpy.context.preferences.view.show_splash = False
bpy.ops.extensions.package_install_files(
    filepath=os.environ["ANALYTIC_ZIP"], repo="user_default", enable_on_install=False
)
bpy.app.timers.register(window_driver.serve, persistent=True)
threading.Thread(target=run_file).start()
