"""The AABBs of a view layer's ordinary meshes, so that one ray need try only a few of them.

Blender's own `scene.ray_cast` visits every object for every ray. Here a mesh object is still
traced by Blender, which keeps its BVH. Instances, curves and text are traced from copies.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush

import numpy as np
from bpy.types import Collection, Depsgraph, Object, Scene

from ...geometry.arrays import Float64Array
from ...geometry.shapes import NO_SHAPES
from ...queries.results import Hit
from ...queries.spatial_queries import SpatialQueries
from ..aabbs import aabb_entries
from ..bulk import matrix_rows
from ..cache.tracking import kept, scene_cache_of
from ..cache.updates import Updates
from ..identity import evaluated_object, find_object
from ..typed import mesh_data, present, uid_of
from .filters import ObjectFilter
from .scene_meshes import scene_meshes

# Bounds grow by this share of their coordinates, which covers float32 rounding.
PADDING = 1e-6
# To go on past a face, the ray moves this share of its coordinates: a few float32 roundings.
STEP_PAST = 2.0**-20
SHORTEST_STEP = 1e-9
# Blender's own default for a ray with no end.
NO_END = 1.7e38


def mesh_index(depsgraph: Depsgraph) -> "MeshIndex":
    return kept(MeshIndex, depsgraph)


class _AllBut(ObjectFilter):
    """Passes all but some objects' own meshes. What they instance still passes."""

    def __init__(self, objects: set[int]) -> None:
        self.objects = objects

    def allows(self, *uids: int) -> bool:
        return bool(uids[1]) or uids[0] not in self.objects


