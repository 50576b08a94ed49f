"""Turns a sensor's rays into a point cloud, frame by frame."""

from collections.abc import Generator
from math import pi
from time import perf_counter
from typing import Protocol

import bpy
import numpy as np
from bpy.types import Object

from ...geometry import arguments
from ...geometry.arrays import Float32Array, Float64Array, Int32Array
from ...queries.spatial_queries import SpatialQueries
from ..bulk import write_attribute
from ..objects.validation import is_linked
from ..queries.cameras import camera_rays
from ..queries.snapshots import scene_snapshot
from ..typed import present
from . import vectors
from .colliders import colliders
from .context import Context
from .hierarchy import families, lineage

# A point takes about 110 bytes until the cloud is made.
MAX_RAYS = 100_000_000
# Rays a step. Steps grow while they take under this many seconds, so a window keeps answering.
FEWEST_A_STEP, MOST_A_STEP, QUICK_STEP = 2048, 1 << 19, 0.05
RIGHT_ANGLE = float(np.float32(pi / 2))  # as a property stores it
NAMES_PROPERTY, SENSOR_PROPERTY = "object_names", "scanned_from"
LABELS = ("object_id", "pass_index", "element", "frame", "ray")
ATTRIBUTES = {
    "position": "FLOAT_VECTOR",
    "normal": "FLOAT_VECTOR",
    "distance": "FLOAT",
    **dict.fromkeys(LABELS, "INT"),
}

# The points of one chunk of rays, by attribute.
Columns = dict[str, Float32Array | Int32Array]


class ScanSettings(Protocol):
    """The Scan operator's properties."""

    pattern: str
    width: int
    height: int
    channels: int
    steps: int
    elevation_min: float
    elevation_max: float
    min_distance: float
    max_distance: float
    frame_start: int
    frame_end: int
    frame_step: int
    separate: bool
    ignore_carrier: bool
    colliders: bool


