"""Rules about the source: the generated GLSL, and what ports to Metal."""

import re
import runpy
import subprocess
import sys
import zipfile

import build_zips
import emit_glsl
import portability
import pytest
from checkout import ROOT

import analytic_primitives as ap
from analytic_primitives.addon.drawing.gpu import sources, uniforms
from analytic_primitives.addon.drawing.objects import programs as object_programs
from analytic_primitives.addon.drawing.ray_cast import programs as cast_programs
from analytic_primitives.addon.drawing.sets import programs as set_programs

SHADERS = sorted((ROOT / "shaders").rglob("*.glsl"))
PROGRAMS = [
    program
    for module in (object_programs, set_programs, cast_programs)
    for program in vars(module).values()
    if isinstance(program, sources.Program)
]


def test_the_generated_glsl_is_fresh():
    assert emit_glsl.OUTPUT.read_text() == emit_glsl.emit(), "run tools/emit_glsl.py"


def emitted(tmp_path, body):
    (tmp_path / "sample.py").write_text(
        f"def f(a: float, b: float, n: int) -> float:\n    {body}\n"
    )
    emitter = emit_glsl.Emitter()
    emitter.define("f", runpy.run_path(str(tmp_path / "sample.py"))["f"])
    return emitter.text()


@pytest.mark.parametrize(
    "expression", ["a - (b - a)", "a / (b * a)", "-(-a)", "(a + b) * a", "a - b - a", "-(a + b)"]
)
def test_the_emitter_keeps_the_order_of_operations(tmp_path, expression):
    assert f"return {expression};" in emitted(tmp_path, f"return {expression}")


@pytest.mark.parametrize(
    "body",
    [
        "return a**2.0",
        "return a * 2",
        "return n",
        "return a if n else b",
        "return a if 0.0 < a < b else b",
        "return abs(a, b)",
        "return unknown",
        "half = a",
        "x = n / n",
        "a += b",
        "x, y = a",
        "while a > b: pass",
    ],
)
def test_the_emitter_refuses_with_file_and_line(tmp_path, body):
    with pytest.raises(emit_glsl.UnsupportedError, match=r"^sample\.py:2: "):
        emitted(tmp_path, body)


@pytest.mark.parametrize("path", SHADERS, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_shaders_use_nothing_that_metal_refuses(path):
    assert not list(portability.faults(path.read_text()))


def test_the_glsl_made_from_the_kinds_uses_nothing_that_metal_refuses():
    assert not list(portability.faults(sources.kind_functions()))


def test_the_programs_use_every_shader_and_no_other():
    stages = (stage for p in PROGRAMS for stage in (p.vertex, p.fragment, p.compute))
    used = {ROOT / "shaders" / f"{name}.glsl" for stage in stages for name in stage.split()}
    assert used == set(SHADERS)


def test_the_zip_carries_every_shader(tmp_path):
    with zipfile.ZipFile(build_zips.build_pure(tmp_path)) as archive:
        assert {ROOT / name for name in archive.namelist()} >= set(SHADERS)


def test_no_varying_is_a_matrix_or_an_array_and_the_typedefs_have_no_function():
    varyings = [varying for program in PROGRAMS for varying in program.varyings]
    assert varyings and not any("MAT" in varying or "[" in varying for varying in varyings)
    assert "(" not in uniforms.glsl_declaration()


@pytest.mark.parametrize(
    "line",
    [
        '#include "a.glsl"',
        "  float far = 1.0 / 0.0;",
        "  return isinf(t);",
        "  return ApSpan(0.0, 1.0);",
        "const float ap_pi = 3.0;",
        "  float list[2] = other;",
        "  EmitVertex();",
        "void ap_split(out vec2 part)",
        "  float x = 1;",
        "  y = 2 * 0.5;",
        "  discard;\n}",
        "float helper(float x)",
        "  int u_pass = 0;",
        "  vec3 vertex;",
        "  x = saturate(y);",
        "  word = packUnorm2x16(y);",
    ],
)
def test_the_portability_check_finds_each_construct(line):
    assert list(portability.faults(line))


def test_enabling_does_not_import_numpy():
    code = (
        "import sys, checkout, bpy; checkout.import_checkout(); "
        "sys.modules['numpy'] = None; sys.modules[checkout.PACKAGE].register()"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "tools", check=True, timeout=120)


def test_the_type_stubs_list_the_public_names():
    listed = set(re.findall(r"import (\w+) as \1", (ROOT / "__init__.py").read_text()))
    assert listed == set(dir(ap)) - {name for name in dir(ap) if name.startswith("glTF2")}
    assert all(callable(getattr(ap, name)) for name in listed)
