"""The rays in `tests/data/rays.jsonl`, whose answers were worked out apart from this project."""

import numpy as np
import pytest

from support.battery import judge, pose
from support.cases import case_of, known_rays

each_row = pytest.mark.parametrize("row", known_rays(), ids=lambda row: row["id"])


def assert_matches(row, found):
    if row["distance"] is None:
        assert found is None
        return
    assert found is not None
    assert abs(found.distance - row["distance"]) <= 1e-9 * (row["distance"] + case_of(row).size)
    assert found.backface == row["backface"]
    if row["normal"] is not None:
        assert np.linalg.norm(np.subtract(found.normal, row["normal"])) <= 1e-6


@each_row
def test_first_crossing(row, each_mode):
    case = case_of(row)
    found = case.cast()
    assert not judge(pose(case), found).fault
    if row["boundary"]:
        return
    assert_matches(row, found)
    if found and not found.backface and row["exit"] is not None:
        leaving = case.cast(min_distance=0.5 * (row["distance"] + row["exit"]))
        assert leaving.backface
        assert abs(leaving.distance - row["exit"]) <= 1e-9 * (row["exit"] + case.size)


def test_the_reference_agrees_with_every_row():
    for row in known_rays():
        question = pose(case_of(row))
        if row["boundary"]:
            continue
        assert question.is_posed, row["id"]
        assert_matches(row, question.answer)
