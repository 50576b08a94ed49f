"""The machine form of `simd.py` against its meaning in Python."""

import itertools
from collections import namedtuple

import numba
import numpy as np

from analytic_primitives.addon.jit import simd_llvm  # noqa: F401
from analytic_primitives.addon.jit.simd import WIDTH, push_descending, simd_load, unchecked

TOP = 3
Arrays = namedtuple("Arrays", "keys limits items key_stack stack")


def push(arrays):
    keys, limits, items, key_stack, stack = unchecked(arrays)
    return push_descending(
        simd_load(keys, 0), simd_load(limits, 0), items, 0, key_stack, stack, TOP
    )


def pushed(function, keys, limits):
    key_stack, stack = np.zeros(TOP + WIDTH, np.float32), np.zeros(TOP + WIDTH, np.int32)
    items = np.arange(-4, WIDTH - 4, dtype=np.int32)
    top = function(Arrays(keys, limits, items, key_stack, stack))
    return key_stack[:top], stack[:top]


def test_every_choice_of_lanes_is_pushed_in_order():
    compiled, random = numba.njit(push), np.random.default_rng(0)
    for kept, _ in itertools.product(itertools.product([False, True], repeat=WIDTH), range(8)):
        keys = random.permutation(WIDTH).astype(np.float32) * np.float32(1.1)
        limits = np.where(kept, keys, keys - 1)
        found, expected = pushed(compiled, keys, limits), pushed(push, keys, limits)
        assert len(found[1]) == TOP + sum(kept)
        np.testing.assert_array_equal(found[1], expected[1])
        np.testing.assert_allclose(found[0], expected[0], rtol=2.0**-20)
