"""`occluded`, `cast_all` and `passages` against trying every shape, and what all queries share."""

import pickle
from functools import cache
from math import inf

import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.geometry import records
from analytic_primitives.addon.geometry.records import read_record
from analytic_primitives.addon.jit.threads import CHUNK, map_chunks
from analytic_primitives.addon.kernels.precision import FAR
from analytic_primitives.addon.kernels.span import WALL
from analytic_primitives.addon.kernels.vector import Vec3, unit_or
from analytic_primitives.addon.queries.surface import cross_shape
from support.many_shapes import RAY_COUNT, SCENES, assert_same_rows, mixed, points

NAMES = ["cloud", "nested", "infinite cylinders", "touching boxes", "some singular"]
RAY_QUERIES = ["cast", "occluded", "cast_all", "passages"]
QUERIES = [*RAY_QUERIES, "contains", "closest"]
BALL = ap.sphere((0, 0, 0), 1)


@cache
def solved(name):
    """A world, rays, their options, and rows of ray, index and span for all that they meet."""
    shapes, origins, directions = SCENES[name]()
    random = np.random.default_rng(4)
    start = random.choice([0.0, 0.0, 2.0], RAY_COUNT)
    stop = start + random.choice([inf, inf, 6.0], RAY_COUNT)
    mask = random.random(len(shapes)) < 0.8
    table, is_regular = records.pack_records(shapes)
    flat = table.ravel().tolist()
    placed = {i: read_record(flat, i) for i in np.flatnonzero(is_regular & mask).tolist()}
    spans = []
    for ray, (origin, given) in enumerate(zip(origins.tolist(), directions.tolist(), strict=True)):
        line = Vec3(*origin), unit_or(Vec3(*given), None)
        found = ((index, cross_shape(shape, *line, 0.0)[1]) for index, shape in placed.items())
        spans += [(ray, index, span) for index, span in found if span.entry <= span.exit]
    options = {"min_distance": start, "max_distance": stop, "mask": mask}
    return ap.World(shapes), (origins, directions), options, spans


def crossings_of(name):
    world, _, options, spans = solved(name)
    return sorted(
        (ray, t, index, is_exit)
        for ray, index, span in spans
        for t, face, is_exit in ((span.entry, span.entry_face, 0), (span.exit, span.exit_face, 1))
        if options["min_distance"][ray] <= t <= min(options["max_distance"][ray], 0.5 * FAR)
        and (world.shapes.caps[index] or face == WALL)
    )


def ask(world, query, starts, **options):
    given = (starts, (0, 0, 1)) if query in RAY_QUERIES else (starts,)
    return getattr(world, query)(*given, **options)


@pytest.mark.parametrize("name", NAMES)
def test_every_crossing_is_listed_in_order(name, each_mode):
    world, rays, options, _ = solved(name)
    found = world.cast_all(*rays, **options)
    listed = np.column_stack([found.ray, found.distance, found.index, found.backface])
    np.testing.assert_array_equal(listed, crossings_of(name))
    assert len(found) > RAY_COUNT / 2
    np.testing.assert_array_equal(found.offsets, found.ray.searchsorted(np.arange(RAY_COUNT + 1)))
    first = world.cast(*rays, **options)
    assert_same_rows(found, world_rows(first, first.hit), found.offsets[:-1][first.hit])


def world_rows(hits, rows):
    names = ("hit", "index", "distance", "backface", "position", "normal")
    return ap.Hits(bodies=hits.bodies, **{name: getattr(hits, name)[rows] for name in names})


def test_each_crossing_has_the_surface_that_a_cast_at_it_finds(each_mode):
    world, (origins, directions), _, _ = solved("cloud")
    found = world.cast_all(origins, directions)
    again = world.cast(origins[found.ray], directions[found.ray], min_distance=found.distance)
    assert_same_rows(found, again)


@pytest.mark.parametrize("name", NAMES)
def test_occluded_is_whether_anything_is_crossed(name, each_mode):
    world, rays, options, _ = solved(name)
    crossed = sorted({ray for ray, *_ in crossings_of(name)})
    assert np.flatnonzero(world.occluded(*rays, **options)).tolist() == crossed


@pytest.mark.parametrize("name", NAMES)
def test_passages_are_the_spans_of_closed_shapes_cut_to_the_range(name, each_mode):
    world, rays, options, spans = solved(name)
    start, stop = options["min_distance"], options["max_distance"]
    cut = [
        (
            ray,
            max(span.entry, start[ray]),
            index,
            min(span.exit if span.exit < FAR else inf, stop[ray]),
        )
        for ray, index, span in spans
        if world.shapes.caps[index]
    ]
    found = world.passages(*rays, **options)
    listed = np.column_stack([found.ray, found.entry, found.index, found.exit])
    np.testing.assert_array_equal(listed, sorted(row for row in cut if row[1] <= row[3]))


def test_a_passage_may_lie_wholly_inside(each_mode):
    pipe = ap.infinite_cylinder((0, 0, 0), (0, 0, 1), 1)
    found = ap.World([BALL, pipe]).passages((0, 0, 0), (0, 0, 1), max_distance=[0.5, inf])
    assert found.length.tolist() == [0.5, 0.5, 1, inf]


