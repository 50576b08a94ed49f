"""What the benchmarks of queries share. Importing it makes the checkout `analytic_primitives`."""

import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from checkout import import_checkout

import_checkout()

# Some libraries' threads spin for a while after a job, which would slow the next one's.
REST = 0.04


def best_of(repeats: int, *jobs: Callable[[], object]) -> NDArray[np.float64]:
    """The least seconds that each job takes. Taking turns spreads the machine's noise evenly."""
    return np.min([list(map(seconds, jobs)) for _ in range(repeats)], axis=0)


def seconds(job: Callable[[], object]) -> float:
    time.sleep(REST)
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def print_table(heading: list[str], lines: Iterable[list[str]]) -> None:
    for cells in [heading, ["---"] * len(heading), *lines]:
        print(f"| {' | '.join(cells)} |", flush=True)
    print()
