"""Where a scan's frames go: into objects, or into a file each."""

import re
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Collection, Object

from ...formats.point_files import SUFFIXES, write_points
from ...geometry.arguments import require_within_limit
from ..bulk import write_attribute
from ..objects.validation import is_linked
from .labels import NAMES_PROPERTY
from .scan import Scan, ScannedFrame
from .sensors import MAX_RAYS

SENSOR_PROPERTY, IGNORED_PROPERTY = "scanned_from", "ignored"


class Clouds:
    """They are made at the end, so that no frame sees another's and cancelling leaves nothing."""

    def __init__(self, scan: Scan, sensor: Object, collection: Collection, separate: bool) -> None:
        if is_linked(collection):
            raise ValueError(f"the active collection, {collection.name!r}, is linked")
        require_within_limit(scan.sensor.ray_count * len(scan.frames), MAX_RAYS, "rays")
        self.scan, self.sensor, self.collection, self.separate = scan, sensor, collection, separate
        self.frames: list[ScannedFrame] = []

    def add(self, frame: ScannedFrame) -> None:
        self.frames.append(frame._replace(notes={}))

    def finish(self, ignored: str) -> list[Object]:
        name = f"{self.sensor.name} Scan"
        if self.separate:
            return [self._cloud(f"{name} {f.number:04}", [f], ignored) for f in self.frames]
        return [self._cloud(name, self.frames, ignored)]

    def _cloud(self, name: str, frames: list[ScannedFrame], ignored: str) -> Object:
        mesh = bpy.data.meshes.new(name)
        mesh.vertices.add(sum(len(frame.points["ray"]) for frame in frames))
        for key in list(frames[0].points):
            column = np.concatenate([frame.points.pop(key) for frame in frames])
            data_type = (
                "INT" if column.dtype.kind == "i" else "FLOAT" + "_VECTOR" * (column.ndim > 1)
            )
            write_attribute(mesh, key, data_type, column)
        mesh.update()
        obj = bpy.data.objects.new(name, mesh)
        obj[NAMES_PROPERTY], obj[SENSOR_PROPERTY] = list(self.scan.labels.ids), self.sensor.name
        obj[IGNORED_PROPERTY] = ignored
        self.collection.objects.link(obj)
        return obj


class Files:
    """As in a render's output path, the last run of # in the name becomes the frame."""

    def __init__(self, filepath: str, frame_count: int) -> None:
        if filepath.startswith("//") and not bpy.data.filepath:
            raise ValueError("filepath is relative to a file that is not saved. Save it first")
        self.path = Path(bpy.path.abspath(filepath)).expanduser()
        if self.path.suffix.lower() not in SUFFIXES:
            raise ValueError(f"filepath must end in {' or '.join(SUFFIXES)}, but is {filepath!r}")
        self.stem = self.path.stem + "####" * (frame_count > 1 and "#" not in self.path.stem)

    def add(self, frame: ScannedFrame) -> None:
        stem = re.sub(r"#+(?=[^#]*$)", lambda run: f"{frame.number:0{len(run[0])}}", self.stem)
        write_points(self.path.with_stem(stem), frame.points, frame.notes)

    def finish(self, _ignored: str) -> list[Object]:
        return []
