"""Finds the smallest shape around each of several clouds.

Descents from several starts run on a cloud's outline. The best is then held against every point,
and run again with those that it left furthest outside.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Float64Array, Int64Array
from .clouds import Cloud
from .descent import Poses, descend
from .families import PAD, Family
from .starts import starting_poses

# A taper, or anything but a sphere, wins only if it saves more than this share of the volume.
WORTH_A_PARAMETER = 0.01
MOST_ROUNDS = 8
# A shape is final when taking in every point adds less than this share to its volume.
SETTLED = 5e-4
# In a round, each face takes in the worst point from each of this many parts of the cloud.
PARTS = 16
FIRST_ERROR, LATER_ERROR = 0.3, 0.05


class Fits(NamedTuple):
    center: Float64Array
    axes: Float64Array
    extents: Float64Array
    volume: Float64Array


def smallest(families: list[Family], clouds: list[Cloud]) -> tuple[Int64Array, list[Fits]]:
    """For each cloud the number of the best family, and each family's shapes."""
    found = [_around_outlines(family, clouds) for family in families]
    handicaps = [1 + WORTH_A_PARAMETER * (f.tapers + f.can_turn) for f in families]
    costs = np.array([fits.volume for fits in found]) * np.array(handicaps)[:, None]
    is_final = np.tile([len(c.outline) == c.points.shape[1] for c in clouds], (len(families), 1))
    # More points only make a shape larger, so only the leading family need take them in.
    while True:
        best = costs.argmin(axis=0)
        is_open = ~is_final[best, np.arange(len(clouds))]
        if not is_open.any():
            return best, found
        for number in np.unique(best[is_open]):
            rows = np.flatnonzero(is_open & (best == number)).tolist()
            _take_in_every_point(families[number], clouds, rows, found[number])
            costs[number], is_final[number, rows] = found[number].volume * handicaps[number], True


def _around_outlines(family: Family, clouds: list[Cloud]) -> Fits:
    outlines = _gathered(clouds, [cloud.outline for cloud in clouds])
    starts = starting_poses(family, clouds, outlines)
    tries = len(starts.center) // len(clouds)
    outlines = np.repeat(outlines, tries, axis=0)
    ends = descend(family, starts, outlines, FIRST_ERROR)
    # A start wins where it was exact already, as for a box that is not turned.
    both = zip(*(_enclosing(family, poses, outlines)[0] for poses in (starts, ends)), strict=True)
    paired = Fits(*(np.stack(pair, axis=1).reshape(-1, *pair[0].shape[1:]) for pair in both))
    winners = paired.volume.reshape(len(clouds), -1).argmin(axis=1)
    return Fits(*(column[winners + 2 * tries * np.arange(len(clouds))] for column in paired))


def _take_in_every_point(family: Family, clouds: list[Cloud], rows: list[int], best: Fits) -> None:
    chosen = {row: clouds[row].outline for row in rows}
    poses = Poses(*(column[rows] for column in best[:3]))
    best.volume[rows] = np.inf
    for number in range(1, MOST_ROUNDS + 1):
        unsettled = {}
        for place, row in enumerate(rows):
            pose = Poses(*(column[place : place + 1] for column in poses))
            fit, distances = _enclosing(family, pose, clouds[row].points[None])
            if fit.volume[0] < best.volume[row]:
                for column, value in zip(best, fit, strict=True):
                    column[row] = value[0]
            if best.volume[row] > (1 + SETTLED) * family.volume(pose.extents + PAD)[0]:
                chosen[row] = np.union1d(chosen[row], _worst(distances[0]))
                unsettled[row] = fit[:3]
        if not unsettled or number == MOST_ROUNDS:
            return
        rows = list(unsettled)
        poses = Poses(*map(np.concatenate, zip(*unsettled.values(), strict=True)))
        points = _gathered([clouds[row] for row in rows], [chosen[row] for row in rows])
        poses = descend(family, poses, points, LATER_ERROR)


def _enclosing(family: Family, poses: Poses, points: Float64Array) -> tuple[Fits, Float64Array]:
    shift, extents, distances = family.enclose(poses.local(points), poses.extents)
    center = poses.center + (poses.axes @ shift[..., None])[..., 0]
    return Fits(center, poses.axes, extents, family.volume(extents + PAD)), distances


def _worst(distances: Float64Array) -> Int64Array:
    """The numbers of some points that are well outside, from their (F, N) signed distances."""
    parts = np.array_split(np.arange(distances.shape[1]), PARTS)
    worst = np.stack(
        [part[0] + distances[:, part[0] : part[-1] + 1].argmax(axis=1) for part in parts]
    )
    return np.asarray(worst[distances[np.arange(len(distances)), worst] > 0])


def _gathered(clouds: list[Cloud], chosen: list[Int64Array]) -> Float64Array:
    """(B, 3, M) points. A cloud with fewer repeats them."""
    most = max(map(len, chosen))
    pairs = zip(clouds, chosen, strict=True)
    return np.array([cloud.points[:, np.resize(numbers, most)] for cloud, numbers in pairs])
