"""The shader programs for primitive objects."""

from ...geometry.tessellation import RING_SLACK
from ..gpu.sources import Program
from . import packing

# Which pixels a run of SHADE takes: see shaders/objects/shade.frag.glsl.
RENDER_PASS, OVERLAY_PASS, TRANSPARENT_PASS, IMAGE_PASS = range(4)

_TABLE = "kernels common/view common/shape objects/table"
_SHAPES, _IDS = "FLOAT_2D u_shapes", "UINT_2D u_ids"
_TABLE_LAYOUT = (
    ("STAND_IN_TEXEL", packing.STAND_IN_TEXEL),
    ("COLOR_TEXEL", packing.COLOR_TEXEL),
    ("MATERIAL_TEXEL", packing.MATERIAL_TEXEL),
    ("TEXELS_PER_SHAPE", packing.TEXELS_PER_SHAPE),
    ("SHAPES_PER_SCANLINE", packing.SHAPES_PER_SCANLINE),
)

ID_BUFFER = Program(
    vertex=f"{_TABLE} common/impostor objects/id_buffer.vert",
    fragment=f"{_TABLE} common/trace objects/id_buffer.frag",
    samplers=(_SHAPES,),
    varyings=("INT v_id",),
    output="UINT out_id",
    writes_depth=True,
    defines=_TABLE_LAYOUT,
)
SHADE = Program(
    vertex="common/fullscreen.vert",
    fragment=f"{_TABLE} common/trace objects/stand_in common/lighting objects/edges"
    " common/overlay objects/shade.frag",
    samplers=(_SHAPES, _IDS, "FLOAT_2D u_matcap"),
    constants=("INT u_pass",),
    writes_depth=True,
    defines=_TABLE_LAYOUT,
).defining(
    RING_SLACK=RING_SLACK,
    RENDER_PASS=RENDER_PASS,
    OVERLAY_PASS=OVERLAY_PASS,
    TRANSPARENT_PASS=TRANSPARENT_PASS,
)
NORMAL_DEPTH = Program(
    vertex="common/fullscreen.vert",
    fragment=f"{_TABLE} common/trace objects/normal_depth.frag",
    samplers=(_SHAPES, _IDS),
    defines=_TABLE_LAYOUT,
)
