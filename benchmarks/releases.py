"""Runs a benchmark on this checkout and on an earlier commit, each in processes of its own."""

import argparse
import importlib.util
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

ROOT = Path(__file__).resolve().parent.parent
# The last commit of format 1, for both primitives and sets.
FORMAT_1 = "50697bf"

Figures = dict[str, float]


def side_by_side(
    measure: Callable[[ModuleType, int], Figures],
    description: str,
    count: int,
    rounds: int,
    against: str = FORMAT_1,
) -> tuple[list[list[Figures]], str]:
    """For each round, the figures of now and of before. Then the earlier commit's name.

    `measure` gets the registered add-on in an empty file, and must keep to its public names.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--count", type=int, default=count)
    parser.add_argument("--against", default=against)
    parser.add_argument("--root", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.root:
        print("FIGURES", json.dumps(measure(_registered(options.root), options.count)))
        sys.exit()

    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", options.against], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=earlier, check=True)
        roots = ROOT, Path(earlier)
        runs = [[_in_process(root, options.count) for root in roots] for _ in range(rounds)]
    return runs, options.against


def _registered(root: Path) -> ModuleType:
    import bpy

    spec = importlib.util.spec_from_file_location("analytic_primitives", root / "__init__.py")
    ap = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(ap)
    ap.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    return ap


def _in_process(root: Path, count: int) -> Figures:
    command = [sys.executable, sys.argv[0], f"--count={count}", f"--root={root}"]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return json.loads(printed.split("FIGURES ")[1].splitlines()[0])
