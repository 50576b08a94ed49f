"""The table of kinds: an unknown code raises, and a new kind needs only a module and an entry."""

import json
import shutil
from dataclasses import replace
from importlib import import_module

import emit_glsl
import numpy as np
import portability
import pytest
from checkout import ROOT

import analytic_primitives as ap
from analytic_primitives.addon.bvh.leaves import shape_queues
from analytic_primitives.addon.kernels.vector import Vec3
from analytic_primitives.addon.kinds.rays import shape_span
from analytic_primitives.addon.kinds.table import KINDS, MAX_KINDS, kind_named
from support.package_copies import copy_package, run_python

UNKNOWN_CODES = [len(KINDS), MAX_KINDS, 255]

# |x| + |y| + |z| = extent.x. Its closest points are right only over a face.
OCTAHEDRON = """
from ..kernels.crossing import Crossing
from ..kernels.distance.closed_form import closest_on_plane
from ..kernels.span import LOW_Z, Span, overlap, slab_span
from ..kernels.vector import Vec3, dot_product, normal_to_world, scaled, to_local, unit_or
from .kind import RECTANGLE, Kind

def between_faces(size: float, origin: Vec3, direction: Vec3, x: float, y: float) -> Span:
    axis = Vec3(x, y, 1.0)
    return slab_span(dot_product(origin, axis), dot_product(direction, axis), -size, size, LOW_Z)

def octahedron_span(extent: Vec3, origin: Vec3, direction: Vec3) -> Span:
    span = between_faces(extent.x, origin, direction, 1.0, 1.0)
    span = overlap(span, between_faces(extent.x, origin, direction, 1.0, -1.0))
    span = overlap(span, between_faces(extent.x, origin, direction, -1.0, 1.0))
    return overlap(span, between_faces(extent.x, origin, direction, -1.0, -1.0))

def octant(v: Vec3) -> Vec3:
    return Vec3(-1.0 if v.x < 0.0 else 1.0, -1.0 if v.y < 0.0 else 1.0, -1.0 if v.z < 0.0 else 1.0)

def octahedron_normal(extent: Vec3, point: Vec3, direction: Vec3, hit: Crossing) -> Vec3:
    return octant(point)

def closest(extent, caps, point):
    signs = octant(point)
    return closest_on_plane(point, scaled(signs, extent.x / 3), unit_or(signs, signs))

def closest_affine(shape, axes, point):
    signs = octant(to_local(shape.basis, point))
    middle = normal_to_world(axes, scaled(signs, shape.extent.x / 3))
    return closest_on_plane(point, middle, unit_or(normal_to_world(shape.basis, signs), signs))

OCTAHEDRON = Kind(
    CODE, "OCTAHEDRON", "Octahedron", "MESH_ICOSPHERE", RECTANGLE, ("size",),
    octahedron_span, octahedron_normal, closest, closest_affine,
)
"""
SHEAR = [[1, 0.25, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
# Asks the same of the new kind and of a mesh of it, each in a World with a sphere and a triangle.
QUERIES = f"""
import dataclasses, itertools, json, pathlib, sys, numpy as np, analytic_primitives as ap
from analytic_primitives.addon.jit import dispatch
from analytic_primitives.addon.queries import search
dispatch.cache_folder, dispatch.WORTH_COMPILING = pathlib.Path("cache"), int(sys.argv[1])
signs = np.array(list(itertools.product((-1.0, 1.0), repeat=3)))
faces = [np.diag(s) if s.prod() > 0 else np.diag(s)[::-1] for s in signs]
new = dataclasses.replace(ap.box((0, 0, 0), 2), codes=np.array([{len(KINDS)}], np.uint8))
ball, triangle = ap.sphere((9, 0, 0), 1), (np.eye(3) + (0, 9, 0), [(0, 1, 2)])
origins = np.random.default_rng(0).uniform(-3, 3, (30, 3))
aims = np.repeat([(0.1, 0.2, 0.3), (9, 0, 0), (0.3, 9.3, 0.4)], 10, axis=0)
points = np.vstack([0.25 * signs, 0.45 * signs])
answers = [[], []]
for matrix in (np.eye(4), np.array({SHEAR})):
    mesh = np.vstack(faces) @ matrix[:3, :3].T, np.arange(24).reshape(8, 3)
    worlds = ap.World([new.transformed(matrix), ball], [triangle]), ap.World(ball, [mesh, triangle])
    for rows, world in zip(answers, worlds):
        for hits in (world.cast(origins, aims - origins), world.closest(points @ matrix[:3, :3].T)):
            rows += np.column_stack([hits.distance, hits.position, hits.normal]).tolist()
routines = [value for value in vars(search).values() if isinstance(value, dispatch.Routine)]
is_compiled = [bool(routine.compiled and routine.compiled.result()) for routine in routines]
print(json.dumps([new.kind[0], is_compiled, *answers], separators=",:"))
"""


def add_kinds(folder, codes):
    """A copy of the package, with a module and an entry in the table for each code."""
    copy_package(folder)
    table = folder / "addon/kinds/table.py"
    text, last = table.read_text(), KINDS[-1].name
    for code in codes:
        (folder / f"addon/kinds/toy_{code}.py").write_text(OCTAHEDRON.replace("CODE", str(code)))
        entry = f"from .toy_{code} import OCTAHEDRON as TOY_{code}\nfrom .kind import"
        text = text.replace("from .kind import", entry).replace(f"{last})", f"{last}, TOY_{code})")
        last = f"TOY_{code}"
    table.write_text(text)


@pytest.fixture
def with_new_kind(tmp_path):
    add_kinds(tmp_path / "analytic_primitives", [len(KINDS)])
    return tmp_path


@pytest.mark.parametrize("is_compiled", [False, True], ids=["uncompiled", "compiled"])
@pytest.mark.slow
def test_a_new_kind_answers_queries_as_its_mesh_does(with_new_kind, is_compiled):
    (output,) = run_python(with_new_kind, QUERIES, 0 if is_compiled else 10**9)
    name, routines, found, expected = json.loads(output)
    assert (name, set(routines)) == ("OCTAHEDRON", {is_compiled})
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12)


def test_a_new_kind_reaches_the_glsl(with_new_kind):
    package = with_new_kind / "analytic_primitives"
    shutil.copytree(ROOT / "tools", package / "tools")
    (package / "shaders").mkdir()
    run_python(package / "tools", "import emit_glsl; emit_glsl.OUTPUT.write_text(emit_glsl.emit())")
    glsl = (package / "shaders/kernels.glsl").read_text()
    assert f"#define AP_OCTAHEDRON {len(KINDS)}\n" in glsl
    for kernel in ("span", "normal"):
        assert f"if (kind == AP_OCTAHEDRON) {{\n    return ap_octahedron_{kernel}(" in glsl
    assert glsl.index("ApSpan ap_between_faces(") < glsl.index("ApSpan ap_octahedron_span(")
    assert not list(portability.faults(glsl))


def test_a_kind_cannot_take_the_triangles_code(tmp_path, monkeypatch):
    add_kinds(tmp_path / "too_many_kinds", range(len(KINDS), MAX_KINDS + 1))
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match=f"stay below {MAX_KINDS}"):
        import_module("too_many_kinds.addon.kinds.table")


