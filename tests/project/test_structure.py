"""Rules about the layout of the source: layers, cycles, sizes, kinds and types."""

import ast
import re
from collections import Counter
from graphlib import TopologicalSorter

import pytest
from checkout import ROOT

from analytic_primitives.addon.kinds.table import KIND_NAMES

ADDON = ROOT / "addon"
SOURCES = sorted(ADDON.rglob("*.py"))
SHADERS = sorted((ROOT / "shaders").rglob("*.glsl"))
WITHOUT_BLENDER = ("kernels", "kinds", "geometry", "jit", "bvh", "queries", "formats")
LAYERS = (*WITHOUT_BLENDER, "blender", "drawing", "ui")
BLENDER_MODULES = {"bpy", "bpy_extras", "bmesh", "gpu", "mathutils"}


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text()))


def imported_by(path):
    """The source files that one imports, inside functions and for type checking too."""
    for node in nodes_of(path):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                places = (base / alias.name, base)
                files = (file for p in places for file in (p.with_suffix(".py"), p / "__init__.py"))
                yield next(file for file in files if file.exists())


def annotations_of(path):
    for node in nodes_of(path):
        if found := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield ast.unparse(found)


def names_for_any():
    """`Any`, and the aliases that are made of it."""
    aliases = [
        (ast.unparse(node.targets[0]), ast.unparse(node.value))
        for path in SOURCES
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.Assign)
    ]
    return {"Any", *(name for name, value in aliases if re.search(r"\bAny\b", value))}


def names_a_kind(path):
    kinds = "|".join(KIND_NAMES)
    return re.search(
        rf"(\b|AP_)({kinds})\b|kinds(\.| import )({kinds.lower()})\b", path.read_text()
    )


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    paths = list((ADDON / layer).rglob("*.py"))
    assert paths
    for path in paths:
        for imported in imported_by(path):
            assert imported.relative_to(ADDON).parts[0] in allowed, (path, imported)


@pytest.mark.parametrize("layer", WITHOUT_BLENDER)
def test_the_lower_layers_need_no_blender(layer):
    for path in (ADDON / layer).rglob("*.py"):
        for node in nodes_of(path):
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert BLENDER_MODULES.isdisjoint(name.split(".")[0] for name in names), path


def test_no_imports_form_a_cycle():
    order = TopologicalSorter({path: set(imported_by(path)) for path in SOURCES}).static_order()
    assert set(order) == set(SOURCES)


def test_no_folder_has_over_fifteen_source_files():
    counts = Counter(path.parent for path in SOURCES + SHADERS if path.name != "__init__.py")
    assert not {folder: count for folder, count in counts.items() if count > 15}


def test_no_two_classes_share_a_name():
    classes = (node for path in SOURCES for node in nodes_of(path) if type(node) is ast.ClassDef)
    assert not [name for name, count in Counter(c.name for c in classes).items() if count > 1]


def test_at_most_twenty_files_name_a_particular_kind():
    naming = [str(path.relative_to(ROOT)) for path in SOURCES + SHADERS if names_a_kind(path)]
    assert len(naming) <= 20, "\n".join(naming)


@pytest.mark.parametrize("layer", ["", "ui"])
def test_under_a_tenth_of_annotations_contain_any(layer):
    untyped = names_for_any()
    texts = [text for path in (ADDON / layer).rglob("*.py") for text in annotations_of(path)]
    vague = [text for text in texts if not untyped.isdisjoint(re.findall(r"\w+", text))]
    assert len(vague) < 0.1 * len(texts)
