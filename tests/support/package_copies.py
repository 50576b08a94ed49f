"""Copies of the package that a test may edit, and other processes to import them."""

import os
import shutil
import subprocess
import sys

from checkout import ROOT

# Only a broken compiler ever takes this many seconds.
PATIENCE = 300


def run_python(folder, script, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    done = subprocess.run(
        [sys.executable, "-c", script, *map(str, arguments)],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def copy_package(folder):
    shutil.copytree(ROOT / "addon", folder / "addon", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "__init__.py", folder)
