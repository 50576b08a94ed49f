"""Draws the exact surfaces in a 3D viewport."""

import atexit
from typing import Any
from weakref import WeakKeyDictionary

from ..scene.mirror import Mirror
from ..scene.tracking import mirror_of
from ..scene.viewport import View, has_own_visibility, shown_rows
from . import lighting, matcaps, renderer, sources
from .looks import LayerKind, Style, layered_texels, selection_lines
from .markers import set_markers
from .packing import PackedRows
from .renderer import Layer, Renderer
from .shaders import ShaderError
from .uniforms import view_block

# Viewports that look alike share their layers. A mirror keeps this many different looks.
MOST_LOOKS = 4

# Why only the stand-ins are shown, or empty. The panel displays it.
failure = ""

Layers = dict[LayerKind, Layer]
Looks = dict[tuple[Any, ...], tuple[tuple[int, int], Layers]]

_prepared: WeakKeyDictionary[Mirror, tuple[PackedRows, Looks]] = WeakKeyDictionary()


def draw(context: Any, render_target: Any) -> None:
    """The overlay must be the active framebuffer."""
    global failure
    shading = context.space_data.shading
    if failure or shading.type not in ("SOLID", "WIREFRAME") or matcaps.is_unreadable(shading):
        return
    mirror = mirror_of(context.view_layer.depsgraph)
    if not len(mirror.table):
        return
    style, view = Style.of_viewport(context), View.of_region(context.region, context.region_data)
    block = view_block(view)
    set_markers(block, view, context)
    lighting.set_lines(block, context)
    matcap = lighting.set_viewport_lighting(block, shading) if shading.type == "SOLID" else None
    drawing = Renderer(block, matcap)
    # Only Blender can make these effects, or knows what hides what among things In Front. There
    # the stand-in's own pixels stay, and we paint only around them.
    has_effects = shading.show_shadows or shading.show_cavity
    try:
        for kind, layer in layers_for(context, mirror, style).items():
            tests_depth = style.alpha == 1.0 and not kind.in_front
            drawing.find(layer)
            if tests_depth and not (kind.translucent or has_effects):
                with render_target.bind():
                    drawing.paint(sources.UNDER, tests_depth=True)
            which = sources.TRANSLUCENT if kind.translucent else sources.OVER
            drawing.paint(which, tests_depth=tests_depth)
    except ShaderError as error:
        failure = str(error)


def layers_for(context: Any, mirror: Mirror, style: Style) -> Layers:
    space, view_layer = context.space_data, context.view_layer
    if mirror not in _prepared:
        _prepared[mirror] = PackedRows(), {}
    packed, looks = _prepared[mirror]
    types_shown = space.show_object_viewport_mesh, space.show_object_viewport_empty
    look = (style, types_shown, has_own_visibility(space) and space.as_pointer())
    revisions = mirror.revision, mirror.scene_revision
    made_at, layers = looks.pop(look, (None, {}))
    if made_at != revisions:
        packed.update(mirror.table)
        shown, lines = (
            shown_rows(mirror, space, view_layer),
            selection_lines(mirror.table, view_layer),
        )
        texels = layered_texels(packed, shown, lines, style)
        layers = {kind: Layer(members) for kind, members in texels.items()}
    looks[look] = revisions, layers
    if len(looks) > MOST_LOOKS:
        del looks[next(iter(looks))]
    return layers


@atexit.register
def release() -> None:
    global failure
    failure = ""
    _prepared.clear()
    matcaps.matcap_texture.cache_clear()
    renderer.release()
