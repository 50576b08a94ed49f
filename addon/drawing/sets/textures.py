"""Keeps a set's elements on the GPU, and uploads only what has changed."""

from collections.abc import Callable
from concurrent.futures import Future
from time import monotonic
from typing import Any

from ...core.arguments import Array
from ...scene.sets.blocks import Block, ShapeBlocks, in_background
from ...scene.sets.columns import Columns
from ..device import upload
from ..sources import shared_traits
from ..trees import PackedTree, pack_tree
from . import packing

# A tree is built, in the background, for elements that have kept still for this many seconds.
STILL_SECONDS = 0.5


class TreeTexture:
    """A block's tree, which is packed in the background and uploaded when it is ready."""

    def __init__(self, block: Block) -> None:
        self.block, self.still_since = block, monotonic()
        self.texture: Any = None
        self._job: Future[PackedTree | None] | None = None

    def is_ready(self, *, waits: bool) -> bool:
        if self.texture:
            return True
        if self._job is None and (waits or monotonic() - self.still_since >= STILL_SECONDS):
            block = self.block
            self._job = in_background(lambda: pack_tree(block.built_world().tree()), queues=waits)
        if self._job and (waits or self._job.done()) and (packed := self._job.result()):
            self.origin, self.bounds, self.stack_size = packed[1:]
            self.texture, self._job = upload(packed.image), None
        return self.texture is not None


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
        self.traits = shared_traits(columns.code[rows], columns.extent[rows])
        self.tree: TreeTexture = (
            previous.tree if previous and previous.block is block else TreeTexture(block)
        )


def set_textures(
    blocks: ShapeBlocks, columns: Columns, previous: list[BlockTextures]
) -> list[BlockTextures]:
    earlier = dict(enumerate(previous))
    return [BlockTextures(block, columns, earlier.get(n)) for n, block in enumerate(blocks)]
