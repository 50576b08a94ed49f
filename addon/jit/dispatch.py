"""Decides whether a job runs compiled or as plain Python, and spreads it over the cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

Part = TypeVar("Part")
# Is told how many rows are done, and how many there are.
Progress = Callable[[int, int], object] | None

# From this many rays, a batch waits for the compiler. Uncompiled it would take as long as
# loading the machine code from the cache does.
WORTH_COMPILING = 2048
# Once smaller jobs add up to this share of that, the compiler starts in the background and they
# carry on uncompiled until it is done.
HEAD_START = 1 / 8
# Rays a piece of work: long enough to hide the hand-over, short enough to share out evenly.
CHUNK = 32_768
LEAST_CHUNK = 4096
# Fewer rays than this are done before a thread would have started.
WORTH_THREADS = 8192
# Without Numba, this many take a tenth of a second, so progress is still heard of and Ctrl-C works.
PLAIN_CHUNK = 256
# Threads work this many chunks apart, or they would wait for the same new page of results.
RUN = 8
# NumPy takes the GIL between its steps, and more threads than this only queue for it.
MOST_NUMPY_THREADS = 4

# Where machine code is kept between runs. None is the user's cache folder.
cache_folder: Path | None = None

_starting = Lock()
_compilations: list[Future[Any]] = []
if hasattr(os, "register_at_fork"):
    # A forked process has no compiler thread, and would wait for its result for ever.
    os.register_at_fork(before=lambda: wait(_compilations))


class Routine:
    """A function of named tuples of flat arrays, run compiled when that is ready or worth it.

    The arrays must be contiguous, and have the same dtypes in every call: that is not checked.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.compiled: Future[Callable[..., Any] | None] | None = None
        self.rays_seen = 0

    def __call__(self, job_size: int, *groups: Any) -> Any:
        self.rays_seen += job_size
        if self.compiled is None and self.rays_seen >= HEAD_START * WORTH_COMPILING:
            self._start_compiling(groups)
        if self.compiled and (job_size >= WORTH_COMPILING or self.compiled.done()):
            machine_code = self.compiled.result()
            if machine_code:
                return machine_code(*groups)
        # A memoryview yields Python numbers, which are several times faster than NumPy's.
        return self.function(*(group._make(array.data for array in group) for group in groups))

    def _start_compiling(self, example: tuple[Any, ...]) -> None:
        with _starting:
            if self.compiled is None:
                thread = ThreadPoolExecutor(1)
                self.compiled = thread.submit(_compile, self.function, example)
                _compilations.append(self.compiled)
                thread.shutdown(wait=False)


def map_chunks(
    count: int, work: Callable[[slice], Part], progress: Progress = None, *, is_numpy: bool = False
) -> list[Part]:
    """Calls `work` on every core with slices that cover `count` rows. Errors come in row order.

    `progress` is called on this thread. If it raises, or Ctrl-C does, no more chunks start.
    `is_numpy` says that the work is NumPy's alone, and so as quick without Numba.
    """
    if progress is not None and not callable(progress):
        raise ValueError(f"progress must be a function of (done, total), not {progress!r}")
    if 0 < count <= PLAIN_CHUNK and progress is None:
        return [work(slice(0, count))]
    threads = thread_count() if count >= WORTH_THREADS else 1
    if is_numpy:
        size, threads = CHUNK, min(threads, MOST_NUMPY_THREADS)
    elif find_spec("numba"):
        size = min(max(-(-count // (RUN * threads)), LEAST_CHUNK), CHUNK)
    else:
        size = PLAIN_CHUNK
    chunks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
    parts = []
    with ExitStack() as stack:
        results: Iterator[Part] = map(work, chunks)
        if threads > 1:
            pool = ThreadPoolExecutor(threads)
            stack.callback(pool.shutdown, cancel_futures=True)
            order = sorted(range(len(chunks)), key=lambda at: (at // (RUN * threads), at % RUN))
            futures = {at: pool.submit(work, chunks[at]) for at in order}
            results = (futures[at].result() for at in range(len(chunks)))
        for chunk, part in zip(chunks, results, strict=True):
            parts.append(part)
            if progress is not None:
                progress(chunk.stop, count)
    return parts


def thread_count() -> int:
    """NUMBA_NUM_THREADS if it is set, else the cores that this process may use."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("NUMBA_NUM_THREADS", usable or 1))


def _compile(function: Any, example: tuple[Any, ...]) -> Callable[..., Any] | None:
    try:
        from .compiler import compile_for
    except ImportError:  # Numba is optional, and refuses to load beside a NumPy that is too new.
        return None
    return compile_for(function, example, cache_folder)
