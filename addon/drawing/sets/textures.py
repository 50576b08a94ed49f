"""Keeps a set's elements on the GPU, and uploads only what has changed."""

from collections.abc import Callable
from time import monotonic
from typing import Any

from ...core.arguments import Array
from ...scene.sets.blocks import Block, ShapeBlocks
from ...scene.sets.columns import Columns
from .. import trees
from ..device import upload
from . import packing


class TreeTexture:
    def __init__(self, block: Block) -> None:
        tree = block.built_world().tree()
        self.texture, self.stack_size = upload(trees.pack_tree(tree)), trees.stack_size(tree)
        self.origin, self.bounds = tree.origin, trees.tree_bounds(tree)


class BlockTextures:
    """One block of a set. A texture is kept while the arrays that it was packed from are."""

    def __init__(self, block: Block, columns: Columns, previous: "BlockTextures | None") -> None:
        self.block, self.columns, self.count = block, columns, len(block.shapes)
        rows = slice(block.first, block.first + self.count)

        def texture(name: str, pack: Callable[..., Array], *sources: str) -> Any:
            arrays = {source: getattr(columns, source) for source in sources}
            if previous and all(getattr(previous.columns, k) is v for k, v in arrays.items()):
                return getattr(previous, name)
            return upload(
                pack(*(v[:, rows] if k == "axes" else v[rows] for k, v in arrays.items()))
            )

        self.centers: Any = texture("centers", packing.pack_centers, "center", "code", "selected")
        self.forms: Any = texture("forms", packing.pack_forms, "axes", "extent")
        has_colors = len(columns.color) > 0
        self.colors: Any = texture("colors", packing.pack_colors, "color") if has_colors else None
        self.has_translucent = has_colors and not columns.color[rows, 3].min() >= 1
        codes = columns.code[rows]
        self.only_code = int(codes[0]) if codes.min() == codes.max() else None
        kept = previous if previous and previous.block is block else None
        self.still_since: float = kept.still_since if kept else monotonic()
        self._tree: TreeTexture | None = kept._tree if kept else None

    @property
    def tree(self) -> TreeTexture:
        self._tree = self._tree or TreeTexture(self.block)
        return self._tree


def set_textures(
    blocks: ShapeBlocks, columns: Columns, previous: list[BlockTextures]
) -> list[BlockTextures]:
    earlier = dict(enumerate(previous))
    return [BlockTextures(block, columns, earlier.get(n)) for n, block in enumerate(blocks)]
