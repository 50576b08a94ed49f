"""Draws the exact surfaces in a 3D viewport."""

import atexit
from functools import lru_cache, partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import bpy
import gpu

from ..blender.cache.scene_cache import SceneCache
from ..blender.cache.tracking import scene_cache_of
from ..blender.objects.stored_format import file_has_sets
from ..blender.queries.view import View, has_own_visibility, shown_rows
from ..geometry.arguments import Array
from . import device, highlight, lighting, matcaps, sources
from .looks import LayerKind, Style, layered_texels, selection_lines
from .markers import set_markers
from .packing import PackedRows
from .renderer import Layer, Renderer
from .sets.layers import SetLayers
from .sets.pictures import Picture
from .sets.renderer import PlacedSet, SetRenderer
from .shaders import ShaderError
from .uniforms import view_block

# Viewports that look alike share their layers. A mirror keeps this many different looks.
MOST_LOOKS = 4
PLACER_TYPES = ("mesh", "empty", "curve", "curves", "pointcloud")
# The samples for each choice of Viewport Anti-Aliasing that is not a number.
SAMPLES = {"OFF": 1, "FXAA": 5}

# Why only the stand-ins are shown, or empty. The panel displays it.
failure = ""


class Layers(NamedTuple):
    singles: dict[LayerKind, Layer]
    sets: dict[bool, list[PlacedSet]]  # by whether they are In Front
    version: tuple[Any, ...]


class Prepared:
    """What is on the GPU of one mirror."""

    def __init__(self) -> None:
        self.packed, self.sets = PackedRows(), SetLayers()
        self.revisions = 0, 0
        self.looks: dict[tuple[Any, ...], Layers] = {}


_prepared: WeakKeyDictionary[SceneCache, Prepared] = WeakKeyDictionary()


def draw(context: Any, render_target: Any) -> None:
    """The overlay must be the active framebuffer."""
    global failure
    shading = context.space_data.shading
    style = Style.of_viewport(context)
    if failure or not (style.has_exact_singles or file_has_sets() or highlight.texels is not None):
        return
    layers = layers_for(context, scene_cache_of(context.view_layer.depsgraph), style)
    if not (layers.singles or layers.sets or highlight.texels is not None):
        return
    if layers.sets and not _has_scene_depth(context):
        gpu.state.active_framebuffer_get().clear(depth=1.0)
    view = View.of_region(context.region, context.region_data)
    block = view_block(view)
    lighting.set_lines(block, context)
    matcap = lighting.set_viewport_lighting(block, shading)
    try:
        pictures = _refined_pictures(context, layers, view, block, matcap)
        set_markers(block, view, context)
        singles, sets = Renderer(block, matcap), SetRenderer(view, block, matcap)
        for kind in (LayerKind(front, clear) for front in (False, True) for clear in (False, True)):
            tests_depth = style.alpha == 1.0 and not kind.in_front
            if kind in layers.singles:
                singles.find(layers.singles[kind])
                _paint_singles(singles, kind, tests_depth, shading, render_target)
            if kind.translucent:
                sets.paint_ghosts(layers.sets.get(kind.in_front, []), tests_depth=tests_depth)
            elif picture := pictures.get(kind.in_front):
                has_selection = any(map(PlacedSet.has_selection, layers.sets[kind.in_front]))
                width = lighting.outline_width(block, has_selection=has_selection)
                sets.paint(picture.texture, width, tests_depth=tests_depth)
        if highlight.texels is not None:
            singles.find(Layer(highlight.texels))
            singles.paint(sources.TRANSLUCENT, tests_depth=False)
    except ShaderError as error:
        failure = str(error)


def _has_scene_depth(context: Any) -> bool:
    """Only Workbench writes it with overlays off. EEVEE then leaves zeros, which hide all."""
    mode = context.space_data.shading.type
    is_workbench = mode != "MATERIAL" and (
        mode != "RENDERED" or context.scene.render.engine == "BLENDER_WORKBENCH"
    )
    return is_workbench or context.space_data.overlay.show_overlays


def _paint_singles(
    drawing: Renderer, kind: LayerKind, tests_depth: bool, shading: Any, render_target: Any
) -> None:
    # Only Blender can make these effects, or knows what hides what among things In Front. There
    # the stand-in's own pixels stay, and we paint only around them.
    has_effects = shading.show_shadows or shading.show_cavity
    if tests_depth and not (kind.translucent or has_effects):
        with render_target.bind():
            drawing.paint(sources.UNDER, tests_depth=True)
    which = sources.TRANSLUCENT if kind.translucent else sources.OVER
    drawing.paint(which, tests_depth=tests_depth)


def _refined_pictures(
    context: Any, layers: Layers, view: View, block: Array, matcap: Any
) -> dict[bool, Picture]:
    choice, region = context.preferences.system.viewport_aa, context.region.as_pointer()
    wanted = SAMPLES.get(choice) or int(choice)
    subject = layers.version, block.tobytes(), matcap, wanted
    pictures = {}
    for in_front, sets in layers.sets.items():
        if any(placed.is_opaque() for placed in sets):
            picture = pictures[in_front] = _picture_of(region, view.size, in_front)
            if picture.refine(subject, sets, view, block, matcap, wanted):
                # A region cannot ask for a redraw while it is being drawn.
                bpy.app.timers.register(partial(_redraw, region))
    return pictures


@lru_cache(maxsize=8)
def _picture_of(_region: int, size: tuple[int, int], _in_front: bool) -> Picture:
    return Picture(size)


def _redraw(pointer: int) -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            for region in area.regions:
                if region.as_pointer() == pointer:
                    region.tag_redraw()


def layers_for(context: Any, scene_cache: SceneCache, style: Style) -> Layers:
    space, view_layer = context.space_data, context.view_layer
    prepared = _prepared.get(scene_cache) or _prepared.setdefault(scene_cache, Prepared())
    revisions = scene_cache.revision, scene_cache.scene_revision
    if prepared.revisions != revisions or len(prepared.looks) > MOST_LOOKS:
        prepared.revisions, prepared.looks = revisions, {}
        prepared.packed.update(scene_cache.table)
        prepared.sets.update(scene_cache)
    types_shown = tuple(getattr(space, f"show_object_viewport_{name}") for name in PLACER_TYPES)
    look = (style, types_shown, has_own_visibility(space) and space.as_pointer())
    if look not in prepared.looks:
        shown = shown_rows(scene_cache, space, view_layer)
        lines = selection_lines(scene_cache.table, view_layer)
        texels = layered_texels(prepared.packed, shown & style.has_exact_singles, lines, style)
        prepared.looks[look] = Layers(
            {kind: Layer(members) for kind, members in texels.items()},
            prepared.sets.placed(scene_cache, scene_cache.table, shown, lines, style)
            if scene_cache.sets.by_key
            else {},
            (revisions, look),
        )
    return prepared.looks[look]


@atexit.register
def release() -> None:
    global failure
    failure = ""
    _prepared.clear()
    _picture_of.cache_clear()
    matcaps.matcap_texture.cache_clear()
    device.release()
