"""Draws one frame of exact surfaces in a 3D viewport."""

from functools import partial

import bpy
import gpu
from bpy.types import Context, View3DShading
from gpu.types import GPUFrameBuffer, GPUTexture

from ..blender.cache.tracking import scene_cache_of
from ..blender.objects.stored_format import file_has_sets
from ..blender.queries.view import View, shows_materials
from ..blender.set_upkeep import demand
from ..blender.typed import present
from ..geometry.arrays import RecordArray
from . import highlight, lighting
from .appearance import ViewportStyle
from .cutouts import set_cutouts
from .gpu import device, resources
from .gpu.shaders import ShaderError
from .gpu.uniforms import view_block
from .layer_cache import ViewportLayers, layers_for
from .objects.layers import DRAW_ORDER, LayerKey
from .objects.programs import OVERLAY_PASS, RENDER_PASS, TRANSPARENT_PASS
from .objects.renderer import ObjectLayer, ObjectRenderer
from .sets.accumulation import AccumulationBuffer
from .sets.layers import PlacedSet
from .sets.renderer import SetRenderer
from .settings import preferences, space_of, viewport_areas

# The samples for each choice of Viewport Anti-Aliasing that is not a number.
SAMPLES = {"OFF": 1, "FXAA": 5}

# Why only the stand-ins are shown, or empty. The panel displays it.
failure = ""


def draw(context: Context, render_target: GPUFrameBuffer | None) -> None:
    """The overlay must be the active framebuffer."""
    global failure
    space, view_layer = space_of(context), present(context.view_layer)
    style = ViewportStyle.of_space(space)
    if failure or not (style.has_exact_objects or file_has_sets() or highlight.texels is not None):
        return
    scene_cache = scene_cache_of(present(view_layer.depsgraph))
    demand.note_drawn(scene_cache)
    layers = layers_for(scene_cache, space, view_layer, style)
    if not (layers.objects or layers.sets or highlight.texels is not None):
        return
    if layers.sets and not _has_scene_depth(context):
        gpu.state.active_framebuffer_get().clear(depth=1.0)
    try:
        _draw_layers(context, layers, style, render_target)
    except ShaderError as error:
        failure = str(error)


def reset() -> None:
    global failure
    failure = ""
    resources.release()


def _draw_layers(
    context: Context,
    layers: ViewportLayers,
    style: ViewportStyle,
    render_target: GPUFrameBuffer | None,
) -> None:
    shading, region = space_of(context).shading, present(context.region)
    view = View.of_region(region, present(context.region_data))
    block = view_block(view)
    lighting.set_lines(block, context)
    matcap = lighting.set_viewport_lighting(block, shading)
    accumulated = _accumulate_sets(region.as_pointer(), layers, view, block, matcap)
    set_cutouts(block, view, context)  # Only now, or moving the cursor would restart the samples.
    objects, sets = ObjectRenderer(block, matcap), SetRenderer(view, block, matcap)
    for key in DRAW_ORDER:
        tests_depth = style.alpha == 1.0 and not key.in_front
        if key in layers.objects:
            objects.draw_ids(layers.objects[key])
            _shade_objects(objects, key, tests_depth, shading, render_target)
        if key.is_transparent:
            sets.draw_transparent(layers.sets.get(key.in_front, []), tests_depth=tests_depth)
        elif buffer := accumulated.get(key.in_front):
            has_selection = any(map(PlacedSet.has_selection, layers.sets[key.in_front]))
            width = lighting.outline_width(block, has_selection=has_selection)
            has_stand_ins = all(placed.has_stand_in for placed in layers.sets[key.in_front])
            sets.composite(
                buffer.texture, width, tests_depth=tests_depth, has_stand_ins=has_stand_ins
            )
    if highlight.texels is not None:
        objects.draw_ids(ObjectLayer(highlight.texels))
        objects.shade(TRANSPARENT_PASS, tests_depth=False)


def _has_scene_depth(context: Context) -> bool:
    """Only Workbench writes it with overlays off. EEVEE then leaves zeros, which hide all."""
    space = space_of(context)
    return not shows_materials(space) or space.overlay.show_overlays


def _shade_objects(
    renderer: ObjectRenderer,
    key: LayerKey,
    tests_depth: bool,
    shading: View3DShading,
    render_target: GPUFrameBuffer | None,
) -> None:
    # Only Blender can make these effects, or knows what hides what among things In Front. There
    # the stand-in's own pixels stay, and we draw only around them.
    has_effects = shading.show_shadows or shading.show_cavity
    if tests_depth and not (key.is_transparent or has_effects):
        with device.drawing_into(present(render_target)):
            renderer.shade(RENDER_PASS, tests_depth=True)
    last_pass = TRANSPARENT_PASS if key.is_transparent else OVERLAY_PASS
    renderer.shade(last_pass, tests_depth=tests_depth)


def _accumulate_sets(
    region: int, layers: ViewportLayers, view: View, block: RecordArray, matcap: GPUTexture | None
) -> dict[bool, AccumulationBuffer]:
    """Adds a sample of the opaque sets. Returns their buffers, by whether they are In Front."""
    choice = preferences().system.viewport_aa
    wanted = SAMPLES.get(choice) or int(choice)
    version = layers.version, block.tobytes(), matcap, wanted
    buffers = {}
    for in_front, sets in layers.sets.items():
        if any(placed.is_opaque() for placed in sets):
            buffer = buffers[in_front] = _accumulation_buffer(region, view.size, in_front)
            if buffer.add_sample(version, sets, view, block, matcap, wanted):
                # A region cannot ask for a redraw while it is being drawn.
                bpy.app.timers.register(partial(_redraw, region))
    return buffers


@resources.cached(8)
def _accumulation_buffer(
    _region: int, size: tuple[int, int], _in_front: bool
) -> AccumulationBuffer:
    return AccumulationBuffer(size)


def _redraw(pointer: int) -> None:
    for area in viewport_areas():
        for region in area.regions:
            if region.as_pointer() == pointer:
                region.tag_redraw()
