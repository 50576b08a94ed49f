"""Textures, state and geometry for Blender's `gpu` module."""

import atexit
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import gpu
import numpy as np
from numpy.typing import ArrayLike

from ..geometry.arguments import Array

# A compute shader's invocations come in squares of this side.
GROUP_SIDE = 8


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


def dispatch(shader: Any, size: ArrayLike) -> None:
    """Runs a compute shader once for each texel of a (width, height) rectangle, or a few more."""
    gpu.compute.dispatch(shader, *(-(-np.asarray(size) // GROUP_SIDE)).tolist(), 1)


@contextmanager
def state(blend: str, depth_test: str, *, writes_depth: bool) -> Iterator[None]:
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


@lru_cache(maxsize=12)  # Two formats, for quad view and two other viewports.
def screen_textures(width: int, height: int, color_format: str) -> tuple[Any, Any]:
    """Working space that views of one size share: a colour texture and a depth texture."""
    color = gpu.types.GPUTexture((width, height), format=color_format)
    return color, gpu.types.GPUTexture((width, height), format="DEPTH_COMPONENT32F")


@cache
def blank_texture() -> Any:
    """For a sampler that will not be read, but must be bound."""
    return upload(np.zeros((1, 1, 4), np.float32))


@cache
def rectangles(count: int) -> Any:
    """Squares from -1 to 1. The third part of a corner is its square's number."""
    layout = gpu.types.GPUVertFormat()
    layout.attr_add(id="corner", comp_type="F32", len=3, fetch_mode="FLOAT")
    corners = gpu.types.GPUVertBuf(layout, 4 * count)
    corners.attr_fill("corner", [(x, y, n) for n in range(count) for y in (-1, 1) for x in (-1, 1)])
    triangles = [(n + a, n + 1, n + 2) for n in range(0, 4 * count, 4) for a in (0, 3)]
    indices = gpu.types.GPUIndexBuf(type="TRIS", seq=triangles)
    return gpu.types.GPUBatch(type="TRIS", buf=corners, elem=indices)


@atexit.register
def release() -> None:
    """On `sys.exit`, Blender shuts the GPU down before modules go, and a later free crashes."""
    for cached in (screen_textures, blank_texture, rectangles):
        cached.cache_clear()
