"""Stale machine code must never run: the cache's key covers every file that is compiled."""

import ast
from functools import cache
from pathlib import Path

from checkout import ROOT

from analytic_primitives.addon.jit import compiler, simd_llvm, switch_llvm

ADDON = ROOT / "addon"


@cache
def statements(path):
    return ast.parse(path.read_text()).body


def names_in(node, context=ast.Load):
    names = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, context)}


def sources_of(path, name):
    """The (file, name) pairs that a module's function, class, constant or import is made from."""
    for node in statements(path):
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            for alias in node.names:
                if name == (alias.asname or alias.name):
                    assert not base.is_dir(), f"{path} compiles through the module {name}"
                    yield base.with_suffix(".py"), alias.name
        elif name in ({node.name} if hasattr(node, "name") else names_in(node, ast.Store)):
            yield from ((path, used) for used in names_in(node))


def routines():
    for path in ADDON.rglob("*.py"):
        if "Routine(" in path.read_text():
            for node in (node for top in statements(path) for node in ast.walk(top)):
                if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Routine"):
                    yield path, ast.unparse(node.args[0])


def compiled_files():
    """All that the routines reach, and the modules that tell Numba how to compile it."""
    reached, pending = set(), set(routines())
    while pending:
        reached |= pending
        pending = {source for pair in pending for source in sources_of(*pair)} - reached
    teachers = {Path(module.__file__) for module in (compiler, simd_llvm, switch_llvm)}
    return {path for path, _ in reached} | teachers


def test_editing_any_compiled_file_changes_the_key(monkeypatch):
    files, before, read = compiled_files(), compiler.source_key(), cache(Path.read_bytes)
    # Reached only as a constant, through the table of kinds, and as a kernel's callee.
    assert {"limits.py", "cylinder.py", "quartic.py"} <= {path.name for path in files}

    def key_after_editing(edited):
        monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path == edited))
        return compiler.source_key()

    assert key_after_editing(None) == before
    assert not [path for path in files if key_after_editing(path) == before]
