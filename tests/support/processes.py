"""Runs a script in a second Blender of the same kind as this one."""

import subprocess
import sys
from pathlib import Path

import bpy

TESTS = str(Path(__file__).parents[1])
HELP_TO_EXIT = f"import sys; sys.path.append({TESTS!r}); import support.bpy_exit\n"


def run_blender(script, help_to_exit=True):
    """Returns the exit status. With no help to exit, the script runs as a user's would."""
    application = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
    command = [sys.executable, "-c"] if bpy.app.module else application
    return subprocess.run([*command, HELP_TO_EXIT * help_to_exit + script], timeout=300).returncode
