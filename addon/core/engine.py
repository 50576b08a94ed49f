"""Decides whether a job runs compiled or as plain Python, and spreads it over the cores."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

# From this many rays, a batch waits for the compiler. Once smaller ones add up to it, the
# compiler starts in the background and they carry on uncompiled until it is done.
WORTH_COMPILING = 256
# Rays a piece of work: long enough to hide the hand-over, short enough to stay in the cache.
CHUNK = 16_384

# Where machine code is kept between runs. None is the user's cache folder.
cache_folder: Path | None = None


class Routine:
    """A function of tuples of flat arrays, which runs compiled when that is ready or worth it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.compiled: Future[Callable[..., Any] | None] | None = None
        self.rays_seen = 0

    def __call__(self, job_size: int, *groups: Any) -> Any:
        self.rays_seen += job_size
        if self.compiled is None and self.rays_seen >= WORTH_COMPILING:
            self.compiled = _compiler_thread().submit(_compile, self.function, groups)
        if self.compiled and (self.compiled.done() or job_size >= WORTH_COMPILING):
            machine_code = self.compiled.result()
            if machine_code:
                return machine_code(*groups)
        # A memoryview yields Python numbers, which are several times faster than NumPy's.
        return self.function(*(group._make(map(memoryview, group)) for group in groups))


def for_each_chunk(count: int, work: Callable[[slice], None]) -> None:
    """Calls `work` on every core with slices that cover `count` rows. Errors come in row order."""
    if count <= CHUNK:
        work(slice(0, count))
        return
    chunks = (slice(start, min(start + CHUNK, count)) for start in range(0, count, CHUNK))
    with ThreadPoolExecutor(thread_count()) as pool:
        for _ in pool.map(work, chunks):
            pass


def thread_count() -> int:
    """NUMBA_NUM_THREADS if it is set, else the cores that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS", usable or 1))


@cache
def _compiler_thread() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1)


def _compile(function: Any, example: tuple[Any, ...]) -> Callable[..., Any] | None:
    try:
        from .compiler import compile_for
    except ImportError:  # Numba is optional, and refuses to load beside a NumPy that is too new.
        return None
    return compile_for(function, example, cache_folder)  # type: ignore[no-any-return]
