"""What users install works outside the checkout: the wheel, a git URL and the zips."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import build_zips
import pytest
from checkout import ROOT

NO_BLENDER = "import sys; sys.modules['bpy'] = sys.modules['mathutils'] = None\n"


def run(*command, cwd=None, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), flags=re.S)


def assert_prints_its_comments(code, site, prelude=""):
    """A `print` in an example has what it prints in its comment."""
    printed = run(sys.executable, "-c", prelude + code, cwd=site.parent, PYTHONPATH=str(site))
    promised = re.findall(r"^ *print\(.*\)  # (.*)$", code, flags=re.M)
    assert promised and [line for line in printed.splitlines() if line in promised] == promised, (
        printed
    )


def install(source, folder):
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", folder / "site", source)
    return folder / "site"


@pytest.fixture(scope="module")
def wheel_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
    return install(next(folder.glob("*.whl")), folder)


@pytest.mark.slow
def test_the_readme_runs_from_the_wheel(wheel_site):
    without_blender, with_blender = examples("README.md")
    assert_prints_its_comments(without_blender, wheel_site, NO_BLENDER)
    assert_prints_its_comments(with_blender, wheel_site)
    assert (wheel_site / "analytic_primitives/shaders/kernels.glsl").exists()


def test_the_scripting_page_runs(wheel_site):
    assert_prints_its_comments("\n".join(examples("docs/scripting.md")), wheel_site)


@pytest.mark.slow
def test_the_readme_runs_from_a_git_url(tmp_path):
    source = tmp_path / "analytic-primitives"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist", "out", "__pycache__")
    )
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for command in (("init",), ("add", "."), (*identity, "commit", "-m", "Snapshot")):
        run("git", *command, cwd=source)
    site = install(f"git+{source.as_uri()}", tmp_path)
    for code in examples("README.md"):
        assert_prints_its_comments(code, site)


@pytest.mark.slow
def test_the_demo(tmp_path):
    printed = run(sys.executable, ROOT / "examples/demo.py", tmp_path)
    assert printed.count("Hit ") == 9
    assert (
        (tmp_path / "demo.png").stat().st_size > 50_000 < (tmp_path / "demo.blend").stat().st_size
    )


USE_THE_ZIP = """
import importlib, os, sys, bpy
install = bpy.ops.extensions.package_install_files
install(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
ap = importlib.import_module("bl_ext.user_default.analytic_primitives")
bpy.ops.analytic.add(kind="SPHERE", radius=2)
print("distance", ap.ray_cast((0, 0, 5), (0, 0, -1)).distance)
sys.path.sort(key=lambda folder: ".local" not in folder)  # Ahead of this environment's Numba.
ap.World.from_scene().cast([(0, 0, 5)] * 5000, (0, 0, -1))
print("numba", sys.modules["numba"].__file__)
sys.stdout.flush()
os._exit(0)
"""


@pytest.mark.slow
def test_the_zip_with_numba_installs_and_brings_its_own(tmp_path):
    pure = build_zips.build_pure(tmp_path)
    top = {name.split("/")[0] for name in zipfile.ZipFile(pure).namelist()}
    assert top == {
        "__init__.py",
        "addon",
        "shaders",
        "blender_manifest.toml",
        "LICENSE",
        "README.md",
        "CHANGELOG.md",
    }

    build_zips.build_with_numba(pure, "linux-x64")
    (carrying,) = tmp_path.glob("*linux_x64.zip")
    build_zips.extension_command("validate", carrying)
    wheels = [name for name in zipfile.ZipFile(carrying).namelist() if name.endswith(".whl")]
    assert (
        sorted(name.split("-")[0] for name in wheels)
        == ["wheels/llvmlite"] * 2 + ["wheels/numba"] * 2
    )
    profile = tmp_path / "profile"
    printed = run(
        sys.executable,
        "-c",
        USE_THE_ZIP,
        carrying,
        cwd=tmp_path,
        BLENDER_USER_RESOURCES=str(profile),
    )
    assert "distance 3.0" in printed and f"numba {profile}" in printed
    assert list(profile.glob("extensions/.user/*/analytic_primitives/numba/**/*.nbc"))
