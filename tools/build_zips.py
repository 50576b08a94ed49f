"""Builds the extension's zips into dist/: one of pure Python, and one a platform with Numba.

Run it with a Python that has `bpy`, whose own extension builder does the packing.
"""

import argparse
import importlib.util
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from checkout import ROOT

# Those of Blender 4.5, and of 5.2 and 5.3.
PYTHONS = ("3.11", "3.13")
# Each platform's wheel tag, and its Numba. The last release for Intel Macs is 0.62.1.
PLATFORMS = {
    "linux-x64": ("manylinux_2_28_x86_64", "0.68.1"),
    "windows-x64": ("win_amd64", "0.68.1"),
    "macos-arm64": ("macosx_12_0_arm64", "0.68.1"),
    "macos-x64": ("macosx_11_0_x86_64", "0.62.1"),
}


def extension_command(*arguments: str | Path) -> None:
    """Runs `blender --command extension ...` without starting Blender."""
    bpy = importlib.util.find_spec("bpy")
    if not (bpy and bpy.origin):
        sys.exit("This needs the bpy module. ./dev build installs it.")
    script = next(Path(bpy.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py"))
    subprocess.run([sys.executable, script, *arguments], check=True)


def build_pure(output: Path) -> Path:
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        extension_command("build", "--source-dir", ROOT, "--output-dir", scratch)
        (built,) = Path(scratch).iterdir()
        return Path(shutil.copy(built, output))


def build_with_numba(pure: Path, platform: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch)
        with zipfile.ZipFile(pure) as archive:
            archive.extractall(source)
        wheels = _download_wheels(source / "wheels", *PLATFORMS[platform])
        manifest = source / "blender_manifest.toml"
        listed = json.dumps([f"./wheels/{wheel.name}" for wheel in wheels])
        added = f'platforms = ["{platform}"]\nwheels = {listed}\n'
        manifest.write_text(added + manifest.read_text(encoding="utf-8"), encoding="utf-8")
        extension_command(
            "build", "--source-dir", source, "--output-dir", pure.parent, "--split-platforms"
        )


def _download_wheels(folder: Path, tag: str, numba_version: str) -> list[Path]:
    older_tags = ["manylinux2014_x86_64"] if "linux" in tag else []
    for python in PYTHONS:
        subprocess.run(
            [
                *(sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"),
                *(f"--platform={name}" for name in (tag, *older_tags)),
                *(f"--python-version={python}", f"--dest={folder}", f"numba=={numba_version}"),
            ],
            check=True,
        )
    for numpy in folder.glob("numpy-*"):
        numpy.unlink()  # Blender has its own.
    return sorted(folder.iterdir())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platforms", nargs="*", choices=PLATFORMS, default=list(PLATFORMS))
    parser.add_argument("--output", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    pure = build_pure(options.output)
    for platform in options.platforms:
        build_with_numba(pure, platform)


if __name__ == "__main__":
    main()
