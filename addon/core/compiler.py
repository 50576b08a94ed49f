"""Compiles the traversal and the kernels with Numba, leaving the plain functions as they are."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.extending import register_jitable
from numba.misc.appdirs import user_cache_dir

from . import lanes, vector_lanes  # noqa: F401  (importing vector_lanes registers it)

# Nothing compiled allocates, so reference counting (_nrt) would only cost time.
OPTIONS = {"error_model": "numpy", "_nrt": False}

_registered: set[Callable[..., Any]] = set()


def compile_for(function: FunctionType, example: tuple[Any, ...], cache: Path | None) -> Any:
    """`function` as machine code for arguments like `example`, from the cache if it is there."""
    _register_callees(function)
    root = numba.config.CACHE_DIR or cache or user_cache_dir("analytic_primitives", False)
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(Path(root, _source_key()))
    try:
        compiled = numba.njit(cache=True, nogil=True, **OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = users_choice
    compiled.compile(tuple(map(numba.typeof, example)))
    return compiled


def _register_callees(function: FunctionType) -> None:
    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        is_new = inspect.isfunction(callee) and callee not in _registered
        if is_new and callee.__module__ != lanes.__name__:
            _registered.add(callee)
            register_jitable(forceinline=True, **OPTIONS)(callee)
            _register_callees(callee)


def _source_key() -> str:
    """Numba's own key misses a change in a callee's file, and a second package name."""
    addon = Path(__file__).parent.parent
    digest = hashlib.sha256(__name__.encode())
    for path in sorted([*addon.glob("kernels/*.py"), *addon.glob("core/*.py")]):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
