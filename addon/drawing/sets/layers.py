"""Sorts the mirror's sets by how they are drawn, and keeps their textures."""

import numpy as np

from ...blender.cache.rows import BOUNDS
from ...blender.cache.scene_cache import SceneCache
from ...blender.cache.set_store import Source
from ...geometry.arguments import Array
from ..looks import Style, row_looks
from .renderer import PlacedSet
from .textures import BlockTextures, set_textures


class SetLayers:
    def __init__(self) -> None:
        self._textures: dict[Source, tuple[int, list[BlockTextures]]] = {}

    def update(self, scene_cache: SceneCache) -> None:
        before, self._textures = self._textures, {}
        for elements in scene_cache.sets.by_key.values():
            key, blocks = before.get(elements.source, (0, []))
            if key != elements.key:
                blocks = set_textures(elements, blocks)
            self._textures[elements.source] = elements.key, blocks

    def placed(
        self, scene_cache: SceneCache, table: Array, shown: Array, lines: Array, style: Style
    ) -> dict[bool, list[PlacedSet]]:
        """The sets in the `shown` rows of the mirror's table, by whether they are In Front."""
        placements = scene_cache.placements()
        table = table[placements.rows]
        looks = row_looks(table, lines[placements.rows], style)
        is_wire = looks[:, 1, 3] != 0
        shown = shown[placements.rows] & (table["display"] != BOUNDS)
        shown &= ~is_wire | style.shows_wires
        groups = np.column_stack(
            [table["elements"], table["in_front"], is_wire, looks[:, 0, 3] < 1]
        )
        layers: dict[bool, list[PlacedSet]] = {}
        for group in np.unique(groups[shown], axis=0):
            key, in_front, all_wire, _ = group.tolist()
            members, elements = shown & (groups == group).all(axis=1), scene_cache.sets.by_key[key]
            if elements.is_exact or not style.leaves_instances:
                layers.setdefault(bool(in_front), []).append(
                    PlacedSet(
                        self._textures[elements.source][1],
                        placements.matrix[members],
                        looks[members],
                        placements.rows[members],
                        style.shows_element_colors and not all_wire,
                    )
                )
        return layers
