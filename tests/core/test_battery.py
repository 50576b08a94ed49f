"""Every family of awkward rays against the reference, and the judge against wrong answers."""

from dataclasses import replace

import numpy as np
import pytest

from support.battery import FAMILIES, FLOAT32, FLOAT64, battery, judge, pose
from support.cases import KINDS, Case, Solid
from support.float32 import cast_in_float32, float32_kernels

COUNTS = {FLOAT64: 30, FLOAT32: 16}
IDENTITY = tuple(map(tuple, np.eye(4)))

each_family = pytest.mark.parametrize("family", FAMILIES)


def questions(family, precision=FLOAT64):
    return battery(family, precision, COUNTS[precision])


def faults(asked, cast):
    verdicts = [(question.case, judge(question, cast(question.case))) for question in asked]
    return [(case, verdict.fault) for case, verdict in verdicts if verdict.fault]


@each_family
def test_matches_the_reference(family, each_mode):
    assert not faults(questions(family), Case.cast)


@each_family
def test_kernels_match_the_reference_in_float32(family):
    asked = questions(family, FLOAT32)
    with float32_kernels():
        assert not faults(asked, cast_in_float32)


@each_family
@pytest.mark.parametrize("precision", COUNTS, ids=["float64", "float32"])
def test_most_questions_are_posed(family, precision):
    asked = questions(family, precision)
    assert sum(question.is_posed for question in asked) > 0.5 * len(asked)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_is_asked_for_every_outcome(kind):
    asked = [question for family in FAMILIES for question in questions(family)]
    posed = [q for q in asked if q.case.solid.kind == kind and q.is_posed]
    assert sum(q.answer is None for q in posed) >= 5
    assert sum(q.is_normal_posed and q.answer.backface for q in posed) >= 5
    assert sum(q.is_normal_posed and not q.answer.backface for q in posed) >= 5


def test_the_judge_refuses_wrong_answers():
    hits = [question for question in questions("ordinary") if question.is_normal_posed]
    assert hits
    for question in hits:
        found = question.case.cast()
        error = 2e-9 * (found.distance + question.case.size)
        tilted = found.normal + 1e-5 * np.cross(found.normal, (0.6, 0.64, 0.48))
        for wrong in (
            None,
            replace(found, distance=found.distance + error),
            replace(found, position=found.position + 2 * error * found.normal),
            replace(found, normal=tilted / np.linalg.norm(tilted)),
            replace(found, normal=found.normal * 1.000001),
            replace(found, normal=found.normal * np.nan),
            replace(found, backface=not found.backface),
        ):
            assert judge(question, wrong).fault


def test_a_tangent_is_not_posed_but_must_still_be_answered_sensibly():
    ball = Solid("SPHERE", (1.0, 1.0, 0.0))
    tangent = pose(Case(ball, IDENTITY, (-5, 1, 0), (1, 0, 0)))
    found = tangent.case.cast()
    assert not tangent.is_posed
    assert not judge(tangent, None).fault
    assert not judge(tangent, found).fault
    assert judge(tangent, replace(found, normal=-found.normal)).fault
    assert judge(tangent, replace(found, distance=4.0, position=np.array([-1, 1, 0]))).fault
    for height in (1 - 1e-12, 1 + 1e-12):
        assert pose(Case(ball, IDENTITY, (-5, height, 0), (1, 0, 0))).is_posed
