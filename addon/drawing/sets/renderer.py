"""The draw calls for sets.

A sparse set is rasterized as impostors, at a cost for each element. A dense one is ray cast through
its BVH, at a cost for each pixel. Both write into one G-buffer, which is then shaded once.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from gpu.types import GPUFrameBuffer, GPUShader, GPUTexture

from ...blender.queries.view import View
from ...geometry.arrays import BoolArray, Float32Array, IntArray, RecordArray
from ..gpu import device, shaders
from ..gpu.sources import Program
from ..gpu.texels import as_image
from ..gpu.uniforms import set_view
from . import packing, programs
from .layers import PlacedSet
from .textures import PartitionTextures, UploadedBvh

# A placement is traversed if it has an element for every so many pixels that its AABB covers.
PIXELS_PER_ELEMENT = 4
# Below this many elements, the dispatch of a traversal costs more than rasterizing.
LEAST_TRAVERSED = 4096
# The most elements in one draw call, which keeps it within a driver's watchdog.
MOST_IN_A_CALL = 2**23
# Instances that add up to more elements than this wait for their BVH.
MOST_RASTERIZED = 2**25


class DrawItem(NamedTuple):
    """One partition of a set, and its placements as the view sees them."""

    textures: PartitionTextures
    placed: PlacedSet
    placement_texels: Float32Array
    placement_texture: GPUTexture


class Traversal(NamedTuple):
    """One dispatch: a ray for each pixel of a rectangle, against one placement of an item."""

    item: DrawItem
    bvh: UploadedBvh
    placement: int
    rectangle: IntArray  # (2, 2) the low and the high corner


# About how much of what an edge covers of a pixel its stand-in covers too.
STAND_IN_SHARE = 0.4


class SetRenderer:
    """Draws sets for one view."""

    def __init__(self, view: View, block: RecordArray, matcap: GPUTexture | None = None) -> None:
        block = block.copy()
        set_view(block, view)
        self.view, self.matcap = view, matcap or device.blank_texture()
        self.uniforms = device.uniform_buffer(block)
        self.gbuffer, self.depth = device.screen_textures(*view.size, "RGBA32UI")

    def draw_gbuffer(self, sets: list[PlacedSet]) -> None:
        """Fills the G-buffer with each pixel's closest hit on an opaque element."""
        target = GPUFrameBuffer(depth_slot=self.depth, color_slots=self.gbuffer)
        traversals = []
        self.gbuffer.clear(format="UINT", value=(0, 0, 0, 0))
        with device.drawing_into(target), device.state("NONE", "LESS", writes_depth=True):
            target.clear(depth=1.0)
            for item in self._items(filter(PlacedSet.is_opaque, sets)):
                is_rasterized, traversed = self._choose_methods(item)
                self._rasterize(programs.OPAQUE, item, is_rasterized)
                traversals += traversed
        # Traversals leave the depth buffer as it is, so they come last. The largest on the screen
        # are likely the nearest, and their hits shorten the rays of the others.
        traversals.sort(key=lambda traversal: -np.ptp(traversal.rectangle, axis=0).prod())
        for traversal in traversals:
            self._traverse(traversal)

    def accumulate(self, accumulation: GPUTexture, sample: int) -> None:
        """Shades the G-buffer, and averages it into a buffer that has so many samples already."""
        shader = shaders.bind(programs.ACCUMULATE, self.uniforms, u_matcap=self.matcap)
        shader.image("u_gbuffer", self.gbuffer)
        shader.image("u_accumulation", accumulation)
        shader.uniform_int("u_sample", sample)
        device.dispatch(shader, self.view.size)

    def composite(
        self,
        accumulation: GPUTexture,
        outline_width: int,
        *,
        tests_depth: bool,
        has_stand_ins: bool,
    ) -> None:
        """Blends an accumulation buffer into the active framebuffer."""
        shader = shaders.bind(programs.COMPOSITE, self.uniforms, u_accumulation=accumulation)
        shader.uniform_int("u_outline_width", outline_width)
        shader.uniform_float("u_stand_in_share", STAND_IN_SHARE * has_stand_ins)
        with device.blending(tests_depth=tests_depth, writes_depth=True):
            device.draw_fullscreen(shader)

    def draw_transparent(self, sets: list[PlacedSet], *, tests_depth: bool) -> None:
        """Blends the transparent and wire elements into the active framebuffer."""
        with device.blending(tests_depth=tests_depth, writes_depth=False):
            for item in self._items(filter(PlacedSet.has_transparency, sets)):
                everywhere = np.ones(len(item.placement_texels), bool)
                self._rasterize(programs.TRANSPARENT, item, everywhere, u_matcap=self.matcap)

    def resolve(self, *, wants_color: bool) -> None:
        """Writes the colour, or the world normal and the depth, into the active framebuffer."""
        textures = {"u_gbuffer": self.gbuffer, "u_matcap": self.matcap}
        shader = shaders.bind(programs.RESOLVE, self.uniforms, **textures)
        shader.uniform_int("u_wants_color", wants_color)
        with device.state("NONE", "NONE", writes_depth=False):
            device.draw_fullscreen(shader)

    def _items(self, sets: Iterable[PlacedSet]) -> Iterator[DrawItem]:
        for placed in sets:
            texels = packing.pack_placements(
                placed.matrices, placed.appearance, placed.numbers, self.view
            )
            texture = device.upload(as_image(texels, packing.PLACEMENTS_PER_SCANLINE))
            yield from (DrawItem(part, placed, texels, texture) for part in placed.partitions)

    def _choose_methods(self, item: DrawItem) -> tuple[BoolArray, list[Traversal]]:
        """A mask of the placements to rasterize, and traversals for the others that are in view."""
        count, everywhere = item.textures.count, np.ones(len(item.placement_texels), bool)
        if count < LEAST_TRAVERSED or item.placed.has_transparency():
            return everywhere, []
        bvh = item.textures.bvh.poll(waits=count * len(everywhere) > MOST_RASTERIZED)
        if bvh is None:
            return everywhere, []
        rectangles = packing.screen_rectangles(bvh.bounds, item.placed.matrices, self.view)
        areas = np.ptp(rectangles, axis=1).prod(axis=1)
        is_dense = areas <= PIXELS_PER_ELEMENT * count
        traversed = np.flatnonzero(is_dense & (areas > 0)).tolist()
        return ~is_dense, [Traversal(item, bvh, n, rectangles[n]) for n in traversed]

    def _rasterize(
        self, program: Program, item: DrawItem, chosen: BoolArray, **textures: GPUTexture
    ) -> None:
        count = item.textures.count
        quads = device.quads(programs.QUADS_PER_INSTANCE)
        step = max(MOST_IN_A_CALL // count, 1)
        runs = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
        for start, end in runs.tolist():
            for first in range(start, end, step):
                placements = min(step, end - first)
                shader = self._bind(program, item, first, placements, **textures)
                instances = -(-count * placements // programs.QUADS_PER_INSTANCE)
                quads.draw_instanced(shader, instance_count=instances)

    def _traverse(self, traversal: Traversal) -> None:
        item, bvh, placement, (low, high) = traversal
        program = programs.TRAVERSE.defining(STACK_SIZE=bvh.stack_size)
        shader = self._bind(program, item, placement, 1, u_bvh=bvh.texture)
        (eye,) = packing.local_eyes(item.placed.matrices[placement : placement + 1], self.view)
        shader.image("u_gbuffer", self.gbuffer)
        shader.uniform_float("u_placement", item.placement_texels[placement, :4].ravel().tolist())
        shader.uniform_float("u_eye", (*(eye - bvh.origin), 0.0))
        shader.uniform_int("u_corner", low.tolist())
        device.dispatch(shader, high - low)

    def _bind(
        self, program: Program, item: DrawItem, first: int, placements: int, **more: GPUTexture
    ) -> GPUShader:
        textures, placed = item.textures, item.placed
        program = program.defining(**textures.specialization)
        if not len(self.view.clip_planes):  # Even an empty loop over them costs a fifth.
            program = program.defining(UNCLIPPED=1)
        shader = shaders.bind(
            program,
            self.uniforms,
            u_placements=item.placement_texture,
            u_centers=textures.centers,
            u_axes_extents=textures.axes_extents,
            u_colors=textures.colors or textures.centers,
            **more,
        )
        has_colors = placed.uses_element_colors and textures.colors is not None
        channels = (4 if placed.uses_element_alpha else 3) if has_colors else 0
        shader.uniform_int("u_batch", (textures.count, first, placements, channels))
        return shader
