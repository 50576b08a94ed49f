"""Reads MatCaps, whose layers Blender's own image API does not give out."""

from functools import cache
from importlib.util import find_spec

import bpy
import numpy as np
from gpu.types import GPUTexture

from .gpu import device, resources

UNREADABLE = (
    "MatCap shading shows stand-in meshes, and sets under a studio light, because this Blender"
    " has no OpenImageIO module"
)


def is_unreadable(shading: bpy.types.View3DShading) -> bool:
    return shading.type == "SOLID" and shading.light == "MATCAP" and not _has_reader()


@resources.cached(4)
def matcap_texture(path: str) -> GPUTexture:
    """The diffuse layer in linear colour, with the specular layer above it."""
    import OpenImageIO

    image = OpenImageIO.ImageBuf(path)
    if not path.lower().endswith((".exr", ".hdr")):
        image = OpenImageIO.ImageBufAlgo.colorconvert(image, "sRGB", "linear")
    pixels = image.get_pixels(OpenImageIO.FLOAT)[::-1]
    channels = dict(zip(image.spec().channelnames, np.moveaxis(pixels, -1, 0), strict=True))
    layers = np.zeros((2, *pixels.shape[:2], 4), np.float32)
    for channel, name in enumerate("RGB"):
        layers[0, ..., channel] = channels.get(
            f"diffuse.{name}", channels.get(name, pixels[..., 0])
        )
        layers[1, ..., channel] = channels.get(f"specular.{name}", 0.0)
    return device.upload(np.concatenate(layers))


@cache
def _has_reader() -> bool:
    """Official builds bundle it. A Linux distribution's may not."""
    bpy.utils.expose_bundled_modules()
    return find_spec("OpenImageIO") is not None
