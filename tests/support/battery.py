"""Awkward rays with reference answers, and a judge of what a ray caster says about them.

    for question in battery("grazing", FLOAT32, count=50):
        assert not judge(question, question.case.cast()).fault

Some inputs do not pose their question: a ray that is tangent to within a rounding may hit or
miss. To tell, every input (origin, direction, matrix, sizes) is allowed a relative error of
ROUNDINGS epsilons. In local space that blurs each point of the ray into a small box. A hit
is *posed* if the eight rays through the corners of that box get the same answer, within the
tolerance. A clean miss is posed if the whole blurred ray misses.
The test never looks at the kernels.

The normal is tested apart from the distance, since on a rim only the distance is posed. It belongs
to the hit's position, so it must also hold when that slides along the ray by the distance's own
roundings, wherever the surface is curved.
"""

import zlib
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from .cases import Case
from .families import FAMILIES, Draw
from .reference import Answer, Reference, along, times

__all__ = ["FAMILIES", "FLOAT32", "FLOAT64", "battery", "judge", "pose"]

ROUNDINGS = 4
# World coordinates have a grain of their own, and hit positions are moved outward by several.
POSITION_ROUNDINGS = 64
# They are moved even when the ray starts at the world's origin, on a shape that is a point.
FINEST_GRAIN = 1e-100
# How far the documentation promises to follow an infinite cylinder.
HORIZON = 1e17


class Precision(NamedTuple):
    float_type: type
    distance_tolerance: float  # as a share of distance + size
    normal_tolerance: float

    @property
    def epsilon(self):
        return float(np.finfo(self.float_type).eps)


FLOAT64 = Precision(np.float64, 1e-9, 1e-6)
FLOAT32 = Precision(np.float32, 1e-4, 1e-4)


class Question(NamedTuple):
    case: Case
    precision: Precision
    reference: Reference
    answer: Answer | None  # None is a miss
    is_posed: bool  # hit or miss, the side and the distance
    is_normal_posed: bool
    must_hit: bool  # every nearby ray hits, though perhaps in different places


class Verdict(NamedTuple):
    fault: str = ""  # empty for a right answer
    distance_error: float = 0.0  # as a share of distance + size, where that is posed
    normal_error: float = 0.0


@cache
def battery(family, precision=FLOAT64, count=50, seed=0):
    """Questions whose inputs are all exact in the precision's float type."""
    draw = Draw((seed, zlib.crc32(family.encode())), precision.float_type)
    return tuple(pose(draw.case(family), precision) for _ in range(count))


def pose(case, precision=FLOAT64):
    reference = Reference(case)
    answer = reference.answer()
    blur = _blur(reference, precision.epsilon)
    if answer is None:
        is_clean = reference.march(reference.origin, reference.direction, blur) is None
        if is_clean or reference.march(reference.origin, reference.direction) is None:
            return Question(case, precision, reference, None, is_clean, False, False)

    if reference.kind == "INFINITE_CYLINDER" and answer:
        may_be_parallel = all(np.abs(reference.direction[:2]) <= blur[1][:2])
        if may_be_parallel or answer.distance > HORIZON:
            return Question(case, precision, reference, answer, False, False, False)

    nearby = [
        reference.answer(
            along(reference.origin, np.multiply(signs, blur[0]), 1),
            along(reference.direction, np.multiply(signs, blur[1]), 1),
        )
        for signs in product((-1, 1), repeat=3)
    ]
    if answer is None or not all(nearby):
        return Question(
            case, precision, reference, answer, not any([answer, *nearby]), False, False
        )
    is_posed = all(
        other.backface == answer.backface
        and _distance_error(case, answer, other) <= precision.distance_tolerance
        for other in nearby
    )
    normals = [other.normal for other in nearby] + _slid_normals(reference, answer, precision)
    is_normal_posed = is_posed and all(
        _normal_error(answer, normal) <= precision.normal_tolerance for normal in normals
    )
    return Question(case, precision, reference, answer, is_posed, is_normal_posed, True)


def judge(question, found):
    """`found` is None for a miss, or has `distance`, `position`, `normal` and `backface`."""
    answer, precision = question.answer, question.precision
    if found is None:
        return Verdict(f"missed {answer}" if question.must_hit else "")
    if question.is_posed and answer is None:
        return Verdict(f"should miss, but hit at {found.distance}")
    if fault := _implausibility(question, found):
        return Verdict(fault)
    if not question.is_posed:
        return Verdict()
    distance_error = _distance_error(question.case, answer, found)
    normal_error = _normal_error(answer, found.normal) if question.is_normal_posed else 0.0
    is_right = (
        found.backface == answer.backface
        and distance_error <= precision.distance_tolerance
        and normal_error <= precision.normal_tolerance
    )
    return Verdict("" if is_right else f"{found} is not {answer}", distance_error, normal_error)


def _implausibility(question, found):
    """What is wrong with a hit, going by what holds whether or not the question is posed."""
    case, precision, reference = question.case, question.precision, question.reference
    if not np.isfinite([found.distance, *found.position, *found.normal]).all():
        return f"{found} is not finite"
    if found.distance < 0:
        return f"{found} is behind the origin"
    if abs(np.linalg.norm(np.float64(found.normal)) - 1) > ROUNDINGS * precision.epsilon:
        return f"{found} has a normal that is not of unit length"

    grain = precision.epsilon * np.abs([case.origin, np.array(case.matrix)[:3, 3]]).max()
    grain = max(grain, FINEST_GRAIN)
    slack = precision.distance_tolerance * (found.distance + case.size)
    slack += POSITION_ROUNDINGS * grain
    on_ray = along(reference.world_origin, reference.world_direction, float(found.distance))
    if np.abs(np.array(on_ray, float) - found.position).max() > slack:
        return f"{found} is off the ray"
    if abs(height := reference.height_above_surface(found.position)) > slack:
        return f"{found} is {height} above the surface"
    if (overhang := reference.overhang(found.position, found.normal)) > 2 * slack:
        return f"{found} has {overhang} of the shape in front of its normal"
    return ""


def _blur(reference, epsilon):
    """How far rounding the inputs can move the ray's origin and direction, in local space."""
    inverse = [list(map(abs, row)) for row in reference.inverse]
    axes = [list(map(abs, row)) for row in reference.axes]

    def moved(world, local):
        both = along(times(axes, local), np.abs(world), 1)
        return [ROUNDINGS * epsilon * part for part in along(times(inverse, both), local, 1)]

    # No size is less than a trace, so that a ray only ever touches a line or a point.
    place = [part + epsilon * reference.reach for part in reference.half_size]
    drift = [0, 0, 0]
    if reference.kind == "INFINITE_CYLINDER":
        place[2], drift[2] = abs(reference.origin[2]), abs(reference.direction[2])
    ends = np.abs(reference.world_origin) + np.abs(reference.center)
    return moved(ends, place), moved(reference.world_direction, drift)


def _slid_normals(reference, answer, precision):
    point = along(reference.origin, reference.direction, answer.distance)
    slide = ROUNDINGS * precision.epsilon * answer.distance
    if reference.is_flat(answer.normal):
        return []
    return [reference.normal_near(along(point, reference.direction, t)) for t in (-slide, slide)]


def _distance_error(case, answer, other):
    error = abs(float(other.distance) - answer.distance)
    return error and error / (answer.distance + case.size)


def _normal_error(answer, normal):
    return float(np.linalg.norm(np.subtract(answer.normal, normal)))
