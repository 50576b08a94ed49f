"""Collects every crossing of a wave's rays, and puts them in order. Runs compiled and not."""

from ..bvh.leaves import QUEUE_COUNT, TRIANGLE_QUEUE
from ..bvh.workspace import ROW, THROUGH, WAVE, Job, Results, Trials
from ..kernels.precision import FAR
from ..kernels.triangle import BORROWED
from .leaf_tests import SIDE_BITS, WITHIN

# A crossing's key is its shape, then its ray's slot, then its side.
SHAPE_SHIFT = SIDE_BITS + (WAVE - 1).bit_length()


def list_crossings(job: Job, trials: Trials, count: int, room: int) -> int:
    """Adds what the trials found to the `count` listed. Returns the new count, even past `room`."""
    is_through = job.question[0] == THROUGH
    for queue in range(QUEUE_COUNT):
        for place in range(ROW * queue, ROW * queue + trials.counts[queue]):
            slot, side = trials.slots[place], trials.sides[place]
            stop = 0.5 * FAR if is_through else trials.best_distances[slot]
            # A ray along the inside of an infinite cylinder leaves it at FAR.
            is_wanted = (trials.distances[place] <= stop) | (is_through & (side & WITHIN != 0))
            key = trials.shapes[slot] << SHAPE_SHIFT | slot << SIDE_BITS
            is_owned = (queue != TRIANGLE_QUEUE) | (side & BORROWED == 0)
            at = min(count, room)
            job.distances[at], job.keys[at] = trials.distances[place], key | side & ~WITHIN
            count += is_wanted & is_owned
            at = min(count, room)
            job.distances[at], job.keys[at] = trials.exits[place], key | trials.exit_sides[place]
            count += trials.exits[place] <= stop
    return count


def order_crossings(
    job: Job, results: Results, trials: Trials, rays: tuple[int, int], rows: tuple[int, int]
) -> None:
    """Moves the listed crossings to `results`, with their keys in place of their shapes.

    `rays` and `rows` are each the first and a count.
    """
    (first, ray_count), (row, count) = rays, rows
    ends = trials.winners
    for slot in range(ray_count):
        job.counts[first + slot] = 0
    for at in range(count):
        job.counts[first + (job.keys[at] >> SIDE_BITS & WAVE - 1)] += 1
    total = 0
    for slot in range(ray_count):
        ends[slot] = total
        total += job.counts[first + slot]
    for at in range(count):
        slot = job.keys[at] >> SIDE_BITS & WAVE - 1
        results.distance[row + ends[slot]] = job.distances[at]
        results.shape[row + ends[slot]] = job.keys[at]
        ends[slot] += 1
    for slot in range(ray_count):
        _sort(results, row + ends[slot] - job.counts[first + slot], row + ends[slot])


def take_rows(results: Results, trials: Trials, row: int, count: int) -> None:
    """Readies some ordered crossings to be described."""
    for item in range(count):
        key = results.shape[row + item]
        results.shape[row + item] = trials.best_shapes[item] = key >> SHAPE_SHIFT
        trials.best_sides[item] = key & 2**SHAPE_SHIFT - 1
        trials.best_distances[item], trials.winners[item] = results.distance[row + item], item


def _sort(results: Results, start: int, end: int) -> None:
    """Shell's sort. Most rays find their few crossings nearly in order."""
    distances, keys, gap = results.distance, results.shape, 1
    while 16 * gap < end - start:
        gap = 3 * gap + 1
    while gap > 0:
        for row in range(start + gap, end):
            distance, key, at = distances[row], keys[row], row - gap
            while at >= start and (
                distances[at] > distance or (distances[at] == distance and keys[at] > key)
            ):
                distances[at + gap], keys[at + gap] = distances[at], keys[at]
                at -= gap
            distances[at + gap], keys[at + gap] = distance, key
        gap //= 3