@pytest.mark.parametrize("code", UNKNOWN_CODES)
def test_shapes_of_an_unknown_kind_are_refused(code):
    ball = ap.sphere((0, 0, 0), 1.0)
    unknown = replace(ball, codes=np.array([code], np.uint8))
    flattened = unknown.transformed(np.diag([1, 1, 0, 1]))
    for use in (ap.World, ap.World(ball).refit, lambda s: s.kind, lambda s: s.size):
        for shapes in (unknown, flattened):
            with pytest.raises(ValueError, match=f"^{code} is not the code of a kind"):
                use(shapes)


@pytest.mark.parametrize("code", [-1, *UNKNOWN_CODES])
def test_the_kernels_refuse_an_unknown_kind(code):
    with pytest.raises(ValueError, match=f"^{code} is not the code of a kind"):
        shape_span(code, Vec3(1.0, 1.0, 1.0), Vec3(5.0, 0.0, 0.0), Vec3(-1.0, 0.0, 0.0))


def test_in_glsl_an_unknown_kind_is_a_miss():
    switch = emit_glsl.emit().split("ApSpan ap_shape_span(")[1].split("\n}")[0]
    assert switch.endswith("  }\n  return ap_no_span();")


def test_the_emitter_refuses_two_meanings_of_a_name():
    emitter = emit_glsl.Emitter()
    emitter.define("SLACK", 1.0)
    with pytest.raises(emit_glsl.UnsupportedError, match="two meanings"):
        emitter.define("SLACK", 2.0)


def test_only_cylinders_and_cones_share_a_simd_queue():
    queues = shape_queues(np.arange(len(KINDS)))
    assert queues[kind_named("CYLINDER").code] == queues[kind_named("CONE").code]
    assert len(set(queues)) == len(KINDS) - 1
