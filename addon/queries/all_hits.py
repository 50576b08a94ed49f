"""The all-hits modes: collects a wavefront's crossings and sorts them. Runs compiled or not."""

from ..bvh.leaves import QUEUE_COUNT, TRIANGLE_QUEUE
from ..bvh.workspace import ALL_HITS_THROUGH, ROW, WAVEFRONT, LeafTests, RayQuery, Results
from ..kernels.precision import FAR
from ..kernels.triangle import BORROWED
from .leaf_tests import OPEN, SIDE_BITS, WITHIN

# A crossing's key is its shape, then its ray's slot, then its side.
SHAPE_SHIFT = SIDE_BITS + (WAVEFRONT - 1).bit_length()


def collect_crossings(query: RayQuery, tests: LeafTests, count: int, room: int) -> int:
    """Adds the leaf tests' hits to the `count` listed. Returns the new count, even past `room`."""
    is_through = query.mode[0] == ALL_HITS_THROUGH
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + tests.counts[queue]):
            slot, side = tests.slots[place], tests.sides[place]
            stop = 0.5 * FAR if is_through else tests.best_distances[slot]
            # A ray along the inside of an infinite cylinder leaves it at FAR.
            is_wanted = (tests.distances[place] <= stop) | (is_through & (side & WITHIN != 0))
            key = tests.shapes[slot] << SHAPE_SHIFT | slot << SIDE_BITS
            is_counted = (not is_through) | (side & OPEN == 0)
            is_owned = (queue != TRIANGLE_QUEUE) | (side & BORROWED == 0)
            at, kept = min(count, room), side & ~(WITHIN | OPEN)
            query.distances[at], query.keys[at] = tests.distances[place], key | kept
            count += is_wanted & is_owned & is_counted
            at = min(count, room)
            query.distances[at], query.keys[at] = tests.exits[place], key | tests.exit_sides[place]
            count += (tests.exits[place] <= stop) & is_counted
    return count


def order_crossings(
    query: RayQuery,
    results: Results,
    tests: LeafTests,
    rays: tuple[int, int],
    rows: tuple[int, int],
) -> None:
    """Moves the listed crossings to `results`, with their keys in place of their shapes.

    `rays` and `rows` are each the first and a count.
    """
    (first, ray_count), (row, count) = rays, rows
    ends = tests.winners
    for slot in range(ray_count):
        query.counts[first + slot] = 0
    for at in range(count):
        query.counts[first + (query.keys[at] >> SIDE_BITS & WAVEFRONT - 1)] += 1
    total = 0
    for slot in range(ray_count):
        ends[slot] = total
        total += query.counts[first + slot]
    for at in range(count):
        slot = query.keys[at] >> SIDE_BITS & WAVEFRONT - 1
        results.distance[row + ends[slot]] = query.distances[at]
        results.shape[row + ends[slot]] = query.keys[at]
        ends[slot] += 1
    for slot in range(ray_count):
        _sort(results, row + ends[slot] - query.counts[first + slot], row + ends[slot])


def take_rows(results: Results, tests: LeafTests, row: int, count: int) -> None:
    """Readies some ordered crossings for `hit_attributes`."""
    for item in range(count):
        key = results.shape[row + item]
        results.shape[row + item] = tests.best_shapes[item] = key >> SHAPE_SHIFT
        tests.best_sides[item] = key & 2**SHAPE_SHIFT - 1
        tests.best_distances[item], tests.winners[item] = results.distance[row + item], item


def _sort(results: Results, start: int, end: int) -> None:
    """Shell's sort. Most rays find their few crossings nearly in order."""
    distances, keys, step = results.distance, results.shape, 1
    while 16 * step < end - start:
        step = 3 * step + 1
    while step > 0:
        for row in range(start + step, end):
            distance, key, at = distances[row], keys[row], row - step
            while at >= start and (
                distances[at] > distance or (distances[at] == distance and keys[at] > key)
            ):
                distances[at + step], keys[at + step] = distances[at], keys[at]
                at -= step
            distances[at + step], keys[at + step] = distance, key
        step //= 3
