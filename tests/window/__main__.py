"""Runs the window tests. `tools/in_window.py` starts this inside Blender."""

import sys

import pytest
from window_driver import enable_extension, on_main_thread

on_main_thread(enable_extension())
sys.exit(pytest.main(["-p", "no:cacheprovider", "--capture=sys", *sys.argv[1:]]))
