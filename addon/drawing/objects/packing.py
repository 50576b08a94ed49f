"""Packs shapes into the texels that `shaders/objects/table.glsl` reads. No GPU calls."""

import numpy as np

from ...blender.cache.rows import ROW, shapes_of
from ...blender.objects.stored_format import HEADER_ROW
from ...geometry.arrays import BoolArray, Float32Array, FloatArray, RecordArray
from ...geometry.records import pack_records
from ...geometry.shapes import Shapes
from ...geometry.traits import sections_of
from ...kinds.kind import BALL, RECTANGLE
from ..gpu.texels import LONGEST_SIDE

# A shape's record takes the first four texels.
STAND_IN_TEXEL = 4  # segments, core
COLOR_TEXEL = 5  # This and the next are those of `appearance.row_appearance`.
MATERIAL_TEXEL = 6
TEXELS_PER_SHAPE = 7
SHAPES_PER_SCANLINE = 2048
MAX_DRAWN = SHAPES_PER_SCANLINE * LONGEST_SIDE


def pack_shapes(shapes: Shapes, segments: FloatArray) -> tuple[Float32Array, BoolArray]:
    """(N, TEXELS_PER_SHAPE, 4) texels with no appearance yet, and a mask of those not singular.

    `segments` are those of each shape's stand-in, or zero for none.
    """
    texels = np.zeros((len(shapes), TEXELS_PER_SHAPE, 4), np.float32)
    texels[:, :4], is_regular = pack_records(shapes)
    sections = sections_of(shapes.codes)
    is_faceted = (segments > 0) & (sections != RECTANGLE)
    # A regular polygon's inradius, as a share of its radius. A ball is faceted both ways.
    core = np.cos(np.pi / np.where(is_faceted, segments, np.inf))
    texels[:, STAND_IN_TEXEL, 0] = segments
    texels[:, STAND_IN_TEXEL, 1] = np.where(sections == BALL, core * core, core)
    return texels, is_regular


class PackedRows:
    """The scene cache's rows as texels. Only those that changed are packed again."""

    def __init__(self) -> None:
        self.table: RecordArray = np.empty(0, ROW)
        self.texels, self.is_regular = _pack_rows(self.table)

    def update(self, table: RecordArray) -> None:
        if len(table) != len(self.table):
            self.table, (self.texels, self.is_regular) = table.copy(), _pack_rows(table)
            return
        new, old = (rows.view(np.uint32) for rows in (table, self.table))
        changed = np.unique(np.flatnonzero(new != old) // (ROW.itemsize // 4))
        self.table[changed] = table[changed]
        self.texels[changed], self.is_regular[changed] = _pack_rows(table[changed])


def _pack_rows(table: RecordArray) -> tuple[Float32Array, BoolArray]:
    return pack_shapes(shapes_of(table), table["description"][:, HEADER_ROW, 2])
