"""The shader programs for sets."""

from ..gpu.sources import Program
from . import packing

# GPUs and software drivers alike are slow at instances of a few vertices.
QUADS_PER_INSTANCE = 256

_SHAPE = "kernels common/view common/shape"
_ELEMENT = f"{_SHAPE} sets/gbuffer sets/element"
_LIT_GBUFFER = "kernels common/view common/lighting sets/gbuffer sets/gbuffer_lighting"
_ELEMENT_TEXTURES = (
    "FLOAT_2D u_placements",
    "FLOAT_2D u_centers",
    "FLOAT_2D u_axes_extents",
    "FLOAT_2D u_colors",
)
_GBUFFER, _ACCUMULATION = "UINT_2D u_gbuffer", "UINT_2D u_accumulation"
_MATCAP = "FLOAT_2D u_matcap"
_RECORD = ("VEC4 v_x", "VEC4 v_y", "VEC4 v_z", "VEC4 v_form")
_ELEMENT_LAYOUT = (
    ("IN_VIEW_SPACE", 1),
    ("ELEMENTS_PER_SCANLINE", packing.ELEMENTS_PER_SCANLINE),
    ("SELECTED_CODE", float(packing.SELECTED_CODE)),
    ("PLACEMENT_COLOR_TEXEL", packing.PLACEMENT_COLOR_TEXEL),
    ("PLACEMENT_MATERIAL_TEXEL", packing.PLACEMENT_MATERIAL_TEXEL),
    ("PLACEMENT_TEXELS", packing.PLACEMENT_TEXELS),
    ("PLACEMENTS_PER_SCANLINE", packing.PLACEMENTS_PER_SCANLINE),
)

OPAQUE = Program(
    vertex=f"{_ELEMENT} common/impostor sets/impostor.vert",
    fragment=f"{_SHAPE} sets/gbuffer common/trace sets/opaque.frag",
    samplers=_ELEMENT_TEXTURES,
    constants=("IVEC4 u_batch",),
    varyings=(*_RECORD, "IVEC2 v_color_and_tag"),
    output="UVEC4 out_gbuffer",
    writes_depth=True,
    defines=_ELEMENT_LAYOUT,
).defining(QUADS_PER_INSTANCE=QUADS_PER_INSTANCE)
TRANSPARENT = OPAQUE._replace(
    fragment=f"{_SHAPE} common/trace common/lighting common/overlay sets/transparent.frag",
    samplers=(*_ELEMENT_TEXTURES, _MATCAP),
    varyings=(*_RECORD, "VEC4 v_color", "VEC4 v_material"),
    output="VEC4 out_color",
).defining(TRANSPARENT=1)
TRAVERSE = Program(
    compute=f"{_ELEMENT} common/trace sets/leaf_test common/bvh_traversal sets/traverse.comp",
    samplers=(*_ELEMENT_TEXTURES, "FLOAT_2D u_bvh"),
    images=(_GBUFFER,),
    constants=("MAT4 u_placement", "VEC4 u_eye", "IVEC4 u_batch", "IVEC2 u_corner"),
    defines=_ELEMENT_LAYOUT,
)
ACCUMULATE = Program(
    compute=f"{_LIT_GBUFFER} sets/accumulate.comp",
    samplers=(_MATCAP,),
    images=(_GBUFFER, _ACCUMULATION),
    constants=("INT u_sample",),
)
COMPOSITE = Program(
    vertex="common/fullscreen.vert",
    fragment="kernels common/view sets/gbuffer common/overlay sets/composite.frag",
    samplers=(_ACCUMULATION,),
    constants=("INT u_outline_width", "FLOAT u_stand_in_share"),
    writes_depth=True,
)
RESOLVE = Program(
    vertex="common/fullscreen.vert",
    fragment=f"{_LIT_GBUFFER} sets/resolve.frag",
    samplers=(_GBUFFER, _MATCAP),
    constants=("INT u_wants_color",),
)