class Scan:
    """One run of a sensor over its frames."""

    def __init__(self, context: Context, sensor: Object, settings: ScanSettings) -> None:
        self.sensor, self.settings, self.scene = sensor, settings, context.scene
        self.view_layer, self.collection = context.view_layer, context.collection
        if is_linked(self.collection):
            raise ValueError(f"the active collection, {self.collection.name!r}, is linked")
        self.frames = _frames(settings)
        sides = ("width", "height") if settings.pattern == "CAMERA" else ("steps", "channels")
        for name in sides:
            if getattr(settings, name) < 1:
                raise ValueError(f"{name} must be at least 1, not {getattr(settings, name)}")
        self.ray_count = getattr(settings, sides[0]) * getattr(settings, sides[1])
        arguments.require_within_limit(self.ray_count * len(self.frames), MAX_RAYS, "rays")
        if not vectors.size("min_distance", settings.min_distance) <= settings.max_distance:
            raise ValueError("max_distance must be at least min_distance")
        self.beams = _lidar_beams(settings) if settings.pattern == "LIDAR" else None
        self.passed = [] if settings.colliders else colliders(self.view_layer)
        if settings.ignore_carrier:
            *_, carrier = lineage(sensor)
            self.passed += families([carrier], self.view_layer)[carrier]
        # An object has the same id in every frame, and in every scan of the same file.
        names = sorted(obj.name_full for obj in bpy.data.objects if obj.get(NAMES_PROPERTY) is None)
        self.ids = {name: number for number, name in enumerate(names)}
        self.labelled: tuple[tuple[str, ...], Int32Array] = (), np.empty((0, 2), np.int32)
        self.found: dict[int, list[Columns]] = {}

    def steps(self) -> Generator[float, None, None]:
        """Casts the rays, yielding the share that is done. Closing it restores the frame."""
        before, world = (self.scene.frame_current, self.scene.frame_subframe), None
        count = FEWEST_A_STEP
        try:
            for number, frame in enumerate(self.frames):
                self._go_to(frame, 0.0)
                self.view_layer.update()
                world = scene_snapshot(
                    SpatialQueries,
                    present(self.view_layer.depsgraph),
                    exclude=self.passed,
                    previous=world,
                    meshes=True,
                )
                rays, labels = self._rays(), self._labels(world)
                self.found[frame], done = [], 0
                while done < self.ray_count:
                    chunk, began = slice(done, done + count), perf_counter()
                    self.found[frame].append(self._cast(world, rays, labels, chunk, frame))
                    done = min(chunk.stop, self.ray_count)
                    if perf_counter() - began < QUICK_STEP:
                        count = min(4 * count, MOST_A_STEP)
                    yield (number + done / self.ray_count) / len(self.frames)
        finally:
            self._go_to(*before)

    def clouds(self) -> list[Object]:
        """Makes the objects, once every step is taken."""
        name = f"{self.sensor.name} Scan"
        if self.settings.separate:
            return [self._cloud(f"{name} {n:04}", chunks) for n, chunks in self.found.items()]
        return [self._cloud(name, [chunk for chunks in self.found.values() for chunk in chunks])]

    def _go_to(self, frame: int, subframe: float) -> None:
        if (frame, subframe) != (self.scene.frame_current, self.scene.frame_subframe):
            self.scene.frame_set(frame, subframe=subframe)

    def _rays(self) -> tuple[Float64Array, Float64Array]:
        if self.beams is None:
            return camera_rays(self.sensor, self.settings.width, self.settings.height)
        matrix = self.sensor.evaluated_get(present(self.view_layer.depsgraph)).matrix_world
        directions = self.beams @ np.array(matrix.to_quaternion().to_matrix(), float).T
        return np.broadcast_to(np.array(matrix.translation), directions.shape), directions

    def _labels(self, world: SpatialQueries) -> Int32Array:
        """The id and the pass index of each of the world's objects."""
        if world.object_names != self.labelled[0]:
            indices = {obj.name_full: obj.pass_index for obj in bpy.data.objects}
            rows = [(self.ids.setdefault(n, len(self.ids)), indices[n]) for n in world.object_names]
            self.labelled = world.object_names, np.array(rows, np.int32).reshape(-1, 2)
        return self.labelled[1]

    def _cast(
        self,
        world: SpatialQueries,
        rays: tuple[Float64Array, Float64Array],
        labels: Int32Array,
        chunk: slice,
        frame: int,
    ) -> Columns:
        near, far = self.settings.min_distance, self.settings.max_distance
        hits = world.cast(rays[0][chunk], rays[1][chunk], min_distance=near, max_distance=far)
        rows = np.flatnonzero(hits.hit)
        object_id, pass_index = labels.take(hits.object_id[rows], axis=0).T
        np.negative(hits.normal, out=hits.normal, where=hits.backface[:, None])
        columns = {
            "position": hits.position.take(rows, axis=0),
            "normal": hits.normal.take(rows, axis=0),
            "distance": hits.distance[rows],
            "object_id": object_id,
            "pass_index": pass_index,
            "element": hits.element[rows],
            "frame": np.full(len(rows), frame),
            "ray": rows + chunk.start,
        }
        return {n: values.astype("i4" if n in LABELS else "f4") for n, values in columns.items()}

    def _cloud(self, name: str, chunks: list[Columns]) -> Object:
        mesh = bpy.data.meshes.new(name)
        mesh.vertices.add(sum(len(chunk["ray"]) for chunk in chunks))
        for key, data_type in ATTRIBUTES.items():
            write_attribute(mesh, key, data_type, np.concatenate([chunk[key] for chunk in chunks]))
        mesh.update()
        obj = bpy.data.objects.new(name, mesh)
        obj[NAMES_PROPERTY], obj[SENSOR_PROPERTY] = list(self.ids), self.sensor.name
        self.collection.objects.link(obj)
        return obj


def _frames(settings: ScanSettings) -> range:
    if settings.frame_step < 1:
        raise ValueError(f"frame_step must be at least 1, not {settings.frame_step}")
    if settings.frame_end < settings.frame_start:
        raise ValueError("frame_end must be at least frame_start")
    return range(settings.frame_start, settings.frame_end + 1, settings.frame_step)


def _lidar_beams(settings: ScanSettings) -> Float64Array:
    """Unit directions: the lowest channel first, each from X and anticlockwise about Z."""
    low, high = settings.elevation_min, settings.elevation_max
    if not -RIGHT_ANGLE <= low <= high <= RIGHT_ANGLE:
        raise ValueError("elevation_min and elevation_max must rise, from -pi/2 to pi/2 radians")
    rise = np.linspace(low, high, settings.channels)[:, None]
    turn = np.arange(settings.steps) * (2 * pi / settings.steps)
    components = np.cos(rise) * np.cos(turn), np.cos(rise) * np.sin(turn), np.sin(rise)
    return np.stack(np.broadcast_arrays(*components), axis=2).reshape(-1, 3)
