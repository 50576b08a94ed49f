"""What a leaf of the BVH holds: a record's index, and the queue in which its leaf tests wait."""

import numpy as np

from ..geometry.arrays import Int64Array, IntArray, UInt8Array
from ..kernels.triangle import TRIANGLE
from ..kinds.table import KINDS

# The low bits of a label hold the queue, so that queueing a ray need not wait for the record.
QUEUE_BITS = TRIANGLE.bit_length()

# Kinds with the same ray kernels share a queue, which fills more SIMD lanes.
_KERNELS = [(kind.local_direction, kind.span, kind.normal) for kind in KINDS]
_DISTINCT = list(dict.fromkeys(_KERNELS))
_QUEUE_OF_CODE = np.array([_DISTINCT.index(kernels) for kernels in _KERNELS], np.uint8)

# For each queue of shapes, the code of a kind whose kernels it runs.
QUEUE_KINDS = tuple(_KERNELS.index(kernels) for kernels in _DISTINCT)
SHAPE_QUEUES = tuple(range(len(QUEUE_KINDS)))
TRIANGLE_QUEUE = len(SHAPE_QUEUES)
QUEUE_COUNT = TRIANGLE_QUEUE + 1
# In place of a queue: the leaf is an instance, and leads to another BVH.
INSTANCE = 2**QUEUE_BITS - 1


def shape_queues(codes: IntArray) -> UInt8Array:
    return _QUEUE_OF_CODE[codes]


def leaf_labels(rows: Int64Array, queues: UInt8Array) -> Int64Array:
    return rows << QUEUE_BITS | queues
