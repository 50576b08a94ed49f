"""What a shader program declares, and how its text is put together from `shaders/`."""

from pathlib import Path
from typing import NamedTuple

from ...geometry.arrays import FloatArray, UInt8Array
from ...kinds.kind import Kind
from ...kinds.table import KINDS
from . import bvh_packing, uniforms

SHADERS = Path(__file__).parents[3] / "shaders"

# Each of these properties of `Kind` becomes a GLSL function: `bool ap_kind_is_round(int kind)`.
TRAITS = ("has_balls", "is_round", "is_bounded")

Defines = tuple[tuple[str, float], ...]

# What the files in `shaders/common` need.
COMMON_DEFINES: Defines = (
    ("NODE_TEXELS", bvh_packing.NODE_TEXELS),
    ("NODES_PER_SCANLINE", bvh_packing.NODES_PER_SCANLINE),
    ("LIGHT_COUNT", uniforms.LIGHT_COUNT),
    ("STUDIO", uniforms.STUDIO),
    ("MATCAP", uniforms.MATCAP),
)


class Program(NamedTuple):
    """A stage lists files in `shaders/`, in order, with spaces between them.

    The inputs and the output are declarations such as "INT u_pass", in the types of
    `GPUShaderCreateInfo`.
    """

    vertex: str = ""
    fragment: str = ""
    compute: str = ""
    samplers: tuple[str, ...] = ()
    images: tuple[str, ...] = ()
    constants: tuple[str, ...] = ()
    varyings: tuple[str, ...] = ()  # all flat
    output: str = "VEC4 out_color"
    writes_depth: bool = False
    has_view: bool = True  # whether it reads the uniform block
    defines: Defines = ()  # each gets the prefix AP_

    def defining(self, **values: float) -> "Program":
        return self._replace(defines=(*self.defines, *values.items()))


def specialization(codes: UInt8Array | FloatArray, extents: FloatArray) -> dict[str, int]:
    """The defines that specialise a shader for these shapes, so that the compiler folds tests."""
    if codes.min() != codes.max():
        return {}
    is_untapered = (extents[:, 0] == extents[:, 1]).all()
    return {"ONLY_CODE": int(codes[0])} | ({"UNTAPERED": 1} if is_untapered else {})


def assemble(files: str, defines: Defines = ()) -> str:
    lines = [f"#define AP_{name} {value}" for name, value in (*COMMON_DEFINES, *defines)]
    texts = [(SHADERS / f"{name}.glsl").read_text(encoding="utf-8") for name in files.split()]
    return "\n".join([*lines, kind_functions(), *texts])


def kind_functions() -> str:
    """The table of kinds as GLSL. Each function is one expression, which folds for a constant."""
    functions = []
    for trait in TRAITS:
        bits = sum(1 << kind.code for kind in KINDS if getattr(kind, trait))
        functions.append(f"bool ap_kind_{trait}(int kind) {{ return ({bits} >> kind & 1) != 0; }}")
    unbounded = (kind for kind in KINDS if not kind.is_bounded)
    cases = "".join(f"kind == {kind.code} ? {_bounded_kind(kind).code} : " for kind in unbounded)
    functions.append(f"int ap_kind_of_stand_in(int kind) {{ return {cases}kind; }}")
    return "\n".join(functions)


def _bounded_kind(unbounded: Kind) -> Kind:
    """The kind of a finite piece of an unbounded shape, such as its stand-in shows."""
    for kind in KINDS:
        is_alike = (kind.section, kind.can_taper) == (unbounded.section, unbounded.can_taper)
        if kind.is_bounded and is_alike:
            return kind
    raise ValueError(f"no bounded kind has the section of {unbounded.name}")
