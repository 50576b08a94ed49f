"""The uniform block that every shader shares, declared once for NumPy and for GLSL."""

import numpy as np

from ...blender.queries.view import View
from ...geometry.arrays import RecordArray

LIGHT_COUNT = 4
CUTOUT_COUNT = 16
FLAT, STUDIO, MATCAP = range(3)

BLOCK = np.dtype(
    [
        ("projection", "f4", (4, 4)),  # by columns
        ("axes", "f4", (3, 4)),  # right, up and back, in world space
        ("eye", "f4", 4),
        ("eye_residual", "f4", 4),  # what float32 drops of the eye, in view space
        ("screen", "f4", 4),  # width, height, near depth, far depth
        ("settings", "i4", 4),  # clip planes, back-face culling, lighting, specular
        ("clip_planes", "f4", (4, 4)),  # in view space
        ("ambient", "f4", 4),
        ("light_directions", "f4", (LIGHT_COUNT, 4)),  # in view space; softness
        ("light_diffuse", "f4", (LIGHT_COUNT, 4)),
        ("light_specular", "f4", (LIGHT_COUNT, 4)),
        ("line_colors", "f4", (3, 4)),  # the dark outline, premultiplied; selected; active
        ("line_widths", "f4", 4),  # half widths: dark, selection, wire; how far to look for edges
        ("element_tint", "f4", 4),  # how far selected elements go toward the selection's colour
        ("cutouts", "f4", (CUTOUT_COUNT, 4)),  # rings left undrawn: x, y, inner and outer radius
        ("cutout_count", "i4", 4),
    ]
)


def glsl_declaration() -> str:
    members = []
    for name in BLOCK.names or ():
        field = BLOCK[name]
        vector = "ivec4" if field.base.kind == "i" else "vec4"
        glsl_type = "mat4" if name == "projection" else vector
        count = f"[{field.shape[0]}]" if len(field.shape) == 2 and glsl_type != "mat4" else ""
        members.append(f"  {glsl_type} {name}{count};\n")
    return f"struct ApView {{\n{''.join(members)}}};\n"


def view_block(view: View) -> RecordArray:
    """A block for a view, with flat lighting and no lines."""
    block = np.zeros((), BLOCK)
    block["line_widths"][3] = 1
    set_view(block, view)
    return block


def set_view(block: RecordArray, view: View) -> None:
    axes, eye = view.to_world[:3, :3].T, view.to_world[:3, 3]
    block["projection"] = view.projection.T
    block["axes"][:, :3] = axes
    block["eye"][:3] = eye
    block["eye_residual"][:3] = axes @ (eye - block["eye"][:3])
    block["screen"] = (*view.size, *view.depth_range())
    block["settings"][0] = len(view.clip_planes)
    block["clip_planes"][: len(view.clip_planes)] = view.clip_planes @ view.to_world