class MeshIndex:
    """A row for each mesh object, and then for each placement of a copy."""

    def __init__(self) -> None:
        self._is_stale = True
        self._moved: set[int] = set()
        self._watched: set[int] = set()  # what the copies come from, and what places them

    def note_updates(self, updates: Updates) -> None:
        for update in () if self._is_stale else updates:
            if isinstance(update.id, Object):
                uid = uid_of(update.id)
                self._moved.add(uid)
                self._is_stale |= update.is_updated_geometry or uid in self._watched
                self._is_stale |= update.id.is_instancer
            elif isinstance(update.id, Scene | Collection):
                self._is_stale = True
            if self._is_stale:
                break

    def note_reshaped(self, _session_ids: set[int]) -> None:
        self._is_stale = True

    def refresh(self, depsgraph: Depsgraph) -> None:
        if self._is_stale:
            self._read(depsgraph)
        elif rows := [self._row_of[uid] for uid in self._moved if uid in self._row_of]:
            moved = (evaluated_object(self.objects[row], depsgraph) for row in rows)
            self.matrices[rows] = [matrix_rows(obj.matrix_world) for obj in moved]
            self._bound(rows)
        self._is_stale, self._moved = False, set()

    def hits(
        self,
        depsgraph: Depsgraph,
        ray: tuple[Float64Array, Float64Array, tuple[float, float]],
        is_wanted: Callable[[Object, Object | None], bool],
        backfaces: bool,
    ) -> Iterator[Hit]:
        """Each wanted placement's closest hit, nearest first. The ray's direction is a unit."""
        origin, direction, (start, stop) = ray
        entries, is_met = aabb_entries(
            self.bounds, origin[:, None], direction[:, None], (start, stop)
        )
        rows = np.flatnonzero(is_met)
        found: list[tuple[float, int, Hit]] = []
        for row in rows[np.argsort(entries[rows])].tolist():
            while found and found[0][0] <= entries[row]:
                yield heappop(found)[2]
            instancer = self.instancers[row]
            obj = present(find_object(self.objects[row]))
            owners = obj, find_object(instancer) if instancer else None
            interval = float(entries[row]), stop
            if is_wanted(*owners) and (
                hit := self._cast(depsgraph, row, origin, direction, interval, backfaces)
            ):
                hit.object, hit.instancer = owners
                heappush(found, (hit.distance, row, hit))
        while found:
            yield heappop(found)[2]

    def _read(self, depsgraph: Depsgraph) -> None:
        exact, layer = scene_cache_of(depsgraph).exact_objects(), present(depsgraph.view_layer)
        edited = {obj.session_uid for obj in layer.objects if obj.mode == "EDIT"}
        plain = {
            uid: obj
            for obj in depsgraph.objects
            if (uid := uid_of(obj)) not in exact and obj.type == "MESH" and uid not in edited
        }
        self.copies, objects, instancers = scene_meshes(depsgraph, _AllBut(set(plain)))
        plain = {uid: obj for uid, obj in plain.items() if mesh_data(obj).polygons}
        self.objects = [*plain, *objects.tolist()]
        self.instancers = [0] * len(plain) + instancers.tolist()
        self._row_of = {uid: row for row, uid in enumerate(plain)}
        self._watched = {*objects.tolist(), *instancers.tolist()}
        counts = [len(mesh.matrices) for mesh in self.copies]
        self._copy_of = np.repeat(np.arange(-1, len(counts)), [len(plain), *counts])
        self._worlds: dict[int, SpatialQueries] = {}

        matrices = np.reshape([matrix_rows(obj.matrix_world) for obj in plain.values()], (-1, 4, 4))
        self.matrices = np.concatenate([matrices, *(mesh.matrices for mesh in self.copies)])
        aabbs = [(obj.bound_box[0][:], obj.bound_box[6][:]) for obj in plain.values()]
        copied = [(mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)) for mesh in self.copies]
        self._local_aabbs = np.reshape(aabbs + copied, (-1, 2, 3)).repeat(
            [1] * len(plain) + counts, 0
        )
        self.bounds = np.empty((2, 3, len(self.objects)))
        self._bound(slice(None))

    def _bound(self, rows: list[int] | slice) -> None:
        linear, (low, high) = self.matrices[rows, :3, :3], self._local_aabbs[rows].swapaxes(0, 1)
        with np.errstate(invalid="ignore", over="ignore"):
            middle = np.einsum("nij,nj->in", linear, low + high) / 2 + self.matrices[rows, :3, 3].T
            half = np.einsum("nij,nj->in", np.abs(linear), high - low) / 2
            half += PADDING * (np.abs(middle) + half).max(axis=0)
            self.bounds[:, :, rows] = middle - half, middle + half

    def _cast(
        self,
        depsgraph: Depsgraph,
        row: int,
        origin: Float64Array,
        direction: Float64Array,
        interval: tuple[float, float],
        backfaces: bool,
    ) -> Hit | None:
        matrix = self.matrices[row]
        if not (np.isfinite(matrix).all() and np.linalg.det(matrix[:3, :3])):
            return None
        inverse, (start, stop) = np.linalg.inv(matrix[:3, :3]), interval
        base, step = inverse @ (origin - matrix[:3, 3]), inverse @ direction
        stride = float(np.linalg.norm(step))
        while face := self._closest_face(depsgraph, row, base + start * step, step / stride):
            distance, normal = start + face[0] / stride, face[1] @ inverse
            if distance > stop:
                break
            position, backface = origin + distance * direction, bool(normal @ direction > 0)
            if backfaces or not backface:
                normal /= np.linalg.norm(normal) or 1.0
                return Hit(distance, position, normal, backface, -1, face=face[2])
            start = distance + max(STEP_PAST * max(np.abs(position).max(), distance), SHORTEST_STEP)
        return None

    def _closest_face(
        self, depsgraph: Depsgraph, row: int, origin: Float64Array, direction: Float64Array
    ) -> tuple[float, Float64Array, int] | None:
        """The distance, the normal and the polygon, in the mesh's own space."""
        number = int(self._copy_of[row])
        if number < 0:
            evaluated = evaluated_object(self.objects[row], depsgraph)
            is_hit, position, normal, face = evaluated.ray_cast(
                origin.tolist(), direction.tolist(), distance=NO_END
            )
            distance = max(float((np.array(position) - origin) @ direction), 0.0)
            return (distance, np.array(normal), face) if is_hit else None
        mesh = self.copies[number]
        if number not in self._worlds:
            self._worlds[number] = SpatialQueries(NO_SHAPES, [(mesh.vertices, mesh.triangles)])
        hit = self._worlds[number].first_hit(origin, direction)
        return (hit.distance, hit.normal, int(mesh.faces[hit.index])) if hit else None
