"""Declares each shader program, and puts its text together from the files in `shaders/`."""

from pathlib import Path
from typing import NamedTuple

from ..blender.nodes.stand_ins import RING_SLACK
from ..geometry.arguments import Array
from . import cast_packing, packing, trees, uniforms
from .sets import packing as set_packing

SHADERS = Path(__file__).parent.parent.parent / "shaders"

# Which pixels a run of the paint shader takes: see paint.frag.glsl.
UNDER, OVER, TRANSLUCENT, IMAGE = range(4)
# GPUs and software drivers alike are slow at instances of a few vertices.
RECTANGLES_PER_INSTANCE = 256

CONSTANTS = {
    "STAND_IN_TEXEL": packing.STAND_IN_TEXEL,
    "COLOR_TEXEL": packing.COLOR_TEXEL,
    "FINISH_TEXEL": packing.FINISH_TEXEL,
    "TEXELS_PER_SHAPE": packing.TEXELS_PER_SHAPE,
    "SHAPES_PER_LINE": packing.SHAPES_PER_LINE,
    "ELEMENTS_PER_LINE": set_packing.ELEMENTS_PER_LINE,
    "SELECTED_CODE": float(set_packing.SELECTED_CODE),
    "PLACE_COLOR_TEXEL": set_packing.PLACE_COLOR_TEXEL,
    "PLACE_FINISH_TEXEL": set_packing.PLACE_FINISH_TEXEL,
    "PLACE_TEXELS": set_packing.PLACE_TEXELS,
    "PLACES_PER_LINE": set_packing.PLACES_PER_LINE,
    "RECTANGLES_PER_INSTANCE": RECTANGLES_PER_INSTANCE,
    "NODE_TEXELS": trees.NODE_TEXELS,
    "NODES_PER_LINE": trees.NODES_PER_LINE,
    "LEAF_TEXELS": cast_packing.LEAF_TEXELS,
    "LEAVES_PER_LINE": cast_packing.LEAVES_PER_LINE,
    "RAY_TEXELS": cast_packing.RAY_TEXELS,
    "LIGHT_COUNT": uniforms.LIGHT_COUNT,
    "STUDIO": uniforms.STUDIO,
    "MATCAP": uniforms.MATCAP,
    "RING_SLACK": RING_SLACK,
    "UNDER": UNDER,
    "OVER": OVER,
    "TRANSLUCENT": TRANSLUCENT,
}

# The types of what programs declare, by name.
TYPES = {
    **dict.fromkeys(("u_shapes", "u_matcap", "u_places", "u_tree"), "FLOAT_2D"),
    **dict.fromkeys(("u_centers", "u_forms", "u_colors"), "FLOAT_2D"),
    **dict.fromkeys(("u_leaves", "u_rays", "u_mask", "u_answers"), "FLOAT_2D"),
    **dict.fromkeys(("u_ids", "u_found", "u_picture"), "UINT_2D"),
    **dict.fromkeys(("u_pass", "u_sample", "u_outline_width", "u_wants_color", "v_id"), "INT"),
    **dict.fromkeys(("v_x", "v_y", "v_z", "v_form", "v_color", "v_finish"), "VEC4"),
    **dict.fromkeys(("u_eye", "out_color"), "VEC4"),
    **dict.fromkeys(("u_corner", "v_look"), "IVEC2"),
    "u_has_mask": "INT",
    "u_place": "MAT4",
    "u_run": "IVEC4",
    "out_id": "UINT",
    "out_found": "UVEC4",
}


class Program(NamedTuple):
    """Each field is names with spaces between them. A stage's are those of its files."""

    vertex: str = ""
    fragment: str = ""
    compute: str = ""
    samplers: str = ""
    images: str = ""
    constants: str = ""
    varyings: str = ""  # all flat
    output: str = "out_color"
    writes_depth: bool = False
    has_view: bool = True
    defines: tuple[tuple[str, int], ...] = ()

    def defining(self, **values: int) -> "Program":
        return self._replace(defines=(*self.defines, *values.items()))


_SHAPES = "kernels view shape"
_SINGLES = f"{_SHAPES} table"
_ELEMENTS = f"{_SHAPES} found element"
_ELEMENT_TEXTURES = "u_places u_centers u_forms u_colors"
_FOUND_COLOR = "kernels view lighting found found_color"

IDS = Program(
    vertex=f"{_SINGLES} bounds ids.vert",
    fragment=f"{_SINGLES} trace ids.frag",
    samplers="u_shapes",
    varyings="v_id",
    output="out_id",
    writes_depth=True,
)
PAINT = Program(
    vertex="screen.vert",
    fragment=f"{_SINGLES} trace stand_in lighting edges overlay paint.frag",
    samplers="u_shapes u_ids u_matcap",
    constants="u_pass",
    writes_depth=True,
)
SURFACE = Program("screen.vert", f"{_SINGLES} trace surface.frag", samplers="u_shapes u_ids")

ELEMENTS = Program(
    vertex=f"{_ELEMENTS} bounds elements.vert",
    fragment=f"{_SHAPES} found trace elements.frag",
    samplers=_ELEMENT_TEXTURES,
    constants="u_run",
    varyings="v_x v_y v_z v_form v_look",
    output="out_found",
    writes_depth=True,
).defining(IN_VIEW_SPACE=1)
GHOSTS = ELEMENTS._replace(
    fragment=f"{_SHAPES} trace lighting overlay ghosts.frag",
    samplers=f"{_ELEMENT_TEXTURES} u_matcap",
    varyings="v_x v_y v_z v_form v_color v_finish",
    output="out_color",
).defining(GHOSTS=1)
WALK = Program(
    compute=f"{_ELEMENTS} trace element_leaf walk elements.comp",
    samplers=f"{_ELEMENT_TEXTURES} u_tree",
    images="u_found",
    constants="u_place u_eye u_run u_corner",
).defining(IN_VIEW_SPACE=1)
SHADE = Program(
    compute=f"{_FOUND_COLOR} shade.comp",
    samplers="u_matcap",
    images="u_found u_picture",
    constants="u_sample",
)
PICTURE = Program(
    vertex="screen.vert",
    fragment="kernels view found overlay picture.frag",
    samplers="u_picture",
    constants="u_outline_width",
    writes_depth=True,
)
FOUND = Program(
    vertex="screen.vert",
    fragment=f"{_FOUND_COLOR} found.frag",
    samplers="u_found u_matcap",
    constants="u_wants_color",
)
CAST = Program(
    compute="kernels shape ray_leaf walk cast.comp",
    samplers="u_tree u_leaves u_rays u_mask",
    images="u_answers",
    constants="u_has_mask",
    has_view=False,
)


def shared_traits(codes: Array, extents: Array) -> dict[str, int]:
    """The defines that make a shader for these shapes alone, and so a quicker one."""
    if codes.min() != codes.max():
        return {}
    is_untapered = (extents[:, 0] == extents[:, 1]).all()
    return {"ONLY_CODE": int(codes[0])} | ({"UNTAPERED": 1} if is_untapered else {})


def assemble(chunks: str, defines: tuple[tuple[str, int], ...] = ()) -> str:
    lines = [f"#define AP_{name} {value}" for name, value in (*CONSTANTS.items(), *defines)]
    texts = [(SHADERS / f"{chunk}.glsl").read_text(encoding="utf-8") for chunk in chunks.split()]
    return "\n".join([*lines, *texts])
