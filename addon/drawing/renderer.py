"""The draw calls: for a layer of any size, one to find its shapes and one or two to paint them."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import gpu
import numpy as np

from ..core import arguments
from ..core.arguments import Array
from . import packing, sources
from .shaders import shader


def upload(image: Array) -> Any:
    """A texture of a (height, width, 4) array."""
    values = np.ascontiguousarray(image, np.float32)
    data = gpu.types.Buffer("FLOAT", values.size, values.ravel())
    return gpu.types.GPUTexture(values.shape[1::-1], format="RGBA32F", data=data)


def download(texture: Any) -> Array:
    """An RGBA32F texture as a (height, width, 4) array, bottom row first."""
    data = texture.read()
    data.dimensions = texture.height * texture.width * 4  # 4.5 reports wrong strides otherwise.
    return np.frombuffer(data, np.float32).reshape(texture.height, texture.width, 4).copy()


class Layer:
    """Shapes on the GPU that hide one another."""

    def __init__(self, texels: Array) -> None:
        arguments.require_within_limit(len(texels), packing.MAX_DRAWN, "drawn shapes")
        self.count = len(texels)
        self.texture = upload(packing.as_lines(texels))


class Renderer:
    """Draws layers for one view. `find` comes before the painting of each layer."""

    def __init__(self, block: Array, matcap: Any = None) -> None:
        self.uniforms = gpu.types.GPUUniformBuf(block.tobytes())
        self.matcap = matcap
        self.ids, depth = _id_buffer(*map(int, block["screen"][:2]))
        # Not cached: unlike a texture, a framebuffer belongs to the GPU context that made it.
        self.id_target = gpu.types.GPUFrameBuffer(depth_slot=depth, color_slots=self.ids)

    def find(self, layer: Layer) -> None:
        """Fills the id buffer with the nearest shape at each pixel."""
        self.layer = layer
        with self.id_target.bind(), _state("NONE", "LESS", writes_depth=True):
            self.id_target.clear(depth=1.0)
            self.ids.clear(format="UINT", value=(0,))
            rectangle().draw_instanced(self._bound(sources.IDS), instance_count=layer.count)

    def paint(self, which: int, *, tests_depth: bool) -> None:
        """Paints the pixels of one pass into the active framebuffer."""
        program = self._bound(sources.PAINT)
        program.uniform_sampler("u_matcap", self.matcap or self.layer.texture)
        program.uniform_int("u_pass", which)
        test = "LESS_EQUAL" if tests_depth else "NONE"
        with _state(
            "ALPHA_PREMULT", test, writes_depth=tests_depth and which != sources.TRANSLUCENT
        ):
            rectangle().draw(program)

    def write_surface(self) -> None:
        """Writes the world normal and the depth into the active framebuffer."""
        with _state("NONE", "NONE", writes_depth=False):
            rectangle().draw(self._bound(sources.SURFACE))

    def _bound(self, program: sources.Program) -> Any:
        compiled = shader(program)
        compiled.bind()
        compiled.uniform_block("u_view", self.uniforms)
        compiled.uniform_sampler("u_shapes", self.layer.texture)
        if program != sources.IDS:
            compiled.uniform_sampler("u_ids", self.ids)
        return compiled


@atexit.register
def release() -> None:
    """On `sys.exit`, Blender shuts the GPU down before modules go, and a later free crashes."""
    _id_buffer.cache_clear()
    rectangle.cache_clear()


@contextmanager
def _state(blend: str, depth_test: str, *, writes_depth: bool) -> Iterator[None]:
    before = gpu.state.blend_get(), gpu.state.depth_test_get(), gpu.state.depth_mask_get()
    _set_state(blend, depth_test, writes_depth)
    try:
        yield
    finally:
        _set_state(*before)


def _set_state(blend: str, depth_test: str, writes_depth: bool) -> None:
    gpu.state.blend_set(blend)
    gpu.state.depth_test_set(depth_test)
    gpu.state.depth_mask_set(writes_depth)


@lru_cache(maxsize=6)  # Quad view and two other viewports.
def _id_buffer(width: int, height: int) -> tuple[Any, Any]:
    ids = gpu.types.GPUTexture((width, height), format="R32UI")
    depth = gpu.types.GPUTexture((width, height), format="DEPTH_COMPONENT32F")
    return ids, depth


@cache
def rectangle() -> Any:
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="corner", comp_type="F32", len=2, fetch_mode="FLOAT")
    corners = gpu.types.GPUVertBuf(layout, 4)
    corners.attr_fill("corner", [(-1, -1), (1, -1), (-1, 1), (1, 1)])
    return gpu.types.GPUBatch(type="TRI_STRIP", buf=corners)
