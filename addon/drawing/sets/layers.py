"""Groups the scene cache's sets by how they are drawn, and keeps their textures."""

from typing import NamedTuple

import numpy as np

from ...blender.cache.scene_cache import SceneCache
from ...blender.cache.set_store import Source
from ...blender.sets.layout import OUTLINED
from ...geometry.arrays import BoolArray, Float32Array, Float64Array, IntArray, RecordArray
from ..appearance import ViewportStyle, drawn_rows, row_appearance, wire_rows
from .textures import PartitionTextures, set_textures


class PlacedSet(NamedTuple):
    """The placements of one set that are drawn alike: its object, or instances of it."""

    partitions: list[PartitionTextures]
    matrices: Float64Array  # (N, 4, 4)
    appearance: Float32Array  # (N, 2, 4) from `row_appearance`
    numbers: IntArray  # (N,) which tell objects apart
    uses_element_colors: bool
    uses_element_alpha: bool = True
    has_stand_in: bool = False  # Blender draws faces beneath it.

    def is_opaque(self) -> bool:
        """Whether it is, but for its elements' own alpha."""
        return bool(self.appearance[0, 0, 3] >= 1)

    def has_transparency(self) -> bool:
        uses_alpha = self.uses_element_colors and self.uses_element_alpha
        has_own = uses_alpha and any(item.has_transparency for item in self.partitions)
        return has_own or not self.is_opaque()

    def has_selection(self) -> bool:
        return bool(self.appearance[:, 1, 2].any())


class SetLayers:
    def __init__(self) -> None:
        self._textures: dict[Source, tuple[int, list[PartitionTextures]]] = {}

    def update(self, scene_cache: SceneCache) -> None:
        before, self._textures = self._textures, {}
        for elements in scene_cache.sets.by_key.values():
            key, partitions = before.get(elements.source, (0, []))
            if key != elements.key:
                partitions = set_textures(elements, partitions)
            self._textures[elements.source] = elements.key, partitions

    def placed(
        self,
        scene_cache: SceneCache,
        table: RecordArray,
        shown: BoolArray,
        lines: IntArray,
        style: ViewportStyle,
    ) -> dict[bool, list[PlacedSet]]:
        """The sets in the `shown` rows of the scene cache's table, by whether they are In Front."""
        placements = scene_cache.placements()
        table = table[placements.rows]
        appearance = row_appearance(table, lines[placements.rows], style)
        shown = shown[placements.rows] & drawn_rows(table, style)
        groups = np.column_stack(
            [table["elements"], table["in_front"], wire_rows(table, style), appearance[:, 0, 3] < 1]
        )
        layers: dict[bool, list[PlacedSet]] = {}
        for group in np.unique(groups[shown], axis=0):
            key, in_front, is_wire, _ = group.tolist()
            members, elements = shown & (groups == group).all(axis=1), scene_cache.sets.by_key[key]
            if elements.state == OUTLINED or not style.shows_materials:
                layers.setdefault(bool(in_front), []).append(
                    PlacedSet(
                        self._textures[elements.source][1],
                        placements.matrix[members],
                        appearance[members],
                        placements.rows[members],
                        style.shows_element_colors and not is_wire,
                        has_stand_in=elements.state != OUTLINED,
                    )
                )
        return layers
