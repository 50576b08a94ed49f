"""Runs a script in a second Blender of the same kind as this one."""

import subprocess
import sys

import bpy


def run_blender(script):
    """Returns the exit status."""
    application = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
    command = [sys.executable, "-c"] if bpy.app.module else application
    return subprocess.run([*command, script], timeout=300).returncode
