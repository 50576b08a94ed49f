"""Turns a sensor's rays into labelled points, frame by frame."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import fields
from time import perf_counter
from typing import NamedTuple

import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ...geometry.arrays import Float64Array
from ...queries.spatial_queries import SpatialQueries
from ..queries.filters import ObjectFilter, with_children
from ..queries.scene_worlds import scene_snapshot
from ..tools import vectors
from ..tools.colliders import colliders
from ..tools.context import Context, current_context
from ..typed import present, uid_of
from ..visibility import GEOMETRY_TYPES
from .as_rendered import render_detail, render_filter, rendered_objects
from .carrier import carrier_of
from .labels import Labels
from .sensors import LidarSensor, Sweep, sensor_of
from .settings import ScanSettings

# Rays a step. Steps grow while they take under this many seconds, so a window keeps answering.
FEWEST_A_STEP, MOST_A_STEP, QUICK_STEP = 2048, 1 << 19, 0.05

# By name. Those of points are float32 or int32, with a row for each.
Arrays = dict[str, NDArray[np.generic]]


class ScannedFrame(NamedTuple):
    number: int
    points: Arrays
    notes: Arrays  # the names that the ids stand for, and the sensor's matrix


def scan(sensor: Object, **settings: object) -> Iterator[Arrays]:
    """For each frame in turn, the points that a camera, or a LiDAR on any object, sees.

    It takes the Scan operator's options, and `elevations`, `azimuth_offsets` or `directions`.
    """
    if not isinstance(sensor, Object):
        raise ValueError(f"sensor must be an object, not {sensor!r}")
    if unknown := sorted(settings.keys() - {field.name for field in fields(ScanSettings)}):
        raise TypeError(f"scan() has no option {unknown[0]!r}")
    steps = Scan(current_context(), sensor, ScanSettings(**settings)).steps()  # type: ignore[arg-type]

    def frames() -> Iterator[Arrays]:
        with closing(steps):
            yield from (frame.points | frame.notes for _, frame in steps if frame)

    return frames()


class Scan:
    """One run of a sensor over its frames."""

    def __init__(self, context: Context, sensor: Object, given: ScanSettings) -> None:
        self.scene, self.view_layer = context.scene, context.view_layer
        settings = self.settings = given.filled_in(sensor, self.scene)
        self.frames, self.sensor = settings.frames(), sensor_of(sensor, settings)
        self.is_camera, self.seed = settings.pattern == "CAMERA", settings.whole("seed", 0)
        if not vectors.size("min_distance", settings.min_distance) <= present(
            settings.max_distance
        ):
            raise ValueError("max_distance must be at least min_distance")
        vectors.size("range_noise", settings.range_noise)
        if vectors.size("dropout", settings.dropout) > 1:
            raise ValueError(f"dropout must be from 0 to 1, not {settings.dropout}")
        self.carrier = carrier_of(sensor, settings.carrier, self.scene)
        self.carried = with_children([self.carrier, sensor]) if settings.ignore_carrier else []
        self.colliders, self.labels = colliders(), Labels()

    def steps(self) -> Generator[tuple[float, ScannedFrame | None], None, None]:
        """Yields the share done, with each frame as it ends. Closing it restores the scene."""
        count, total = FEWEST_A_STEP, self.sensor.ray_count
        with ExitStack() as stack:
            stack.callback(
                self.scene.frame_set, self.scene.frame_current, subframe=self.scene.frame_subframe
            )
            if self.is_camera:
                stack.enter_context(render_detail(self.scene))
            for number, frame in enumerate(self.frames):
                # Even the current frame may hold values that were keyed for another.
                self.scene.frame_set(frame)
                depsgraph = present(self.view_layer.depsgraph)
                world = scene_snapshot(SpatialQueries, depsgraph, self._seen())
                sweep, parts, done = self.sensor.sweep(depsgraph), [], 0
                self.labels.start_frame(world, depsgraph)
                # Each ray has its own draws, whatever it hits and however the rays are cut up.
                randoms = [np.random.default_rng([self.seed, frame % 2**32, n]) for n in range(2)]
                while done < total:
                    chunk, began = slice(done, min(done + count, total)), perf_counter()
                    parts.append(self._cast(world, sweep, chunk, frame, randoms))
                    if perf_counter() - began < QUICK_STEP:
                        count = min(4 * count, MOST_A_STEP)
                    done = chunk.stop
                    finished = self._joined(frame, parts, sweep) if done == total else None
                    yield (number + done / total) / len(self.frames), finished

    def ignored(self) -> list[str]:
        """How many objects the rays pass through, for each reason."""
        layer, carried, wires = self.view_layer, set(self.carried), set(self.colliders)
        bodies = {obj for obj in layer.objects if obj.type in GEOMETRY_TYPES or obj.is_instancer}
        shown = {obj for obj in bodies if obj.visible_get(view_layer=layer)}
        groups = {f"with the carrier {self.carrier.name!r}": shown & carried}
        if not self.settings.colliders:
            groups["as colliders"] = shown & wires - carried
        if self.is_camera:
            uids, others = rendered_objects(self.scene, layer), bodies - carried - wires
            rendered = {obj for obj in others if obj.session_uid in uids}
            groups["disabled in renders"] = shown & others - rendered
            groups["hidden in the viewport"] = rendered - shown
        return [f"{len(objects):,} {reason}" for reason, objects in groups.items() if objects]

    def _seen(self) -> ObjectFilter:
        wires, carried = (frozenset(map(uid_of, own)) for own in (self.colliders, self.carried))
        excluded, spared = (
            (carried, wires) if self.settings.colliders else (carried | wires, frozenset())
        )
        if self.is_camera:
            return render_filter(self.scene, self.view_layer, excluded, spared)
        return ObjectFilter(None, excluded)

    def _cast(
        self,
        world: SpatialQueries,
        sweep: Sweep,
        chunk: slice,
        frame: int,
        randoms: list[np.random.Generator],
    ) -> Arrays:
        settings, origins, directions = self.settings, sweep.origins[chunk], sweep.directions[chunk]
        near: float | Float64Array = settings.min_distance
        far: float | Float64Array = present(settings.max_distance)
        is_kept = randoms[0].random(len(origins)) >= settings.dropout if settings.dropout else True
        if sweep.clipping:
            depths = directions @ -sweep.matrix[:3, 2]  # of a step along each ray
            near, far = (
                np.maximum(near, sweep.clipping[0] / depths),
                np.minimum(far, sweep.clipping[1] / depths),
            )
            is_kept, far = is_kept & (near <= far), np.maximum(near, far)
        every = world.cast(origins, directions, min_distance=near, max_distance=far)
        rows = np.flatnonzero(every.hit & is_kept)
        hits, directions = every.only(rows), directions.take(rows, axis=0)
        facing = np.einsum("ni,ni->n", hits.normal, directions)
        points: Arrays = {
            "position": hits.position,
            "normal": hits.normal * np.where(hits.backface, -1.0, 1.0)[:, None],
            "distance": hits.distance,
            "intensity": np.abs(facing) * self.labels.albedos(hits),
            **self.labels.of(hits),
            "frame": np.full(len(rows), frame),
            "ray": rows + chunk.start,
        }
        distance = hits.distance
        if settings.range_noise:
            errors = randoms[1].normal(0, settings.range_noise, len(origins))[rows]
            points["distance"] = distance = np.maximum(distance + errors, 0)
            points["position"] = origins[rows] + directions * distance[:, None]
        if isinstance(self.sensor, LidarSensor):
            points["channel"] = self.sensor.channels(rows + chunk.start)
        else:
            points["depth"] = distance * depths[rows]
        return {name: column.astype(f"{column.dtype.kind}4") for name, column in points.items()}

    def _joined(self, frame: int, parts: list[Arrays], sweep: Sweep) -> ScannedFrame:
        points = {
            name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])
        }
        names = np.array(list(self.labels.ids), str)
        return ScannedFrame(frame, points, {"object_names": names, "sensor_matrix": sweep.matrix})
