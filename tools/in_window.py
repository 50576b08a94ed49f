"""Runs a Python file in a Blender window, with the extension installed into an empty profile.

    python tools/in_window.py BLENDER [--backend vulkan] [--packages DIR] FILE [ARGUMENTS...]

FILE runs on a thread of its own, and hands work to Blender with `window_driver.on_main_thread`.
The window is on a virtual screen, from Xvfb.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from build_zips import build_pure


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blender")
    parser.add_argument("--backend", default="opengl", choices=("opengl", "vulkan"))
    parser.add_argument("--size", default="1000x700")
    parser.add_argument("--packages", default="", help="a folder of packages for Blender's Python")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        environment = os.environ | {
            "BLENDER_USER_RESOURCES": str(Path(scratch, "profile")),
            "ANALYTIC_ZIP": str(build_pure(Path(scratch))),
            "ANALYTIC_PACKAGES": options.packages,
            "ANALYTIC_BACKEND": options.backend,
        }
        command = [
            *("xvfb-run", "--auto-servernum", f"--server-args=-screen 0 {options.size}x24"),
            *(options.blender, "--factory-startup", "--enable-event-simulate"),
            *("--gpu-backend", options.backend, "-p", "0", "0", *options.size.split("x")),
            *(
                "--python-exit-code",
                "1",
                "--python",
                str(Path(__file__).with_name("window_start.py")),
            ),
            *("--", *options.command),
        ]
        return subprocess.run(command, env=environment, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
