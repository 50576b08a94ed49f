"""Uploads a world once, then casts a batch of rays at it in dispatches of a safe length."""

import threading
from time import perf_counter
from weakref import WeakKeyDictionary

import gpu
import numpy as np
from gpu.types import GPUTexture

from ...bvh.workspace import Rays, Results
from ...geometry import arguments
from ...geometry.arrays import Float64Array
from ...jit import threads
from ...queries.batches import BATCH_NAMES, Batch, check_rays
from ...queries.snapshot import Filters
from ...queries.spatial_queries import SpatialQueries
from ..gpu import bvh_packing, device, resources, shaders
from ..gpu.sources import specialization
from ..gpu.texels import LONGEST_SIDE, blank_image
from . import packing
from .programs import CAST

# A call starts with few rays and takes more while they are quick, since a driver's watchdog
# resets the GPU after about two seconds in one dispatch.
FIRST_RAYS = 2**14
MOST_RAYS = 2**19
GROWTH = 4
QUICK_SECONDS = 0.1


class WorldTextures:
    """A world on the GPU. `bvh` is None if it has nothing to hit."""

    def __init__(self, world: SpatialQueries) -> None:
        bvh, records = world.flat.tree.bvh, world.flat.tree.records
        self.origin = bvh.origin
        self.bvh: GPUTexture | None = None
        if packed := bvh_packing.pack_bvh(bvh):
            self.bvh = device.upload(packed.image)
            self.leaves = device.upload(packing.pack_leaves(records, bvh.origin))
            defines = specialization(records[:, 3, 3], records[:, 3, :3])
            self.program = CAST.defining(STACK_SIZE=packed.stack_size, **defines)

    def trace(self, rays: GPUTexture, hits: GPUTexture, mask: GPUTexture | None) -> None:
        """From a texture of rays into one of their closest hits."""
        assert self.bvh
        shader = shaders.bind(
            self.program,
            u_bvh=self.bvh,
            u_leaves=self.leaves,
            u_rays=rays,
            u_mask=mask or device.blank_texture(),
        )
        shader.image("u_hits", hits)
        shader.uniform_int("u_has_mask", mask is not None)
        device.dispatch(shader, (hits.width // packing.HIT_TEXELS, hits.height))


_worlds: WeakKeyDictionary[SpatialQueries, WorldTextures] = resources.weak_cache()


def cast_on_gpu(
    world: SpatialQueries,
    filters: Filters,
    batch: Batch,
    results: Results,
    progress: threads.Progress,
) -> None:
    """Fills in `results`. A world's textures last as long as it does."""
    _require_context()
    arguments.require_within_limit(len(world), bvh_packing.MOST_LEAVES, "shapes on the GPU")
    enabled = filters.search(world.flat, batch.count).tables.enabled
    if world not in _worlds:
        _worlds[world] = WorldTextures(world)
    textures = _worlds[world]
    mask = device.upload(packing.pack_mask(enabled, len(world))) if len(enabled) else None
    first_rays = Rays(*batch.chunk(slice(0, min(batch.count, threads.CHUNK))))
    check_rays(first_rays, BATCH_NAMES, 0)
    width, done, size = packing.scanline_length(first_rays), 0, FIRST_RAYS
    while done < batch.count:
        height = min(max(size // width, 1), LONGEST_SIDE)
        part = slice(done, min(done + height * width, batch.count))
        seconds = _cast_part(textures, mask, batch, results, part, width)
        done = part.stop
        size = min(size * GROWTH, MOST_RAYS) if seconds < QUICK_SECONDS else size
        size = max(size // GROWTH, width) if seconds > GROWTH * QUICK_SECONDS else size
        if progress:
            progress(done, batch.count)


def _cast_part(
    textures: WorldTextures,
    mask: GPUTexture | None,
    batch: Batch,
    results: Results,
    part: slice,
    width: int,
) -> float:
    """One dispatch. Returns the seconds that the GPU took."""
    count = part.stop - part.start
    image, texels = blank_image(count, packing.RAY_TEXELS, width)

    def in_batch(chunk: slice) -> slice:
        return slice(part.start + chunk.start, part.start + chunk.stop)

    packed: dict[int, tuple[Rays, Float64Array]] = {}

    def pack(chunk: slice) -> None:
        rays = Rays(*batch.chunk(in_batch(chunk)))
        check_rays(rays, BATCH_NAMES, in_batch(chunk).start)
        packed[chunk.start] = rays, packing.pack_rays(rays, textures.origin, texels[chunk])

    threads.map_chunks(count, pack, is_numpy=True)
    image.reshape(-1, packing.RAY_TEXELS, 4)[count:] = texels[-1]  # Pads the last scanline.
    start = perf_counter()
    if textures.bvh:
        size = image.shape[1] // packing.RAY_TEXELS * packing.HIT_TEXELS, len(image)
        target = GPUTexture(size, format="RGBA32F")
        textures.trace(device.upload(image), target, mask)
        hits = device.download(target).reshape(-1, packing.HIT_TEXELS, 4)
    else:
        hits = np.tile(packing.MISS, (count, 1, 1))
    seconds = perf_counter() - start

    def unpack(chunk: slice) -> None:
        rows = Results._make(column[in_batch(chunk)] for column in results)
        rays, directions = packed[chunk.start]
        packing.unpack_hits(hits[chunk], rays, directions, rows)

    threads.map_chunks(count, unpack, is_numpy=True)
    return seconds


def _require_context() -> None:
    if threading.current_thread() is not threading.main_thread():
        raise RuntimeError("device='GPU' works on Blender's main thread only")
    try:
        gpu.platform.backend_type_get()
    except SystemError:
        raise RuntimeError(
            "device='GPU' needs a GPU context, and this Blender has none. With no window, first"
            " call gpu.init(), or before Blender 5.2 render a frame with Workbench"
        ) from None
