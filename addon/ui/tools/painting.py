"""Lines, dots and text over the viewport, in a region's pixels."""

import blf
import gpu
import numpy as np
from bpy.types import Region
from gpu_extras.batch import batch_for_shader

from ...blender.tools.context import current_context
from ...blender.typed import present
from ...geometry.arrays import Float64Array

Color = tuple[float, ...]
WHITE, SHADOW = (1.0, 1.0, 1.0, 1.0), (0.0, 0.0, 0.0, 0.6)
ANGLES = np.linspace(0, 2 * np.pi, 25)
CIRCLE = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)
# Lines are cut off this far in front of the eye, where their projection is still finite.
LEAST_DEPTH = 1e-4


def ui_scale() -> float:
    return current_context().preferences.system.ui_scale


def accent() -> Color:
    return (*current_context().preferences.themes[0].user_interface.gizmo_primary[:], 1.0)


def projected(region: Region, points: Float64Array) -> Float64Array:
    """(..., 2) pixels for (..., 3) world points. What is behind the eye is NaN."""
    clip = _to_clip(region, points)
    return _to_pixels(region, np.where(clip[..., 3:] > 0, clip, np.nan))


def projected_lines(region: Region, lines: Float64Array) -> Float64Array:
    """Pixels for the parts of (N, 2, 3) world segments that are in front of the eye."""
    clip = _to_clip(region, lines)
    clip = clip[(clip[..., 3] > LEAST_DEPTH).any(axis=1)]
    depth, other = clip[..., 3:], clip[:, ::-1]
    cut = np.zeros_like(depth)
    np.divide(LEAST_DEPTH - depth, other[..., 3:] - depth, out=cut, where=depth < LEAST_DEPTH)
    return _to_pixels(region, clip + cut * (other - clip))


def segments_of(strips: Float64Array) -> Float64Array:
    """(N, 2, D) segments that join the points of (..., M, D) strips."""
    pairs = np.stack([strips[..., :-1, :], strips[..., 1:, :]], axis=-2)
    return pairs.reshape(-1, 2, strips.shape[-1])


def lines(segments: Float64Array, color: Color, width: float = 1.5) -> None:
    """(N, 2, 2) segments, on a dark border that shows them against anything."""
    ends = segments[np.isfinite(segments).all(axis=(1, 2))].reshape(-1, 2)
    if not len(ends):
        return
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    positions = np.pad(ends, ((0, 0), (0, 1))).astype("f4")
    batch = batch_for_shader(shader, "LINES", {"pos": positions})  # type: ignore[dict-item]
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    gpu.state.blend_set("ALPHA")
    for shade, thickness in ((SHADOW, width + 2), (color, width)):
        shader.uniform_float("color", shade)
        shader.uniform_float("lineWidth", thickness * ui_scale())
        batch.draw(shader)
    gpu.state.blend_set("NONE")


def rings(centers: Float64Array, radius: float, color: Color) -> None:
    lines(segments_of(centers[:, None] + CIRCLE * (radius * ui_scale())), color)


def text(x: float, y: float, rows: list[str], centered: bool = False) -> None:
    """Rows downward from a baseline."""
    blf.size(0, current_context().preferences.ui_styles[0].widget.points * ui_scale())
    blf.color(0, *WHITE)
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0, 0, 0, 1)  # Level 6 is an outline.
    blf.shadow_offset(0, 0, 0)
    for number, row in enumerate(rows):
        left = x - centered * blf.dimensions(0, row)[0] / 2
        blf.position(0, round(left), round(y - number * line_height()), 0)
        blf.draw(0, row)
    blf.disable(0, blf.SHADOW)


def line_height() -> float:
    return 1.5 * current_context().preferences.ui_styles[0].widget.points * ui_scale()


def _to_clip(region: Region, points: Float64Array) -> Float64Array:
    matrix = np.array(present(region.data).perspective_matrix)
    clip: Float64Array = points @ matrix[:, :3].T + matrix[:, 3]
    return clip


def _to_pixels(region: Region, clip: Float64Array) -> Float64Array:
    return (clip[..., :2] / clip[..., 3:] + 1) * (region.width / 2, region.height / 2)
