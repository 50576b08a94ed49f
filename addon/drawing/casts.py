"""`World.cast(device="GPU")`: the same kernels and the same tree, in a compute shader."""

import atexit
import threading
from time import perf_counter
from typing import Any
from weakref import WeakKeyDictionary

import gpu
import numpy as np

from ..bvh.workspace import Rays, Results, Tables
from ..geometry import arguments
from ..geometry.arguments import Array
from ..jit import dispatch
from ..queries.batches import BATCH_NAMES, Batch, check_rays
from ..queries.spatial_queries import SpatialQueries
from . import cast_packing as packing
from . import device, sources, trees
from .packing import blank_lines
from .shaders import shader

# A call starts with few rays and takes more while they are quick, since a driver's watchdog
# resets the GPU after about two seconds in one dispatch.
FIRST_RAYS = 2**14
MOST_RAYS = 2**19
MOST_ROWS = 16_384
GROWTH = 4
QUICK_SECONDS = 0.1


class WorldTextures:
    def __init__(self, world: SpatialQueries, records: Array) -> None:
        arguments.require_within_limit(len(world), trees.MOST_LEAVES, "shapes on the GPU")
        tree = world.tree()
        self.middle, self.tree = tree.origin, None
        if packed := trees.pack_tree(tree):
            self.tree = device.upload(packed.image)
            self.leaves = device.upload(packing.pack_leaves(records, tree.origin))
            traits = sources.shared_traits(records[:, 3, 3], records[:, 3, :3])
            self.program = sources.CAST.defining(STACK_SIZE=packed.stack_size, **traits)

    def trace(self, rays: Any, answers: Any, mask: Any) -> None:
        """From a texture of rays into one of answers."""
        program = shader(self.program)
        program.bind()
        textures = {"u_tree": self.tree, "u_leaves": self.leaves, "u_rays": rays}
        for name, texture in (textures | {"u_mask": mask or device.blank_texture()}).items():
            program.uniform_sampler(name, texture)
        program.image("u_answers", answers)
        program.uniform_int("u_has_mask", mask is not None)
        device.dispatch(program, (answers.width // 2, answers.height))


_worlds: WeakKeyDictionary[SpatialQueries, WorldTextures] = WeakKeyDictionary()
atexit.register(_worlds.clear)  # See device.release.


def cast_on_gpu(
    world: SpatialQueries, tables: Tables, batch: Batch, found: Results, progress: dispatch.Progress
) -> None:
    """Fills in `found`. A world's textures last as long as it does."""
    _require_context()
    if world not in _worlds:
        _worlds[world] = WorldTextures(world, tables.records.reshape(-1, 4, 4))
    textures = _worlds[world]
    mask = device.upload(packing.pack_mask(tables.enabled)) if len(tables.enabled) else None
    first_rays = Rays(*batch.chunk(slice(0, min(batch.count, dispatch.CHUNK))))
    check_rays(first_rays, BATCH_NAMES, 0)
    width, done, size = packing.row_length(first_rays), 0, FIRST_RAYS
    while done < batch.count:
        rows = min(max(size // width, 1), MOST_ROWS)
        part = slice(done, min(done + rows * width, batch.count))
        seconds = _cast_part(textures, mask, batch, found, part, width)
        done = part.stop
        size = min(size * GROWTH, MOST_RAYS) if seconds < QUICK_SECONDS else size
        size = max(size // GROWTH, width) if seconds > GROWTH * QUICK_SECONDS else size
        if progress:
            progress(done, batch.count)


def _cast_part(
    textures: WorldTextures, mask: Any, batch: Batch, found: Results, part: slice, width: int
) -> float:
    """Returns the seconds that the GPU took."""
    count = part.stop - part.start
    image, texels = blank_lines(count, packing.RAY_TEXELS, width)

    def in_batch(chunk: slice) -> slice:
        return slice(part.start + chunk.start, part.start + chunk.stop)

    packed: dict[int, tuple[Rays, Array]] = {}

    def pack(chunk: slice) -> None:
        rays = Rays(*batch.chunk(in_batch(chunk)))
        check_rays(rays, BATCH_NAMES, in_batch(chunk).start)
        packed[chunk.start] = rays, packing.pack_rays(rays, textures.middle, texels[chunk])

    dispatch.map_chunks(count, pack, is_numpy=True)
    image.reshape(-1, packing.RAY_TEXELS, 4)[count:] = texels[-1]  # The last row is filled out.
    start = perf_counter()
    if textures.tree:
        size = image.shape[1] // packing.RAY_TEXELS * 2, len(image)
        target = gpu.types.GPUTexture(size, format="RGBA32F")
        textures.trace(device.upload(image), target, mask)
        answers = device.download(target).reshape(-1, 2, 4)
    else:
        answers = np.tile(np.array([(0, 0, 0, 0), (-1, 0, 0, 0)], np.float32), (count, 1, 1))
    seconds = perf_counter() - start

    def unpack(chunk: slice) -> None:
        rows = Results(*(column[in_batch(chunk)] for column in found))
        rays, directions = packed[chunk.start]
        packing.unpack_answers(answers[chunk], rays, directions, rows)

    dispatch.map_chunks(count, unpack, is_numpy=True)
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
