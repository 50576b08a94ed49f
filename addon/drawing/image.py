"""Draws the scene's primitives into arrays, with or without a window."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import bpy
import gpu
import numpy as np

from ..core.arguments import Array
from ..scene import stored_format as stored
from ..scene.rows import SOLID
from ..scene.tracking import mirror_of
from ..scene.versions import start_gpu
from ..scene.viewport import View
from . import lighting, sources
from .looks import Style, layered_texels
from .packing import PackedRows
from .renderer import Layer, Renderer, download, upload
from .uniforms import view_block

MAX_SIDE = 16_384


@dataclass(frozen=True, eq=False)
class Image:
    """Arrays of (height, width, ...), bottom row first, as in `bpy.types.Image.pixels`."""

    color: Array  # linear RGBA, premultiplied
    normal: Array  # outward, in world space; zero where there is nothing
    depth: Array  # along the camera's axis; infinite where there is nothing


def draw_image(camera: Any, width: int, height: int) -> Image:
    """The visible primitives through a camera object, opaque, under the default studio light."""
    if getattr(camera, "type", None) != "CAMERA":
        raise ValueError(f"camera must be a camera object, not {camera!r}")
    for name, side in (("width", width), ("height", height)):
        if not (isinstance(side, Integral) and 1 <= side <= MAX_SIDE):
            raise ValueError(f"{name} must be a whole number from 1 to {MAX_SIDE}, not {side!r}")
    if bpy.app.background:
        start_gpu()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    mirror = mirror_of(depsgraph)
    table = mirror.table[mirror.visible]
    table["description"][:, stored.HEADER_ROW, 2] = 0  # No stand-in is drawn here.
    table["display"], table["in_front"], table["material"][:, 3] = SOLID, False, 1.0
    block = view_block(View.of_camera(camera, depsgraph, (width, height)))
    lighting.set_lights(block, bpy.context.preferences.studio_lights["Default"], highlights=True)

    color = upload(np.zeros((height, width, 4), np.float32))
    surface = upload(np.broadcast_to(np.array([0, 0, 0, np.inf], np.float32), (height, width, 4)))
    packed = PackedRows()
    packed.update(table)
    everything = np.ones(len(table), bool)
    for texels in layered_texels(packed, everything, ~everything, Style()).values():
        drawing = Renderer(block)
        drawing.find(Layer(texels))
        color_target, surface_target = (
            gpu.types.GPUFrameBuffer(color_slots=t) for t in (color, surface)
        )
        with color_target.bind():
            drawing.paint(sources.IMAGE, tests_depth=False)
        with surface_target.bind():
            drawing.write_surface()
    found = download(surface)
    return Image(download(color), found[..., :3], found[..., 3])