def pictures(shapes):
    """Rows of neighbouring rays: from outside, from within, parallel, and spinning."""
    middle, size = shapes.center[len(shapes) // 2], 3 * shapes.extents[len(shapes) // 2].max()
    u, v = (side.reshape(-1, 1) for side in np.meshgrid(np.linspace(-1, 1, 97), [-0.1, 0.0, 0.2]))
    flat = u * (1, 0, 0) + v * (0, 1, 0)
    turn = np.hstack([np.cos(0.3 * u), np.sin(0.3 * u), v])
    eye = middle + size * np.array([3, -2, 4])
    yield eye, middle + size * flat - eye
    yield middle, 0.2 * flat + (0, 0, 1)
    yield middle + 0.2 * size * flat + (0, 0, size), np.tile((0, 0, -1e-200), (len(u), 1))
    yield middle - size * turn, turn * 1e200


@pytest.mark.parametrize("name", [name for name in SCENES if name != "beyond float32"])
def test_neighbouring_rays_get_the_answers_of_lone_ones(name, compiled):
    shapes = SCENES[name]()[0]
    shapes = shapes[records.pack_records(shapes)[1]]
    world, size = ap.World(shapes), shapes.extents[len(shapes) // 2].max()
    for origins, directions in pictures(shapes):
        origins = np.broadcast_to(origins, directions.shape)
        # Every other ray is turned about, so that no packet is narrow.
        scattered = origins.repeat(2, axis=0), np.stack([directions, -directions], 1).reshape(-1, 3)
        for reach in (inf, 20 * size):
            expected = world.cast(origins, directions, max_distance=reach)
            lone = world.cast(*scattered, max_distance=reach)
            assert_same_rows(lone, expected, slice(None, None, 2))
        counts = np.diff(world.cast_all(*scattered).offsets)[::2]
        np.testing.assert_array_equal(np.diff(world.cast_all(origins, directions).offsets), counts)


@pytest.mark.parametrize("seed", range(4))
def test_a_narrow_frustum_keeps_the_shapes_that_it_grazes(seed, compiled):
    matrices = np.tile(np.eye(4), (10, 1, 1))
    matrices[:, :3, :3] += 0.2 * seed * np.random.default_rng(seed).normal(size=(10, 3, 3))
    world = ap.World(mixed(points(10, 2.0, seed), 0.5, seed).transformed(matrices))
    spots = np.stack(np.meshgrid(*[np.linspace(-4, 4, n) for n in (1024, 60)], 0.0), -1).reshape(
        -1, 3
    )
    eye, order = np.array([1, 2, 9]), np.random.default_rng(0).permutation(len(spots))
    for rays in (np.broadcast_arrays(eye, spots - eye), np.broadcast_arrays(spots + eye, -eye)):
        shuffled = world.cast(*(column[order] for column in rays))
        assert_same_rows(world.cast(*rays), shuffled, order)


def test_packets_run_uncompiled_too(uncompiled):
    world = ap.World(mixed(points(150, 3.0), 0.4))
    origin, directions = next(pictures(world.shapes))
    lone = [world.first_hit(origin, direction) for direction in directions]
    assert world.cast(origin, directions).index.tolist() == [h.index if h else -1 for h in lone]


@pytest.mark.parametrize("name", SCENES)
def test_a_refitted_world_answers_as_a_new_one(name, compiled):
    shapes, *rays = SCENES[name]()
    before = ap.World(mixed(points(len(shapes), seed=11), 1.0))
    old = before.cast(points(500), points(500, seed=2))
    moved = before.refit(shapes)
    assert_same_rows(moved.cast(*rays), ap.World(shapes).cast(*rays))
    np.testing.assert_array_equal(before.cast(points(500), points(500, seed=2)).index, old.index)
    if name != "some singular":
        np.testing.assert_array_equal(*(w.bvh().children.clip(0) for w in (moved, before)))


def test_a_refit_is_as_tight_as_a_build():
    world = ap.World(mixed(points(3000), 0.3))
    np.testing.assert_array_equal(world.refit(world.shapes).bvh().aabbs, world.bvh().aabbs)
    with pytest.raises(ValueError, match=r"^shapes must"):
        world.refit(BALL)


@pytest.mark.parametrize("query", QUERIES)
def test_queries_take_no_rows_and_no_shapes(query, uncompiled):
    assert len(ask(ap.World(BALL), query, np.empty((0, 3)))) == 0
    found = ask(pickle.loads(pickle.dumps(ap.World([]))), query, (0, 0, 0))
    assert not np.any(found if isinstance(found, np.ndarray) else found.index >= 0)


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize(
    "options", [{"mask": [True, False]}, {"mask": [2]}, {"include": []}, {"progress": 3}]
)
def test_a_bad_option_is_named(query, options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} "):
        ask(ap.World(BALL), query, (0, 0, 0), **options)


@pytest.mark.parametrize("query", QUERIES)
def test_the_first_bad_row_is_named(query, compiled, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    starts, row = np.zeros((3 * CHUNK, 3)), CHUNK + 700
    starts[[row, -1]] = np.nan
    with pytest.raises(ValueError, match=rf"^(origins|points) must .* row {row} is"):
        ask(ap.World(ap.sphere((0, 0, 0), np.arange(1, 9))), query, starts)


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("threads", ["1", "3"])
def test_progress_counts_up_and_can_cancel(query, threads, compiled, monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
    world, count, heard = ap.World(BALL), 2 * CHUNK + 5, []
    ask(world, query, points(count), progress=lambda *told: heard.append(told))
    done, totals = np.transpose(heard)
    assert len(done) > 2 and (np.diff(done) > 0).all() and {done[-1], *totals} == {count}

    def cancel(_done, _total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ask(world, query, points(count), progress=cancel)


def test_cancelling_starts_no_more_chunks(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    started = []

    def work(part):
        started.append(np.sort(np.sin(np.arange(100_000.0)))[0])

    with pytest.raises(ZeroDivisionError):
        map_chunks(2000 * CHUNK, work, lambda done, total: 1 / 0)
    assert 0 < len(started) < 1000
