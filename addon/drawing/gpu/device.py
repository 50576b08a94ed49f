"""Textures, framebuffers, state and geometry for Blender's `gpu` module.

Its stubs take no NumPy array and know no `with`, so such calls are made only here.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Literal

import gpu
import numpy as np
from gpu.types import GPUBatch, GPUFrameBuffer, GPUShader, GPUTexture, GPUUniformBuf
from numpy.typing import ArrayLike

from ...geometry.arrays import Float32Array, FloatArray, RecordArray
from . import resources

# A compute shader's work groups are squares of this side.
GROUP_SIDE = 8

Blend = Literal["NONE", "ALPHA_PREMULT"]
DepthTest = Literal["NONE", "LESS", "LESS_EQUAL"]


def upload(image: FloatArray) -> GPUTexture:
    """A texture of a (height, width, 4) array."""
    values = np.ascontiguousarray(image, np.float32)
    data = gpu.types.Buffer("FLOAT", values.size, values.ravel())  # type: ignore[arg-type]
    return GPUTexture(values.shape[1::-1], format="RGBA32F", data=data)


def download(texture: GPUTexture) -> Float32Array:
    """An RGBA32F texture as a (height, width, 4) array, bottom row first."""
    data = texture.read()
    data.dimensions = [texture.height * texture.width * 4]  # 4.5 reports wrong strides otherwise.
    values: Float32Array = np.frombuffer(data, np.float32)  # type: ignore[call-overload]
    return values.reshape(texture.height, texture.width, 4).copy()


def uniform_buffer(block: RecordArray) -> GPUUniformBuf:
    return GPUUniformBuf(block.tobytes())  # type: ignore[arg-type]


def drawing_into(framebuffer: GPUFrameBuffer) -> AbstractContextManager[None]:
    return framebuffer.bind()  # type: ignore[func-returns-value, return-value]


def dispatch(shader: GPUShader, size: ArrayLike) -> None:
    """Runs a compute shader once for each texel of a (width, height) rectangle, or a few more."""
    across, up = (-(-np.asarray(size) // GROUP_SIDE)).tolist()
    gpu.compute.dispatch(shader, across, up, 1)


def draw_fullscreen(shader: GPUShader) -> None:
    quads(1).draw(shader)


@contextmanager
def state(blend: Blend, depth_test: DepthTest, *, writes_depth: bool) -> Iterator[None]:
    before = gpu.state.blend_get(), gpu.state.depth_test_get(), gpu.state.depth_mask_get()
    _set_state(blend, depth_test, writes_depth)
    try:
        yield
    finally:
        _set_state(*before)  # type: ignore[arg-type]


def blending(*, tests_depth: bool, writes_depth: bool) -> AbstractContextManager[None]:
    """The state for drawing premultiplied colour over what Blender has drawn."""
    test: DepthTest = "LESS_EQUAL" if tests_depth else "NONE"
    return state("ALPHA_PREMULT", test, writes_depth=tests_depth and writes_depth)


def _set_state(blend: Blend, depth_test: DepthTest, writes_depth: bool) -> None:
    gpu.state.blend_set(blend)
    gpu.state.depth_test_set(depth_test)
    gpu.state.depth_mask_set(writes_depth)


@resources.cached(12)  # Two formats, for quad view and two other viewports.
def screen_textures(
    width: int, height: int, color_format: Literal["R32UI", "RGBA32UI"]
) -> tuple[GPUTexture, GPUTexture]:
    """Working space that views of one size share: a colour texture and a depth texture."""
    color = GPUTexture((width, height), format=color_format)
    return color, GPUTexture((width, height), format="DEPTH_COMPONENT32F")


@resources.cached()
def blank_texture() -> GPUTexture:
    """For a sampler that will not be read, but must be bound."""
    return upload(np.zeros((1, 1, 4), np.float32))


@resources.cached()
def quads(count: int) -> GPUBatch:
    """Squares from -1 to 1. A corner's third component is its square's number."""
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="corner", comp_type="F32", len=3, fetch_mode="FLOAT")
    corners = gpu.types.GPUVertBuf(layout, 4 * count)
    corners.attr_fill("corner", [(x, y, n) for n in range(count) for y in (-1, 1) for x in (-1, 1)])
    triangles = [(n + a, n + 1, n + 2) for n in range(0, 4 * count, 4) for a in (0, 3)]
    indices = gpu.types.GPUIndexBuf(type="TRIS", seq=triangles)
    return GPUBatch(type="TRIS", buf=corners, elem=indices)
