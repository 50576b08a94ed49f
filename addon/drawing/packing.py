"""Packs shapes and their looks into the texture that `shaders/table.glsl` reads."""

import numpy as np

from ..blender.cache.rows import ROW, shapes_of
from ..blender.objects.stored_format import HEADER_ROW
from ..geometry.arguments import Array
from ..geometry.records import pack_records
from ..geometry.shapes import Shapes
from ..kernels.shape import BOX, CAPSULE, SPHERE

# A shape's record takes the first four texels.
STAND_IN_TEXEL = 4  # segments, core
COLOR_TEXEL = 5  # linear colour, alpha
FINISH_TEXEL = 6  # roughness, metallic, line colour, whether it is a wire
TEXELS_PER_SHAPE = 7
# This keeps the texture within the 16,384 texels a side that every supported GPU has.
SHAPES_PER_LINE = 2048
MAX_DRAWN = SHAPES_PER_LINE * 16_384

# Places in the list of line colours. The first is Solid mode's dark outline, which all share.
NO_LINE, SELECTED_LINE, ACTIVE_LINE = range(3)


def pack_shapes(shapes: Shapes, segments: Array) -> tuple[Array, Array]:
    """(N, TEXELS_PER_SHAPE, 4) texels with no looks yet, and a mask of those that can be seen.

    `segments` are those of each shape's stand-in, or zero for none.
    """
    texels = np.zeros((len(shapes), TEXELS_PER_SHAPE, 4), np.float32)
    texels[:, :4], is_regular = pack_records(shapes)
    is_faceted = (segments > 0) & (shapes.codes != BOX)
    core = np.cos(np.pi / np.where(is_faceted, segments, np.inf))
    has_rings = (shapes.codes == CAPSULE) | (shapes.codes == SPHERE)
    texels[:, STAND_IN_TEXEL, 0] = segments
    texels[:, STAND_IN_TEXEL, 1] = np.where(has_rings, core * core, core)
    return texels, is_regular


class PackedRows:
    """The mirror's rows as texels. Only those that changed are packed again."""

    def __init__(self) -> None:
        self.table = np.empty(0, ROW)
        self.texels, self.is_regular = _pack_rows(self.table)

    def update(self, table: Array) -> None:
        if len(table) != len(self.table):
            self.table, (self.texels, self.is_regular) = table.copy(), _pack_rows(table)
            return
        new, old = (rows.view(np.uint32) for rows in (table, self.table))
        changed = np.unique(np.flatnonzero(new != old) // (ROW.itemsize // 4))
        self.table[changed] = table[changed]
        self.texels[changed], self.is_regular[changed] = _pack_rows(table[changed])


def _pack_rows(table: Array) -> tuple[Array, Array]:
    return pack_shapes(shapes_of(table), table["description"][:, HEADER_ROW, 2])


def as_lines(texels: Array, most_per_line: int) -> Array:
    """(N, texels each, 4) texels as a (height, width, 4) image."""
    count, each, _ = texels.shape
    image, rows = blank_lines(count, each, most_per_line)
    rows[:] = texels
    return image


def blank_lines(count: int, each: int, most_per_line: int) -> tuple[Array, Array]:
    """A (height, width, 4) image for `count` things, and the same texels as (count, each, 4)."""
    per_line = min(count, most_per_line)
    image = np.zeros((-(-count // per_line), per_line * each, 4), np.float32)
    return image, image.reshape(-1, each, 4)[:count]
