"""Keeps a set's elements on the GPU, and uploads only what has changed."""

from collections.abc import Callable
from concurrent.futures import Future
from operator import is_
from time import monotonic
from typing import NamedTuple

import numpy as np
from gpu.types import GPUTexture
from numpy.typing import NDArray

from ...blender.cache.set_partitions import in_background
from ...blender.cache.set_store import Elements
from ...geometry.arrays import Float32Array, Float64Array
from ...geometry.records import stored_codes
from ...queries.contents.prototypes import ShapePrototype
from ..gpu.bvh_packing import PackedBvh, pack_bvh
from ..gpu.device import upload
from ..gpu.sources import specialization
from . import packing

# A BVH is built, in the background, for elements that have kept still for this many seconds.
STILL_SECONDS = 0.5


class UploadedBvh(NamedTuple):
    """A `PackedBvh` whose image is on the GPU."""

    texture: GPUTexture
    origin: Float64Array
    bounds: Float64Array
    stack_size: int


class LazyBvh:
    """A partition's BVH, which is built and packed in the background, and then uploaded."""

    def __init__(self, partition: ShapePrototype) -> None:
        self._partition, self._still_since = partition, monotonic()
        self._uploaded: UploadedBvh | None = None
        self._job: Future[PackedBvh | None] | None = None

    def poll(self, *, waits: bool) -> UploadedBvh | None:
        """None until it is ready, and for good if no element can be hit."""
        if self._uploaded:
            return self._uploaded
        if self._job is None and (waits or monotonic() - self._still_since >= STILL_SECONDS):
            build = self._partition.built_tree
            self._job = in_background(lambda: pack_bvh(build().bvh), queues=waits)
        if self._job and (waits or self._job.done()) and (packed := self._job.result()):
            self._uploaded, self._job = UploadedBvh(upload(packed.image), *packed[1:]), None
        return self._uploaded


class PartitionTextures:
    """One partition of a set. A texture is kept while the arrays that it was packed from are."""

    def __init__(
        self, partition: ShapePrototype, elements: Elements, previous: "PartitionTextures | None"
    ) -> None:
        self.partition, self.count = partition, len(partition.shapes)
        first, shapes = int(partition.elements(0)), elements.partitions.shapes
        rows = slice(first, first + self.count)
        self._packed: dict[object, tuple[tuple[object, ...], GPUTexture]] = {}

        def texture(pack: Callable[..., Float32Array], *arrays: NDArray[np.generic]) -> GPUTexture:
            kept = previous._packed.get(pack) if previous else None
            if not (kept and all(map(is_, kept[0], arrays))):
                kept = arrays, upload(pack(*(array[rows] for array in arrays)))
            self._packed[pack] = kept
            return kept[1]

        self.centers = texture(
            packing.pack_centers, shapes.center, shapes.codes, shapes.caps, elements.selected
        )
        self.axes_extents = texture(packing.pack_axes_extents, shapes.axes, shapes.extents)
        has_colors = len(elements.colors) > 0
        self.colors = texture(packing.pack_colors, elements.colors) if has_colors else None
        self.has_transparency = has_colors and not elements.colors[rows, 3].min() >= 1
        codes = stored_codes(partition.shapes.codes, partition.shapes.caps)
        self.specialization = specialization(codes, partition.shapes.extents)
        self.bvh: LazyBvh = (
            previous.bvh if previous and previous.partition is partition else LazyBvh(partition)
        )


def set_textures(elements: Elements, previous: list[PartitionTextures]) -> list[PartitionTextures]:
    earlier = dict(enumerate(previous))
    return [
        PartitionTextures(partition, elements, earlier.get(number))
        for number, partition in enumerate(elements.partitions)
    ]
