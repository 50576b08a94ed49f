"""The draw calls for sets.

A sparse set is rasterized, at a cost for each element. A dense one is found by walking its tree,
at a cost for each pixel. Both write into one image, which is then shaded once.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import gpu
import numpy as np

from ...blender.queries.view import View
from ...geometry.arguments import Array
from .. import device, sources
from ..packing import as_lines
from ..shaders import bound
from ..uniforms import set_view
from . import packing
from .textures import BlockTextures

# A placement is walked if it has an element for every so many pixels that its box covers.
PIXELS_PER_ELEMENT = 4
# Below this many elements, the call that starts a walk costs more than rasterizing.
LEAST_WALKED = 4096
# The most elements in one draw call, which keeps it within a driver's watchdog.
MOST_IN_A_CALL = 2**23
# Instances that add up to more elements than this wait for their tree.
MOST_RASTERIZED = 2**25


class PlacedSet(NamedTuple):
    """The placements of one set that are drawn alike."""

    blocks: list[BlockTextures]
    matrices: Array  # (N, 4, 4)
    looks: Array  # (N, 2, 4) colour and finish, as for a single shape
    numbers: Array  # (N,) which tell objects apart
    uses_element_colors: bool
    uses_element_alpha: bool = True

    def is_opaque(self) -> bool:
        """Whether it is, but for its elements' own alpha."""
        return bool(self.looks[0, 0, 3] >= 1)

    def has_ghosts(self) -> bool:
        has_own = any(item.has_translucent for item in self.blocks)
        return (
            has_own and self.uses_element_colors and self.uses_element_alpha
        ) or not self.is_opaque()

    def has_selection(self) -> bool:
        return bool(self.looks[:, 1, 2].any())


class Run(NamedTuple):
    """One block of a set, and its placements as the view sees them."""

    textures: BlockTextures
    placed: PlacedSet
    texels: Array
    places: Any


