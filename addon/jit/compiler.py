"""Compiles the traversal and the kernels with Numba, leaving the plain functions as they are."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import TypeVar, TypeVarTuple

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher
from numba.extending import overload
from numba.misc.appdirs import user_cache_dir

from ..kernels.crossing import first_crossing
from ..kernels.distance.ellipsoid import ellipsoid_normal, principal_axes
from ..kernels.distance.quartic import half_turn_roots
from ..kinds.switch import SWITCHES
from . import simd, simd_llvm
from .sources import source_digest
from .switch_llvm import register_switch

# Nothing compiled allocates, so reference counting (_nrt) would only cost time.
OPTIONS = {"error_model": "numpy", "_nrt": False}
# LLVM merges several returns of a tuple that holds a bool into a value that it cannot vectorise.
# Inlining before LLVM sees the function avoids that. Their callers must write to no array: Numba
# drops stores that it takes for dead after inlining.
INLINED_EARLY = (first_crossing,)
# These are long, and several kinds call them. A copy at each call would only slow the compiler.
NOT_INLINED = (ellipsoid_normal, half_turn_roots, principal_axes)
# The folders whose functions and constants end up in machine code.
COMPILED_LAYERS = ("kernels", "kinds", "geometry", "jit", "bvh", "queries")

Groups = TypeVarTuple("Groups")
Result = TypeVar("Result")

_registered: set[Callable[..., object]] = set()
_dispatchers: list[Dispatcher] = []  # They own the machine code.


def compile_for(
    function: Callable[[*Groups], Result], example: tuple[*Groups], cache: Path | None
) -> Callable[[*Groups], Result]:
    """`function` as machine code for arguments like `example`, from the cache if it is there."""
    with global_compiler_lock:
        _register_callees(function)
        dispatcher = _caching_dispatcher(function, cache)
        _dispatchers.append(dispatcher)
        # Numba's dispatch is bypassed: it is slow for tuples, and after a reload of the add-on it
        # takes the new tuple classes for the old ones.
        compiled: Callable[[*Groups], Result] = dispatcher.compile(
            tuple(map(numba.typeof, example))
        )
        return compiled


def _caching_dispatcher(function: Callable[..., object], cache: Path | None) -> Dispatcher:
    root = numba.config.CACHE_DIR or cache or user_cache_dir("analytic_primitives", False)
    folder = Path(root, source_key())
    users_choice, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        jit = numba.njit(cache=_is_writable(folder), nogil=True, no_cfunc_wrapper=True, **OPTIONS)
        return jit(function)
    finally:
        numba.config.CACHE_DIR = users_choice


def _register_callees(function: Callable[..., object]) -> None:
    for callee in _callees(function):
        if callee not in _registered:
            _register(callee)
            _register_callees(callee)


def _callees(function: Callable[..., object]) -> list[Callable[..., object]]:
    if function in SWITCHES:
        return list(SWITCHES[function])
    named = map(function.__globals__.get, function.__code__.co_names)
    return [f for f in named if isinstance(f, FunctionType) and f.__module__ != simd.__name__]


def _register(function: Callable[..., object]) -> None:
    _registered.add(function)
    if function in SWITCHES:
        register_switch(function, SWITCHES[function])
        return
    twin = FunctionType(function.__code__, {**function.__globals__, "sqrt": simd_llvm.sqrt})
    overload(
        function,
        jit_options={"forceinline": function not in NOT_INLINED, **OPTIONS},
        strict=False,
        inline="always" if function in INLINED_EARLY else "never",
    )(lambda *_arguments, **_keywords: twin)


def _is_writable(folder: Path) -> bool:
    """Where it is not, Numba would write beside the source, under a key that can go stale."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def source_key() -> str:
    """Numba's own key misses a change in a callee's file, and a second package name."""
    return source_digest(COMPILED_LAYERS, __name__)
