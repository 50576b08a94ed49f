"""The uniform block that every shader shares, declared once for NumPy and for GLSL."""

import numpy as np

from ..blender.queries.view import View
from ..geometry.arguments import Array

LIGHT_COUNT = 4
MARKER_COUNT = 16
FLAT, STUDIO, MATCAP = range(3)

BLOCK = np.dtype(
    [
        ("projection", "f4", (4, 4)),  # by columns
        ("axes", "f4", (3, 4)),  # right, up and back, in world space
        ("eye", "f4", 4),
        ("eye_rest", "f4", 4),  # what float32 drops of the eye, in view space
        ("screen", "f4", 4),  # width, height, near depth, far depth
        ("counts", "i4", 4),  # clip planes, whether back faces are culled, lighting, highlights
        ("clip_planes", "f4", (4, 4)),  # in view space
        ("ambient", "f4", 4),
        ("light_directions", "f4", (LIGHT_COUNT, 4)),  # in view space; softness
        ("light_diffuse", "f4", (LIGHT_COUNT, 4)),
        ("light_specular", "f4", (LIGHT_COUNT, 4)),
        ("line_colors", "f4", (3, 4)),  # the dark outline, premultiplied; selected; active
        ("line_widths", "f4", 4),  # half widths: dark, selection, wire; how far to look for edges
        ("element_tint", "f4", 4),  # how far selected elements go toward the selection's colour
        ("markers", "f4", (MARKER_COUNT, 4)),  # rings to leave be: x, y, inner and outer radius
        ("marker_count", "i4", 4),
    ]
)


def glsl_declaration() -> str:
    members = []
    for name in BLOCK.names or ():
        field = BLOCK[name]
        kind = "mat4" if name == "projection" else "ivec4" if field.base.kind == "i" else "vec4"
        count = f"[{field.shape[0]}]" if len(field.shape) == 2 and kind != "mat4" else ""
        members.append(f"  {kind} {name}{count};\n")
    return f"struct ApView {{\n{''.join(members)}}};\n"


def view_block(view: View) -> Array:
    """A block for a view, with flat lighting and no lines."""
    block = np.zeros((), BLOCK)
    block["line_widths"][3] = 1
    set_view(block, view)
    return block


def set_view(block: Array, view: View) -> None:
    axes, eye = view.to_world[:3, :3].T, view.to_world[:3, 3]
    block["projection"] = view.projection.T
    block["axes"][:, :3] = axes
    block["eye"][:3] = eye
    block["eye_rest"][:3] = axes @ (eye - block["eye"][:3])
    block["screen"] = (*view.size, *view.depth_range())
    block["counts"][0] = len(view.clip_planes)
    block["clip_planes"][: len(view.clip_planes)] = view.clip_planes @ view.to_world
