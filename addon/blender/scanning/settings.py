"""What a scan can be asked for. docs/scanning.md is the reference."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import inf, radians
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING

from bpy.types import Object, Scene

from .presets import PRESETS

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

CUSTOM = "CUSTOM"
CHANNELS, STEPS, ELEVATION = 64, 2048, radians(22.5)


@dataclass(frozen=True, kw_only=True)
class ScanSettings:
    """Empty text, and the values that `filled_in` names, stand for what the scene gives."""

    pattern: str = ""
    width: int | None = None
    height: int | None = None
    preset: str = CUSTOM
    beam_file: str | PathLike[str] = ""
    elevations: ArrayLike | None = None
    azimuth_offsets: ArrayLike = 0.0
    directions: ArrayLike | None = None
    channels: int = CHANNELS
    steps: int | None = None
    elevation_min: float = -ELEVATION
    elevation_max: float = ELEVATION
    min_distance: float = 0.0
    max_distance: float | None = None
    range_noise: float = 0.0
    dropout: float = 0.0
    seed: int = 0
    frame_start: int | None = None
    frame_end: int | None = None
    frame_step: int = 1
    ignore_carrier: bool = True
    carrier: Object | str = ""
    colliders: bool = False

    def filled_in(self, sensor: Object, scene: Scene) -> ScanSettings:
        if self.preset not in (CUSTOM, *PRESETS):
            raise ValueError(f"preset must be one of {', '.join(PRESETS)}, not {self.preset!r}")
        preset, share = PRESETS.get(self.preset), scene.render.resolution_percentage / 100
        has_beams = preset or self.beam_file or not (self.elevations is self.directions is None)
        preset = None if self.pattern == "CAMERA" else preset
        start = scene.frame_current if self.frame_start is None else self.frame_start
        defaults = {
            "width": max(int(scene.render.resolution_x * share), 1),
            "height": max(int(scene.render.resolution_y * share), 1),
            "steps": preset.steps if preset else STEPS,
            "max_distance": preset.max_distance / scene.unit_settings.scale_length
            if preset
            else inf,
            "frame_start": start,
            "frame_end": start,
        }
        missing = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        pattern = "CAMERA" if sensor.type == "CAMERA" and not has_beams else "LIDAR"
        return replace(self, pattern=self.pattern or pattern, **missing)  # type: ignore[arg-type]

    def whole(self, name: str, least: int | None = None) -> int:
        value = getattr(self, name)
        if not isinstance(value, Integral):
            raise ValueError(f"{name} must be a whole number, not {value!r}")
        if least is not None and value < least:
            raise ValueError(f"{name} must be at least {least}, not {value}")
        return int(value)

    def frames(self) -> range:
        step, start, end = (
            self.whole("frame_step", 1),
            self.whole("frame_start"),
            self.whole("frame_end"),
        )
        if end < start:
            raise ValueError("frame_end must be at least frame_start")
        return range(start, end + 1, step)
