"""Times `World.cast` against triangle tracers on the same shapes, and prints Markdown tables.

Exits with an error if they disagree on what is hit, or if Open3D wins the default row.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tools"))
from checkout import import_checkout

import_checkout()

import scenes
from peers import Peer, available_peers
from tessellation import Mesh, tessellate

import analytic_primitives as ap
from analytic_primitives.addon.core import engine
from analytic_primitives.addon.core.arguments import Array

OURS = "World"
SCENES = {"cloud": scenes.cloud, "rods": scenes.rods, "clusters": scenes.clusters}
SIZES = (100, 10_000, 100_000)
RAYS = {"random": scenes.random_rays, "camera": scenes.camera_rays}
# Rods get fewer rays because the peers take tens of microseconds over each.
RAY_COUNTS = {"cloud": 1_000_000, "rods": 90_000, "clusters": 1_000_000}
DEFAULT_ROW = ("cloud", 10_000, "random")
REPEATS = 5

# Facets lie up to 1% of a radius inside the surface, so the peers lose some grazing hits.
LEAST_AGREEMENT = 0.98
# The most that the median distance to a shared hit may differ, as a share of that distance.
DISTANCE_TOLERANCE = 0.01


class Row(NamedTuple):
    scene: str
    size: int
    rays: str
    speeds: dict[str, float]  # millions of rays a second
    builds: dict[str, float]  # seconds
    agreement: float  # the least share of rays on which a peer names the same shape

    @property
    def lead(self) -> float:
        return self.speeds[OURS] / max(speed for name, speed in self.speeds.items() if name != OURS)


def seconds(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def agreement(hits: ap.Hits, mesh: Mesh, distance: Array, triangle: Array) -> float:
    """The share of rays on which a peer names our shape. Exits if the answers are not alike."""
    index = np.where(np.isfinite(distance), mesh.shape_index.take(triangle, mode="clip"), -1)
    share = float(np.mean(index == hits.index))
    shared = hits.hit & (index == hits.index)
    gap = np.median(np.abs(distance[shared] / hits.distance[shared] - 1.0))
    if not (share >= LEAST_AGREEMENT and gap <= DISTANCE_TOLERANCE):
        sys.exit(f"A peer disagrees: same shape on {share:.1%} of rays, distances off by {gap:.1%}")
    return share


def measure(
    name: str, size: int, ray_kinds: Iterable[str], peer_types: list[type[Peer]], threads: int
) -> Iterator[Row]:
    scene = SCENES[name](size)
    mesh, world = tessellate(scene.shapes), ap.World(scene.shapes)
    builds = {OURS: min(seconds(partial(ap.World, scene.shapes)) for _ in range(REPEATS))}
    peers = {}
    for peer_type in peer_types:
        start = time.perf_counter()
        peers[peer_type.__name__] = peer_type(mesh, threads)
        builds[peer_type.__name__] = time.perf_counter() - start

    for ray_kind in ray_kinds:
        print(f"Timing {name}, {size:,} shapes, {ray_kind} rays", file=sys.stderr)
        rays = RAYS[ray_kind](scene, RAY_COUNTS[name])
        casts = {label: peer.prepare(*rays, ray_kind == "camera") for label, peer in peers.items()}
        # These first casts also get everyone's compiling done.
        hits = world.cast(*rays)
        share = min(agreement(hits, mesh, *cast()) for cast in casts.values())
        # Taking turns spreads the machine's noise evenly.
        jobs: dict[str, Callable[[], object]] = {OURS: partial(world.cast, *rays), **casts}
        best = np.min([list(map(seconds, jobs.values())) for _ in range(REPEATS)], axis=0)
        speeds = dict(zip(jobs, len(hits) / best / 1e6, strict=True))
        yield Row(name, size, ray_kind, speeds, builds, share)


def print_table(heading: list[str], lines: Iterable[list[str]]) -> None:
    for cells in [heading, ["---"] * len(heading), *lines]:
        print(f"| {' | '.join(cells)} |")
    print()


def print_casts(rows: list[Row], threads: int) -> None:
    print(f"Millions of rays a second, on {threads} thread{'s' * (threads > 1)}:\n")
    print_table(
        ["Scene", "Shapes", "Rays", *rows[0].speeds, "Times the fastest peer", "Same shape"],
        (
            [row.scene, f"{row.size:,}", row.rays]
            + [f"{speed:#.3g}" for speed in row.speeds.values()]
            + [f"{row.lead:.2f}", f"{row.agreement:.1%}"]
            for row in rows
        ),
    )


def print_builds(rows: list[Row]) -> None:
    print("Milliseconds to build:\n")
    print_table(
        ["Scene", "Shapes", *rows[0].builds, "Times faster than Open3D"],
        (
            [row.scene, f"{row.size:,}"]
            + [f"{1e3 * build:,.1f}" for build in row.builds.values()]
            + [f"{row.builds['Open3D'] / row.builds[OURS]:.0f}"]
            for row in rows
            if row.rays == "random"
        ),
    )


def print_extremes() -> None:
    """A very large build and very small casts, which the peers are not made for."""
    shapes = scenes.cloud(1_000_000).shapes
    build = min(seconds(partial(ap.World, shapes)) for _ in range(REPEATS))
    scene = scenes.cloud(10_000)
    world, count = ap.World(scene.shapes), 1000
    origins, directions = (part.tolist() for part in scenes.random_rays(scene, count))
    calls = min(
        seconds(lambda: list(map(world.first_hit, origins, directions))) for _ in range(REPEATS)
    )
    print_table(
        ["Job", "Time"],
        [
            ["Building a cloud of a million shapes", f"{build:.2f} s"],
            ["`World.first_hit` in the cloud of 10,000", f"{1e6 * calls / count:.0f} µs"],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every scene, size and kind of ray")
    parser.add_argument("--threads", type=int, default=engine.thread_count(), help="for everyone")
    options = parser.parse_args()
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    os.environ["NUMBA_NUM_THREADS"] = str(options.threads)

    peer_types = available_peers()
    cases = list(product(SCENES, SIZES)) if options.all else [DEFAULT_ROW[:2]]
    ray_kinds = list(RAYS) if options.all else [DEFAULT_ROW[2]]
    rows = [
        row
        for name, size in cases
        for row in measure(name, size, ray_kinds, peer_types, options.threads)
    ]

    print_casts(rows, options.threads)
    if options.all:
        mean = geometric_mean(row.lead for row in rows)
        print(f"The geometric mean is {mean:.2f} times the fastest peer.\n")
        print_builds(rows)
        print_extremes()
    default = next(row for row in rows if row[:3] == DEFAULT_ROW)
    if default.speeds[OURS] <= default.speeds["Open3D"]:
        sys.exit("World.cast is not faster than Open3D on the default row")


if __name__ == "__main__":
    main()
