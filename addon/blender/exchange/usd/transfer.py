"""Exports the scene's primitives to USD, and imports a file's shapes as primitives."""

from pathlib import Path

import bpy

from ....formats.flattening import as_one_point_set
from ...compat import expose_usd
from ...typed import present
from ..building import build
from ..sampling import sample_scene


def export_usd(
    context: bpy.types.Context,
    filepath: str,
    selected_only: bool,
    animation: bool,
    colliders: bool,
    up_axis: str,
    meters_per_unit: float,
) -> list[str]:
    """Returns a line for each object that could not leave as a shape."""
    expose_usd()
    from ....formats.usd import files, writing

    path, scene = _path(filepath), present(context.scene)
    files.require_suffix(path)
    if not 0 < meters_per_unit < float("inf"):
        raise ValueError(f"meters_per_unit must be greater than zero, not {meters_per_unit!r}")
    frames = range(scene.frame_start, scene.frame_end + 1) if animation else range(0)
    nodes = sample_scene(context, selected_only, frames)
    if not nodes:
        which = "selected" if selected_only else "visible"
        raise ValueError(f"There is no {which} primitive to export")
    settings = writing.StageSettings(
        up_axis,
        _as_typed(meters_per_unit),
        colliders,
        (frames[0], frames[-1]) if frames else None,
        _frame_rate(scene),
    )
    return writing.write(path, nodes, _as_typed(scene.unit_settings.scale_length), settings)


def import_usd(context: bpy.types.Context, filepath: str, as_set: bool) -> list[str]:
    """Selects what it adds. Returns a line for each thing that it could not take in whole."""
    expose_usd()
    from ....formats.usd.reading import read

    scene = present(context.scene)
    unit = _as_typed(scene.unit_settings.scale_length)
    nodes, notes = read(_path(filepath), unit, _frame_rate(scene), scene.frame_current)
    if as_set:
        nodes = [as_one_point_set(nodes, Path(filepath).stem, scene.frame_current)]
    selected = present(context.selected_objects)
    objects = build(nodes)
    for obj in selected:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    present(context.view_layer).objects.active = objects[0]
    return notes


def _path(filepath: str) -> Path:
    return Path(bpy.path.abspath(filepath)).absolute()


def _frame_rate(scene: bpy.types.Scene) -> float:
    return scene.render.fps / _as_typed(scene.render.fps_base)


def _as_typed(number: float) -> float:
    """Blender keeps 0.01 as 0.0099999998, which no reader would know for centimetres."""
    return float(f"{number:.7g}")
