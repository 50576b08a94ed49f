"""Decides whether a job runs compiled or as plain Python."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar, TypeVarTuple

Groups = TypeVarTuple("Groups")
Result = TypeVar("Result")

# From this many rays, a batch waits for the compiler. Uncompiled it would take as long as
# loading the machine code from the cache does.
WORTH_COMPILING = 2048
# Once smaller jobs add up to this share of that, the compiler starts in the background and they
# carry on uncompiled until it is done.
HEAD_START = 1 / 8
# Where machine code is kept between runs. None is the user's cache folder.
cache_folder: Path | None = None

_starting = Lock()
_compilations: list[Future[Any]] = []
if hasattr(os, "register_at_fork"):
    # A forked process has no compiler thread, and would wait for its result for ever.
    os.register_at_fork(before=lambda: wait(_compilations))


class Routine(Generic[*Groups, Result]):
    """A function of named tuples of flat arrays, run compiled when that is ready or worth it.

    The arrays must be contiguous, and have the same dtypes in every call: that is not checked.
    """

    def __init__(self, function: Callable[[*Groups], Result]) -> None:
        self.function = function
        self.compiled: Future[Callable[[*Groups], Result] | None] | None = None
        self.rays_seen = 0

    def __call__(self, job_size: int, *groups: *Groups) -> Result:
        self.rays_seen += job_size
        if self.compiled is None and self.rays_seen >= HEAD_START * WORTH_COMPILING:
            self._start_compiling(groups)
        if self.compiled and (job_size >= WORTH_COMPILING or self.compiled.done()):
            machine_code = self.compiled.result()
            if machine_code:
                return machine_code(*groups)
        return self.function(*_as_memoryviews(groups))

    def _start_compiling(self, example: tuple[*Groups]) -> None:
        with _starting:
            if self.compiled is None:
                thread = ThreadPoolExecutor(1)
                self.compiled = thread.submit(_compile, self.function, example)
                _compilations.append(self.compiled)
                thread.shutdown(wait=False)


def _as_memoryviews(groups: Any) -> Any:
    """A memoryview yields Python numbers, which are several times faster than NumPy's."""
    return [group._make(array.data for array in group) for group in groups]


def _compile(
    function: Callable[[*Groups], Result], example: tuple[*Groups]
) -> Callable[[*Groups], Result] | None:
    try:
        from .compiler import compile_for
    except ImportError:  # Numba is optional, and refuses to load beside a NumPy that is too new.
        return None
    return compile_for(function, example, cache_folder)
