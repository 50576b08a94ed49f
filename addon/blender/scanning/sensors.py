"""The rays of a camera and of a LiDAR."""

from math import pi
from pathlib import Path
from typing import NamedTuple, cast

import bpy
import numpy as np
from bpy.types import Camera, Depsgraph, Object
from numpy.typing import ArrayLike

from ...formats.beam_tables import BeamTable, read_beams
from ...geometry import arguments
from ...geometry.arrays import Float64Array, Int64Array
from ..queries.cameras import camera_rays, check_picture
from ..typed import present
from .presets import PRESETS
from .settings import ScanSettings

# A point takes about 130 bytes until its cloud is made.
MAX_RAYS = 100_000_000
RIGHT_ANGLE = float(np.float32(pi / 2))  # as a property stores it


class Sweep(NamedTuple):
    """The rays of one frame."""

    origins: Float64Array
    directions: Float64Array  # of unit length
    matrix: Float64Array  # the sensor's, with no scale
    clipping: tuple[float, float] | None = None  # a camera's depths


class CameraSensor:
    def __init__(self, camera: Object, settings: ScanSettings) -> None:
        self.camera, self.size = camera, (settings.whole("width", 1), settings.whole("height", 1))
        check_picture(camera, *self.size)
        self.ray_count = self.size[0] * self.size[1]
        arguments.require_within_limit(self.ray_count, MAX_RAYS, "rays")

    def sweep(self, depsgraph: Depsgraph) -> Sweep:
        render, evaluated = present(depsgraph.scene).render, self.camera.evaluated_get(depsgraph)
        aspect = render.pixel_aspect_y / render.pixel_aspect_x
        rays, lens = (
            camera_rays(self.camera, *self.size, pixel_aspect=aspect),
            cast(Camera, evaluated.data),
        )
        return Sweep(*rays, _unscaled(evaluated), (lens.clip_start, lens.clip_end))


class LidarSensor:
    def __init__(self, obj: Object, settings: ScanSettings) -> None:
        self.obj, beams = obj, _beams_of(settings)
        if isinstance(beams, BeamTable):
            self.steps = settings.whole("steps", 1)
            self.beams = _spun(beams, self.steps)
        else:
            self.beams = _units(beams)
            self.steps = len(self.beams)
        self.ray_count = len(self.beams)

    def sweep(self, depsgraph: Depsgraph) -> Sweep:
        matrix = _unscaled(self.obj.evaluated_get(depsgraph))
        directions = self.beams @ matrix[:3, :3].T
        return Sweep(np.broadcast_to(matrix[:3, 3], directions.shape), directions, matrix)

    def channels(self, rays: Int64Array) -> Int64Array:
        return rays // self.steps


def sensor_of(obj: Object, settings: ScanSettings) -> CameraSensor | LidarSensor:
    if settings.pattern not in ("CAMERA", "LIDAR"):
        raise ValueError(f"pattern must be 'CAMERA' or 'LIDAR', not {settings.pattern!r}")
    return (CameraSensor if settings.pattern == "CAMERA" else LidarSensor)(obj, settings)


def _beams_of(settings: ScanSettings) -> BeamTable | ArrayLike:
    preset = PRESETS.get(settings.preset)
    given = [preset, settings.beam_file or None, settings.elevations, settings.directions]
    if sum(item is not None for item in given) > 1:
        raise ValueError("give only one of preset, beam_file, elevations and directions")
    if preset:
        return BeamTable(np.radians(preset.elevations), np.radians(preset.azimuth_offsets))
    if settings.beam_file:
        return read_beams(Path(bpy.path.abspath(str(settings.beam_file))).expanduser())
    if settings.directions is not None:
        return settings.directions
    if settings.elevations is not None:
        return BeamTable(settings.elevations, settings.azimuth_offsets)  # type: ignore[arg-type]
    low, high, count = settings.elevation_min, settings.elevation_max, settings.whole("channels", 1)
    if not -RIGHT_ANGLE <= low <= high <= RIGHT_ANGLE:
        raise ValueError("elevation_min and elevation_max must rise, from -pi/2 to pi/2 radians")
    arguments.require_within_limit(count, MAX_RAYS, "rays")
    return BeamTable(np.linspace(low, high, count), np.zeros(1))


def _spun(table: BeamTable, steps: int) -> Float64Array:
    """Unit directions: the lowest channel first, each from X and anticlockwise about Z."""
    rise, offsets = (
        arguments.coordinates(n, arguments.rows(n, a)) for n, a in table._asdict().items()
    )
    if not len(rise) or len(offsets) not in (1, len(rise)):
        raise ValueError("there must be at least one elevation, and an azimuth offset for each")
    arguments.require(
        "elevations", rise, np.abs(rise) <= RIGHT_ANGLE, "be within pi/2 radians of zero"
    )
    arguments.require_within_limit(len(rise) * steps, MAX_RAYS, "rays")
    order = np.argsort(rise, kind="stable")[:, None]
    turn = np.arange(steps) * (2 * pi / steps) + np.broadcast_to(offsets, rise.shape)[order]
    rise = rise[order]
    components = np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)
    return np.stack(np.broadcast_arrays(*components), axis=2).reshape(-1, 3)


def _units(given: ArrayLike) -> Float64Array:
    directions = np.asarray(arguments.rows("directions", given, (3,)), float)
    if not len(directions):
        raise ValueError("there must be at least one direction")
    arguments.require_within_limit(len(directions), MAX_RAYS, "rays")
    arguments.require_directions("directions", directions)
    directions = directions / np.abs(directions).max(axis=1, keepdims=True)
    return np.asarray(directions / np.linalg.norm(directions, axis=1, keepdims=True))


def _unscaled(evaluated: Object) -> Float64Array:
    """Its matrix with no scale or shear. A mirrored one stays mirrored."""
    matrix = np.array(evaluated.matrix_world, float)
    if not (np.isfinite(matrix).all() and np.linalg.det(matrix[:3, :3])):
        raise ValueError(f"sensor must not have a scale of zero, but {evaluated.name} does")
    left, _, right = np.linalg.svd(matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0))
    matrix[:3, :3] = left @ right
    return matrix
