"""Draws the scene's primitives into arrays, with or without a window."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import gpu
import numpy as np

from ..blender.cache.rows import SOLID
from ..blender.cache.scene_cache import SceneCache
from ..blender.cache.tracking import scene_cache_of
from ..blender.compat import start_gpu
from ..blender.objects import stored_format as stored
from ..blender.queries.cameras import check_picture
from ..blender.queries.view import View
from ..geometry.arguments import Array
from . import lighting, sources
from .device import download, upload
from .looks import Style, layered_texels
from .packing import PackedRows
from .renderer import Layer, Renderer
from .sets.layers import SetLayers
from .sets.renderer import SetRenderer
from .uniforms import view_block

NO_COLOR = (0.0, 0.0, 0.0, 0.0)
NO_SURFACE = (0.0, 0.0, 0.0, np.inf)


@dataclass(frozen=True, eq=False)
class Image:
    """Arrays of (height, width, ...), bottom row first, as in `bpy.types.Image.pixels`."""

    color: Array  # linear RGBA, premultiplied
    normal: Array  # outward, in world space; zero where there is nothing
    depth: Array  # along the camera's axis; infinite where there is nothing


def draw_image(camera: Any, width: int, height: int) -> Image:
    """The visible primitives and sets through a camera, opaque, under the default studio light."""
    check_picture(camera, width, height)
    if bpy.app.background:
        start_gpu()
    depsgraph = bpy.context.evaluated_depsgraph_get()
    scene_cache = scene_cache_of(depsgraph)
    view = View.of_camera(camera, depsgraph, (width, height))
    block = view_block(view)
    lighting.set_default_lights(block)
    color, found = _singles(scene_cache.table[scene_cache.visible], view, block)
    if scene_cache.sets.by_key:
        set_color, set_found = _sets(scene_cache, view, block)
        is_nearer = set_found[..., 3] < found[..., 3]
        color[is_nearer], found[is_nearer] = set_color[is_nearer], set_found[is_nearer]
    return Image(color, found[..., :3], found[..., 3])


def _singles(table: Array, view: View, block: Array) -> tuple[Array, Array]:
    table["description"][:, stored.HEADER_ROW, 2] = 0  # No stand-in is drawn here.
    packed, everything = PackedRows(), np.ones(len(table), bool)
    packed.update(_made_opaque(table))
    drawing = Renderer(block)
    for texels in layered_texels(packed, everything, ~everything, Style()).values():
        drawing.find(Layer(texels))
        paint = partial(drawing.paint, sources.IMAGE, tests_depth=False)
        return _drawn(view, NO_COLOR, paint), _drawn(view, NO_SURFACE, drawing.write_surface)
    return _filled(view, NO_COLOR), _filled(view, NO_SURFACE)


def _sets(scene_cache: SceneCache, view: View, block: Array) -> tuple[Array, Array]:
    layers, drawing = SetLayers(), SetRenderer(view, block)
    layers.update(scene_cache)
    table, lines = _made_opaque(scene_cache.table.copy()), np.zeros(len(scene_cache.table))
    placed = layers.placed(scene_cache, table, scene_cache.visible, lines, Style()).get(False, [])
    drawing.find([item._replace(uses_element_alpha=False) for item in placed])
    color, surface = (partial(drawing.write_found, wants_color=flag) for flag in (True, False))
    return _drawn(view, NO_COLOR, color), _drawn(view, NO_SURFACE, surface)


def _made_opaque(table: Array) -> Array:
    table["display"], table["in_front"], table["material"][:, 3] = SOLID, False, 1.0
    return table


def _filled(view: View, background: tuple[float, ...]) -> Array:
    return np.full((*view.size[::-1], 4), background, np.float32)


def _drawn(view: View, background: tuple[float, ...], draw: Callable[[], None]) -> Array:
    texture = upload(_filled(view, background))
    target = gpu.types.GPUFrameBuffer(color_slots=texture)
    with target.bind():
        draw()
    return download(texture)
