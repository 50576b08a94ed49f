"""Puts shader text together from the files in `shaders/`."""

from pathlib import Path
from typing import NamedTuple

from ..scene.stand_in_meshes import RING_SLACK
from . import packing, uniforms

SHADERS = Path(__file__).parent.parent.parent / "shaders"

# Which pixels a run of the paint shader takes: see paint.frag.glsl.
UNDER, OVER, TRANSLUCENT, IMAGE = range(4)

CONSTANTS = {
    "STAND_IN_TEXEL": packing.STAND_IN_TEXEL,
    "COLOR_TEXEL": packing.COLOR_TEXEL,
    "FINISH_TEXEL": packing.FINISH_TEXEL,
    "TEXELS_PER_SHAPE": packing.TEXELS_PER_SHAPE,
    "SHAPES_PER_LINE": packing.SHAPES_PER_LINE,
    "LIGHT_COUNT": uniforms.LIGHT_COUNT,
    "STUDIO": uniforms.STUDIO,
    "MATCAP": uniforms.MATCAP,
    "RING_SLACK": RING_SLACK,
    "UNDER": UNDER,
    "OVER": OVER,
    "TRANSLUCENT": TRANSLUCENT,
}


class Program(NamedTuple):
    vertex: tuple[str, ...]
    fragment: tuple[str, ...]


_SHAPES = ("kernels", "view", "table")
_TRACING = (*_SHAPES, "trace")

IDS = Program((*_SHAPES, "bounds.vert"), (*_TRACING, "ids.frag"))
PAINT = Program(("screen.vert",), (*_TRACING, "stand_in", "lighting", "edges", "paint.frag"))
SURFACE = Program(("screen.vert",), (*_TRACING, "surface.frag"))


def assemble(chunks: tuple[str, ...]) -> str:
    defines = [f"#define AP_{name} {value}" for name, value in CONSTANTS.items()]
    texts = [(SHADERS / f"{chunk}.glsl").read_text(encoding="utf-8") for chunk in chunks]
    return "\n".join([*defines, *texts])
