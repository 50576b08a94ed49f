"""The draw handlers of the 3D viewport."""

from typing import Any

import bpy
import gpu

from ..scene.mirror import Mirror
from ..scene.tracking import mirror_of
from ..scene.viewport import View, has_own_visibility, shown_rows
from . import lighting, matcaps, renderer, sources
from .looks import LayerKind, Style, layered_texels, selection_lines
from .markers import set_markers
from .renderer import Layer, Renderer
from .shaders import ShaderError
from .uniforms import view_block

# Viewports that look alike share their layers. This many different looks are kept.
MOST_LOOKS = 6

# Why only the stand-ins are shown, or empty. The panel displays it.
failure = ""

_handles: list[Any] = []
_layers: dict[tuple[Any, ...], tuple[tuple[int, int], dict[LayerKind, Layer]]] = {}
_render_target: Any = None


def _remember_render_target() -> None:
    """Blender's render is the active framebuffer only before the scene is drawn."""
    global _render_target
    _render_target = gpu.state.active_framebuffer_get()


def _draw() -> None:
    global _render_target, failure
    render_target, _render_target = _render_target, None
    context = bpy.context
    shading = context.space_data.shading
    if failure or shading.type not in ("SOLID", "WIREFRAME"):
        return
    mirror = mirror_of(context.view_layer.depsgraph)
    if not len(mirror.table) or matcaps.is_unreadable(shading):
        return
    style = Style.of_viewport(context)
    layers = layers_for(context, mirror, style)
    view = View.of_region(context.region, context.region_data)
    block = view_block(view)
    set_markers(block, view, context)
    matcap = lighting.set_viewport_lighting(block, shading) if shading.type == "SOLID" else None
    lighting.set_lines(block, context)
    drawing = Renderer(block, matcap)
    # Only Blender can make these effects, or knows what hides what among things In Front. There
    # the stand-in's own pixels stay, and we paint only around them.
    has_effects = shading.show_shadows or shading.show_cavity
    try:
        for kind, layer in layers.items():
            tests_depth = style.alpha == 1.0 and not kind.in_front
            drawing.find(layer)
            if tests_depth and not (kind.translucent or has_effects):
                with render_target.bind():
                    drawing.paint(sources.UNDER, tests_depth=True)
            which = sources.TRANSLUCENT if kind.translucent else sources.OVER
            drawing.paint(which, tests_depth=tests_depth)
    except ShaderError as error:
        failure = str(error)


def layers_for(context: Any, mirror: Mirror, style: Style) -> dict[LayerKind, Layer]:
    space, view_layer = context.space_data, context.view_layer
    types_shown = space.show_object_viewport_mesh, space.show_object_viewport_empty
    look = (id(mirror), style, types_shown, has_own_visibility(space) and space.as_pointer())
    revisions = mirror.revision, mirror.scene_revision
    made_at, layers = _layers.pop(look, (None, {}))
    if made_at != revisions:
        table = mirror.table
        shown, lines = shown_rows(mirror, space, view_layer), selection_lines(table, view_layer)
        texels = layered_texels(table, shown, lines, style)
        layers = {kind: Layer(members) for kind, members in texels.items()}
    _layers[look] = revisions, layers
    if len(_layers) > MOST_LOOKS:
        del _layers[next(iter(_layers))]
    return layers


def register() -> None:
    global failure
    failure = ""
    for handler, stage in ((_remember_render_target, "PRE_VIEW"), (_draw, "POST_VIEW")):
        _handles.append(bpy.types.SpaceView3D.draw_handler_add(handler, (), "WINDOW", stage))


def unregister() -> None:
    while _handles:
        bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _layers.clear()
    matcaps.matcap_texture.cache_clear()
    renderer.release()
