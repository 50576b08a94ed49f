"""Times `World.cast` against triangle tracers on the same shapes, and prints Markdown tables.

Exits with an error if they disagree on what is hit, or if Open3D wins a row.
"""

import argparse
import os
import sys
import time
from collections.abc import Iterable
from functools import partial
from itertools import product
from statistics import geometric_mean
from typing import NamedTuple

import timing

# isort: split
import numpy as np
import scenes
from peers import Peer, available_peers
from tessellation import Mesh, tessellate

import analytic_primitives as ap
from analytic_primitives.addon.geometry.arrays import FloatArray, IntArray
from analytic_primitives.addon.jit.threads import thread_count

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


class Turn(NamedTuple):
    """One peer and `World` side by side. Speeds are in millions of rays a second."""

    theirs: float
    ours: float
    ours_alone: float  # on one thread
    agreement: float


class Row(NamedTuple):
    scene: str
    size: int
    rays: str
    turns: dict[str, Turn]
    builds: dict[str, float]  # seconds

    @property
    def closest_turn(self) -> Turn:
        return min(self.turns.values(), key=lambda turn: turn.ours / turn.theirs)

    @property
    def lead(self) -> float:
        return self.closest_turn.ours / self.closest_turn.theirs

    @property
    def scaling(self) -> float:
        turns = self.turns.values()
        return max(turn.ours for turn in turns) / max(turn.ours_alone for turn in turns)


def agreement(hits: ap.Hits, mesh: Mesh, distance: FloatArray, triangle: IntArray | None) -> float:
    """The share of rays on which a peer names our shape, or hits if it names none. Exits if low."""
    index = hits.index.clip(0) if triangle is None else mesh.shape_index.take(triangle, mode="clip")
    is_same = np.where(np.isfinite(distance), index, -1) == hits.index
    share, shared = float(is_same.mean()), hits.hit & is_same
    error = np.median(np.abs(distance[shared] / hits.distance[shared] - 1.0))
    if not (share >= LEAST_AGREEMENT and error <= DISTANCE_TOLERANCE):
        sys.exit(
            f"A peer disagrees: same shape on {share:.1%} of rays, distances off by {error:.1%}"
        )
    return share


def cast_on(threads: int, world: ap.World, rays: tuple[FloatArray, FloatArray]) -> ap.Hits:
    os.environ["NUMBA_NUM_THREADS"] = str(threads)
    return world.cast(*rays)


def measure(
    name: str, size: int, ray_kinds: Iterable[str], peer_types: list[type[Peer]], threads: int
) -> list[Row]:
    scene = SCENES[name](size)
    mesh, world = tessellate(scene.shapes), ap.World(scene.shapes)
    builds = {OURS: timing.best_of(REPEATS, partial(ap.World, scene.shapes))[0]}
    rows = [Row(name, size, kind, {}, builds) for kind in ray_kinds]
    # One peer at a time, as each holds gigabytes for the largest scenes.
    for peer_type in peer_types:
        print(f"Timing {name}, {size:,} shapes, {peer_type.__name__}", file=sys.stderr)
        start = time.perf_counter()
        peer = peer_type(mesh, threads)
        builds[peer_type.__name__] = time.perf_counter() - start
        for row in rows:
            rays = RAYS[row.rays](scene, RAY_COUNTS[name])
            cast = peer.prepare(*rays, row.rays == "camera")
            ours, alone = (partial(cast_on, count, world, rays) for count in (threads, 1))
            # These first casts also get everyone's compiling done.
            share = agreement(ours(), mesh, *cast())
            best = timing.best_of(REPEATS, cast, ours, alone)
            row.turns[peer_type.__name__] = Turn(*(len(rays[0]) / best / 1e6), share)
        del peer, cast
    return rows


def print_casts(rows: list[Row], threads: int) -> None:
    print(f"Millions of rays a second, on {threads} thread{'s' * (threads > 1)}:\n")
    timing.print_table(
        ["Scene", "Shapes", "Rays", OURS, *rows[0].turns, "Lead", "Over one thread", "Agreement"],
        (
            [row.scene, f"{row.size:,}", row.rays, f"{row.closest_turn.ours:#.3g}"]
            + [f"{turn.theirs:#.3g}" for turn in row.turns.values()]
            + [f"{row.lead:.2f}", f"{row.scaling:.2f}"]
            + [f"{min(turn.agreement for turn in row.turns.values()):.1%}"]
            for row in rows
        ),
    )


def print_builds(rows: list[Row]) -> None:
    print("Milliseconds to build:\n")
    timing.print_table(
        ["Scene", "Shapes", *rows[0].builds, "Times faster than Open3D"],
        (
            [row.scene, f"{row.size:,}"]
            + [f"{1e3 * build:,.1f}" for build in row.builds.values()]
            + [f"{row.builds['Open3D'] / row.builds[OURS]:.0f}"]
            for row in rows
            if row.rays == "random"
        ),
    )


def print_profiles(rows: list[Row], threads: int) -> None:
    def cells(row: Row) -> list[str]:
        scene = SCENES[row.scene](row.size)
        world, rays = ap.World(scene.shapes), RAYS[row.rays](scene, RAY_COUNTS[row.scene])
        idle = partial(world.cast, *rays, max_distance=0.0)
        jobs = partial(cast_on, threads, world, rays), partial(world.occluded, *rays), idle
        rate = 1e6 * row.closest_turn.theirs
        times = [*timing.best_of(REPEATS, *jobs), len(rays[0]) / rate]
        return [row.scene, f"{row.size:,}", row.rays, *(f"{1e3 * time:.1f}" for time in times)]

    print("Milliseconds, where a peer is faster:\n")
    heading = ["Scene", "Shapes", "Rays", "`cast`", "`occluded`", "`cast`, no reach", "The peer"]
    timing.print_table(heading, map(cells, rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every scene, size and kind of ray")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=SCENES, help="with --all")
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES, help="with --all")
    parser.add_argument("--threads", type=int, default=thread_count(), help="for everyone")
    options = parser.parse_args()
    if options.threads < 1:
        parser.error("--threads must be at least 1")

    peer_types = available_peers(options.threads == thread_count())
    cases = product(options.scenes, options.sizes) if options.all else [DEFAULT_ROW[:2]]
    ray_kinds = list(RAYS) if options.all else [DEFAULT_ROW[2]]
    rows = [
        row
        for name, size in cases
        for row in measure(name, size, ray_kinds, peer_types, options.threads)
    ]

    print_casts(rows, options.threads)
    print(f"The geometric mean of the leads is {geometric_mean(row.lead for row in rows):.2f}.\n")
    print_builds(rows)
    if behind := [row for row in rows if row.lead < 1]:
        print_profiles(behind, options.threads)
    if any(row.turns["Open3D"].ours <= row.turns["Open3D"].theirs for row in rows):
        sys.exit("World.cast is not faster than Open3D in every row")


if __name__ == "__main__":
    main()
