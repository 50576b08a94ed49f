#!/usr/bin/env python3
"""Sets up what a job needs, in .venv-* folders, and runs it. Needs only Python."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
# Each version of the bpy module is built for one Python.
PYTHON_FOR_BPY = {"5.2": "3.13", "5.3": "3.13", "4.5": "3.11"}
# What needs no Blender is also tested on the latest Python, for which there is no bpy.
LATEST_PYTHON = "3.15"
# What bpy loads, and Mesa's software drivers for a machine with no GPU.
SYSTEM_LIBRARIES = """
    libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libice6
    libgl1 libegl1 libegl-mesa0 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers git
"""
# The window tests that depend on the GPU backend run on both.
BACKEND_TESTS = [f"tests/window/test_{name}.py" for name in ("views", "clicks", "gpu", "sets")]

# The application may bring another Mesa, and two versions must not map one cache file at once.
OWN_SHADER_CACHE = f"MESA_SHADER_CACHE_DIR={ROOT / 'build' / 'application-shaders'}"

Command = list["str | Path"]


def run(*command: str | Path, **variables: str) -> None:
    print("+", *command, flush=True)
    if status := subprocess.run(command, cwd=ROOT, env=os.environ | variables).returncode:
        sys.exit(f"That ended with status {status}.")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout


def install_system_packages(names: str) -> None:
    """Only Debian and its relatives are served. A desktop has these already."""
    if not shutil.which("apt-get"):
        return
    listed = output_of("dpkg-query", "-W", "-f=${Package} ${db:Status-Status}\n").splitlines()
    if missing := [name for name in names.split() if f"{name} installed" not in listed]:
        apt = [*["sudo"] * (os.geteuid() != 0), "apt-get", "-qq"]
        run(*apt, "update")
        run(*apt, "install", "--no-install-recommends", *missing, DEBIAN_FRONTEND="noninteractive")


def find_python(version: str) -> str | None:
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    from_pyenv = map(str, pyenv.glob(f"versions/{version}.*/bin/python"))
    for python in filter(None, [sys.executable, shutil.which(f"python{version}"), *from_pyenv]):
        if output_of(python, "--version").startswith(f"Python {version}."):
            return python
    return None


def environment(name: str, python: str, *requirements: str) -> Path:
    """The Python of a virtual environment that has the requirements."""
    folder = ROOT / f".venv-{name}"
    own_python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp, wanted = (
        folder / "installed.txt",
        f"{requirements}{(ROOT / 'pyproject.toml').read_text()}",
    )
    if not (stamp.exists() and stamp.read_text() == wanted):
        if not output_of(python, "-c", "import ensurepip; print(1)"):
            install_system_packages("python3-venv")
        run(python, "-m", "venv", "--clear", folder)  # It may have been another Python's.
        run(own_python, "-m", "pip", "install", "--quiet", "pip>=25.1")
        run(own_python, "-m", "pip", "install", "--quiet", *requirements)
        stamp.write_text(wanted)
    return own_python


def find_or_install_python(version: str) -> str:
    if python := find_python(version):
        return python
    uv = environment("uv", sys.executable, "uv").with_name("uv")
    run(uv, "python", "install", version)
    return output_of(uv, "python", "find", version).strip()


def bpy_environment(version: str | None, group: str = "test") -> Path:
    """With no version, the first that this machine has a Python for."""
    usable = (bpy for bpy, python in PYTHON_FOR_BPY.items() if find_python(python))
    version = version or next(usable, "5.2")
    python = find_or_install_python(PYTHON_FOR_BPY[version])
    install_system_packages(SYSTEM_LIBRARIES)
    name = version if group == "test" else f"{version}-{group}"
    groups = [f"--group={group}", *["--group=cluster"] * (group == "test")]
    return environment(name, python, f"bpy=={version}.*", "numba", *groups)


def packages_for(blender: str, python: Path) -> Path:
    """A folder with the test packages and Numba, for the application's own Python."""
    install_system_packages("xvfb xauth")
    code = "import sys; print('PYTHON', '%d.%d' % sys.version_info[:2])"
    printed = output_of(blender, "--background", "--factory-startup", "--python-expr", code)
    version = printed.split("PYTHON ")[1].split()[0]
    folder = ROOT / f".venv-application-{version}"
    if not folder.exists():
        install = [python, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
        run(*install, f"--python-version={version}", f"--target={folder}", "numba", "--group=test")
        for numpy in folder.glob("numpy*"):
            shutil.rmtree(numpy)  # Blender has its own.
    return folder


def in_window(python: Path, blender: str, backend: str, size: str) -> Command:
    """The start of a command that runs a file in the application's window."""
    packages = f"--packages={packages_for(blender, python)}"
    options = [f"--backend={backend}", f"--size={size}", packages]
    return ["env", OWN_SHADER_CACHE, python, "tools/in_window.py", *options, blender]


def run_side_by_side(commands: list[Command]) -> None:
    """Runs two at a time, and prints each one's output whole."""

    def finish(command: Command) -> int:
        done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        printed = done.stdout.decode(errors="replace")
        print(f"+ {' '.join(map(str, command))}\n{printed}Status {done.returncode}\n", flush=True)
        return done.returncode

    with ThreadPoolExecutor(2) as pool:
        if failures := sum(map(bool, list(pool.map(finish, commands)))):
            sys.exit(f"{failures} of {len(commands)} test runs failed.")


def test(options: argparse.Namespace) -> None:
    python, *others = [bpy_environment(version) for version in options.bpy]
    commands: list[Command] = [[python, "-m", "pytest", "-q"]]
    if options.quick:
        halves = ["tests/blender"], ["tests/core", "tests/usd", "tests/project"]
        run_side_by_side([[*commands[0], "--quick", *half] for half in halves])
        return
    commands += [
        [other, "-m", "pytest", "-q", "tests/core", "tests/blender", "tests/usd"]
        for other in others
    ]
    if options.latest_python:
        latest = find_or_install_python(LATEST_PYTHON)
        core = environment("core", latest, "numba", "--group=test")
        commands.append([core, "-m", "pytest", "-q", "tests/core"])
    if blender := options.blender:
        opengl, vulkan = (
            [*in_window(python, blender, backend, "1000x700"), "tests/window/__main__.py", "-q"]
            for backend in ("opengl", "vulkan")
        )
        in_application = [
            *("env", f"PYTHONPATH={packages_for(blender, python)}", OWN_SHADER_CACHE),
            *(python, "-m", "pytest", "-q"),
            *("-p", "pytest-blender", "tests/blender", "--blender-executable", blender),
            *("--", "--factory-startup", "--python-use-system-env"),
        ]
        commands = [[*opengl, "tests/window"], *commands, [*vulkan, *BACKEND_TESTS], in_application]
    if len(commands) == 1:
        run(*commands[0])
    else:
        run_side_by_side(commands)


def lint(_options: argparse.Namespace) -> None:
    python = environment("lint", find_python("3.11") or sys.executable, "numpy", "--group=lint")
    run(python, "-m", "ruff", "check", ".")
    run(python, "-m", "ruff", "format", "--check", ".")
    # mypy wants the package's folder to have the package's name.
    with tempfile.TemporaryDirectory() as scratch:
        package = Path(scratch, "analytic_primitives")
        shutil.copytree(ROOT / "addon", package / "addon")
        shutil.copy(ROOT / "__init__.py", package)
        run(python, "-m", "mypy", package)


def benchmark(options: argparse.Namespace) -> None:
    script = f"benchmarks/{options.name}.py"
    if options.blender:
        python = bpy_environment(options.bpy[0])
        run(*in_window(python, options.blender, "opengl", "1920x1080"), script, *options.arguments)
    else:
        install_system_packages("libusb-1.0-0 libgomp1 libllvm15")  # For Open3D and Mitsuba.
        run(bpy_environment(options.bpy[0], "benchmark"), script, *options.arguments)


def main() -> None:
    jobs = {
        "demo": lambda options: run(bpy_environment(options.bpy[0]), "examples/demo.py"),
        "test": test,
        "lint": lint,
        "build": lambda options: run(bpy_environment(options.bpy[0]), "tools/build_zips.py"),
        "benchmark": benchmark,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("name", nargs="?", default="ray_casts", help="a file in benchmarks/")
    parser.add_argument("--bpy", nargs="+", choices=PYTHON_FOR_BPY, default=[None])
    parser.add_argument("--blender", help="the application, for what needs a window")
    parser.add_argument("--quick", action="store_true", help="one case of each fast test")
    parser.add_argument("--latest-python", action="store_true", help="also test with no Blender")
    options, arguments = parser.parse_known_args()
    options.arguments = arguments
    if arguments and options.job != "benchmark":
        parser.error(f"unrecognized arguments: {' '.join(arguments)}")
    jobs[options.job](options)


if __name__ == "__main__":
    main()
