"""Keeps a set's elements on the GPU, and uploads only what has changed."""

from collections.abc import Callable
from concurrent.futures import Future
from operator import is_
from time import monotonic
from typing import Any

from ...blender.cache.set_blocks import Block, in_background
from ...blender.cache.set_store import Elements
from ...geometry.arguments import Array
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

    def __init__(self, block: Block, elements: Elements, previous: "BlockTextures | None") -> None:
        self.block, self.count = block, len(block.shapes)
        rows, shapes = slice(block.first, block.first + self.count), elements.blocks.shapes
        self._sources: dict[str, tuple[Array, ...]] = {}

        def texture(name: str, pack: Callable[..., Array], *sources: Array) -> Any:
            self._sources[name] = sources
            if previous and all(map(is_, previous._sources.get(name, [None]), sources)):
                return getattr(previous, name)
            return upload(pack(*(source[rows] for source in sources)))

        self.centers: Any = texture(
            "centers",
            packing.pack_centers,
            shapes.center,
            shapes.codes,
            shapes.caps,
            elements.selected,
        )
        self.forms: Any = texture("forms", packing.pack_forms, shapes.axes, shapes.extents)
        has_colors = len(elements.colors) > 0
        self.colors: Any = (
            texture("colors", packing.pack_colors, elements.colors) if has_colors else None
        )
        self.has_translucent = has_colors and not elements.colors[rows, 3].min() >= 1
        codes = packing.stored_codes(block.shapes.codes, block.shapes.caps)
        self.traits = shared_traits(codes, block.shapes.extents)
        self.tree: TreeTexture = (
            previous.tree if previous and previous.block is block else TreeTexture(block)
        )


def set_textures(elements: Elements, previous: list[BlockTextures]) -> list[BlockTextures]:
    earlier = dict(enumerate(previous))
    return [
        BlockTextures(block, elements, earlier.get(n)) for n, block in enumerate(elements.blocks)
    ]
