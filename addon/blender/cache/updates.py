"""What one evaluation of the scene changed."""

from collections.abc import Iterator
from functools import cached_property

from bpy.types import Depsgraph, DepsgraphUpdate


class Updates:
    """Listing the changes walks the whole graph, so every handler shares one list."""

    def __init__(self, depsgraph: Depsgraph) -> None:
        self.depsgraph = depsgraph

    def __iter__(self) -> Iterator[DepsgraphUpdate]:
        return iter(self._listed)

    @cached_property
    def _listed(self) -> list[DepsgraphUpdate]:
        return list(self.depsgraph.updates)
