"""Cuts a job into chunks, and spreads them over the cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TypeVar

Part = TypeVar("Part")
# Is told how many rows are done, and how many there are.
Progress = Callable[[int, int], object] | None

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
