"""The colour that Solid mode's Random setting gives an object, which Blender has no API for."""

import struct
from functools import lru_cache

import numpy as np
from bpy.types import Object

from ...geometry.arrays import Float64Array, UInt32Array

SATURATION = 0.5
VALUE = 0.8
WORD = 0xFFFFFFFF


def name_hash(obj: Object) -> int:
    own = _murmur2("OB" + obj.name)
    return (own * 13 & WORD) ^ _murmur2(obj.library.filepath) if obj.library else own


def random_colors(hashes: UInt32Array) -> Float64Array:
    """(N, 3) linear colours for name hashes."""
    hue = _lookup3(hashes)[:, None] / WORD
    pure = np.clip(np.abs((hue * 6 + (0, 4, 2)) % 6 - 3) - 1, 0, 1)
    return np.asarray(VALUE * (1 - SATURATION * (1 - pure)))


@lru_cache(maxsize=65_536)
def _murmur2(text: str) -> int:
    """Appleby's MurmurHash2 of a C string and its terminator, with seed 0."""
    factor = 0x5BD1E995
    data = text.encode(errors="surrogateescape") + b"\0"
    whole = len(data) // 4
    state = len(data)
    for word in struct.unpack_from(f"<{whole}I", data):
        word = word * factor & WORD
        state = (state * factor ^ (word ^ word >> 24) * factor) & WORD
    if tail := data[4 * whole :]:
        state = (state ^ int.from_bytes(tail, "little")) * factor & WORD
    state = (state ^ state >> 13) * factor & WORD
    return state ^ state >> 15


def _lookup3(keys: UInt32Array) -> UInt32Array:
    """Jenkins's lookup3 of the two words (key, 0), with seed 13."""
    seed = np.full(len(keys), 0xDEADBEEF + 8 + 13, np.uint32)
    target, source, spare = seed, seed, seed + keys
    for turn in (14, 11, 25, 16, 4, 14, 24):
        mixed = (target ^ source) - (source << np.uint32(turn) | source >> np.uint32(32 - turn))
        target, source, spare = spare, mixed, source
    return source