class SetRenderer:
    """Draws sets for one view."""

    def __init__(self, view: View, block: Array, matcap: Any = None) -> None:
        block = block.copy()
        set_view(block, view)
        self.view, self.matcap = view, matcap or device.blank_texture()
        self.uniforms = gpu.types.GPUUniformBuf(block.tobytes())
        self.found, self.depth = device.screen_textures(*view.size, "RGBA32UI")

    def find(self, sets: list[PlacedSet]) -> None:
        """Fills `found` with the nearest opaque element at each pixel."""
        target = gpu.types.GPUFrameBuffer(depth_slot=self.depth, color_slots=self.found)
        walks = []
        self.found.clear(format="UINT", value=(0, 0, 0, 0))
        with target.bind(), device.state("NONE", "LESS", writes_depth=True):
            target.clear(depth=1.0)
            for run in self._runs(filter(PlacedSet.is_opaque, sets)):
                rasterized, walked = self._share_out(run)
                self._rasterize(sources.ELEMENTS, run, rasterized)
                walks += [(run, *walk) for walk in walked]
        # A walk leaves the depth buffer as it is, so all come last. Near ones cut far ones short.
        for run, place, rectangle in sorted(
            walks, key=lambda walk: -np.ptp(walk[2], axis=0).prod()
        ):
            self._walk(run, place, rectangle)

    def shade(self, picture: Any, sample: int) -> None:
        """Averages what was found into a picture that has so many samples already."""
        program = bound(sources.SHADE, self.uniforms, u_matcap=self.matcap)
        program.image("u_found", self.found)
        program.image("u_picture", picture)
        program.uniform_int("u_sample", sample)
        device.dispatch(program, self.view.size)

    def paint(self, picture: Any, outline_width: int, *, tests_depth: bool) -> None:
        """Puts a picture into the active framebuffer."""
        program = bound(sources.PICTURE, self.uniforms, u_picture=picture)
        program.uniform_int("u_outline_width", outline_width)
        test = "LESS_EQUAL" if tests_depth else "NONE"
        with device.state("ALPHA_PREMULT", test, writes_depth=tests_depth):
            device.rectangles(1).draw(program)

    def paint_ghosts(self, sets: list[PlacedSet], *, tests_depth: bool) -> None:
        """Blends the translucent and wire elements into the active framebuffer."""
        test = "LESS_EQUAL" if tests_depth else "NONE"
        with device.state("ALPHA_PREMULT", test, writes_depth=False):
            for run in self._runs(filter(PlacedSet.has_ghosts, sets)):
                self._rasterize(sources.GHOSTS, run, np.ones(len(run.texels), bool))

    def write_found(self, *, wants_color: bool) -> None:
        """Writes the colour, or the world normal and the depth, into the active framebuffer."""
        program = bound(sources.FOUND, self.uniforms, u_found=self.found, u_matcap=self.matcap)
        program.uniform_int("u_wants_color", wants_color)
        with device.state("NONE", "NONE", writes_depth=False):
            device.rectangles(1).draw(program)

    def _runs(self, sets: Iterable[PlacedSet]) -> Iterator[Run]:
        for placed in sets:
            texels = packing.pack_places(placed.matrices, placed.looks, placed.numbers, self.view)
            places = device.upload(as_lines(texels, packing.PLACES_PER_LINE))
            yield from (Run(textures, placed, texels, places) for textures in placed.blocks)

    def _share_out(self, run: Run) -> tuple[Array, list[tuple[int, Array]]]:
        """A mask of the placements to rasterize, and the others with their screen rectangles."""
        textures, everywhere = run.textures, np.ones(len(run.texels), bool)
        if textures.count < LEAST_WALKED or run.placed.has_ghosts():
            return everywhere, []
        if not textures.tree.is_ready(waits=textures.count * len(everywhere) > MOST_RASTERIZED):
            return everywhere, []
        rectangles = packing.screen_rectangles(textures.tree.bounds, run.placed.matrices, self.view)
        areas = np.ptp(rectangles, axis=1).prod(axis=1)
        is_dense = areas <= PIXELS_PER_ELEMENT * textures.count
        walked = np.flatnonzero(is_dense & (areas > 0)).tolist()
        return ~is_dense, [(place, rectangles[place]) for place in walked]

    def _rasterize(self, kind: sources.Program, run: Run, chosen: Array) -> None:
        count = run.textures.count
        batch = device.rectangles(sources.RECTANGLES_PER_INSTANCE)
        step = max(MOST_IN_A_CALL // count, 1)
        for start, end in np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(
            -1, 2
        ):
            for first in range(start, end, step):
                places = int(min(step, end - first))
                program = self._bound(kind, run, first, places)
                instances = -(-count * places // sources.RECTANGLES_PER_INSTANCE)
                batch.draw_instanced(program, instance_count=instances)

    def _walk(self, run: Run, place: int, rectangle: Array) -> None:
        tree = run.textures.tree
        kind = sources.WALK.defining(STACK_SIZE=tree.stack_size)
        program = self._bound(kind, run, place, 1, u_tree=tree.texture)
        eye = packing.eyes_in(run.placed.matrices[place : place + 1], self.view)[0] - tree.origin
        program.image("u_found", self.found)
        program.uniform_float("u_place", run.texels[place, :4].ravel().tolist())
        program.uniform_float("u_eye", (*eye, 0.0))
        program.uniform_int("u_corner", rectangle[0].tolist())
        device.dispatch(program, rectangle[1] - rectangle[0])

    def _bound(self, kind: sources.Program, run: Run, first: int, places: int, **more: Any) -> Any:
        textures = run.textures
        if "u_matcap" in kind.samplers.split():
            more["u_matcap"] = self.matcap
        kind = kind.defining(**textures.traits)
        if not len(self.view.clip_planes):  # Even an empty loop over them costs a fifth.
            kind = kind.defining(UNCLIPPED=1)
        program = bound(
            kind,
            self.uniforms,
            u_places=run.places,
            u_centers=textures.centers,
            u_forms=textures.forms,
            u_colors=textures.colors or textures.centers,
            **more,
        )
        has_colors = run.placed.uses_element_colors and textures.colors is not None
        channels = (4 if run.placed.uses_element_alpha else 3) if has_colors else 0
        program.uniform_int("u_run", (textures.count, first, places, channels))
        return program
