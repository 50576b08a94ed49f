"""The labels of a scan's points, which keep their meaning from frame to frame."""

import bpy
import numpy as np
from bpy.types import Depsgraph, Material, Object, ShaderNodeBsdfPrincipled

from ...geometry.arrays import Float64Array, Int32Array, Int64Array
from ...queries.contents.owners import COLORS
from ...queries.results import Hits
from ...queries.spatial_queries import SpatialQueries
from ..cache.instances import KEY_MIXER
from ..identity import find_object
from ..typed import present

NAMES_PROPERTY = "object_names"
LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # Rec. 709
SLOT_BITS = 16


class Labels:
    def __init__(self) -> None:
        # An object has the same id in every frame, and in every scan of the same file.
        names = sorted(obj.name_full for obj in bpy.data.objects if obj.get(NAMES_PROPERTY) is None)
        self.ids = {name: number for number, name in enumerate(names)}
        self._names: tuple[str, ...] | None = None
        # The sorted keys of the instances met so far, and the id of each.
        self._instance_keys, self._instance_ids = np.empty((2, 0), np.int64)
        self._materials: dict[tuple[int, int], Material | Object] = {}

    def start_frame(self, world: SpatialQueries, depsgraph: Depsgraph) -> None:
        self._owners, self._depsgraph = present(world.owners), depsgraph
        self._albedos: dict[Material | Object, float] = {}
        if world.object_names != self._names:
            indices = {obj.name_full: obj.pass_index for obj in bpy.data.objects}
            rows = [(self.ids.setdefault(n, len(self.ids)), indices[n]) for n in world.object_names]
            self._names, self._of_object = world.object_names, np.array([*rows, (-1, -1)], np.int32)

    def of(self, hits: Hits) -> dict[str, Int32Array | Int64Array]:
        """For rows that are all hits."""
        object_id, pass_index = self._of_object.take(hits.object_id, axis=0).T
        instancer_id = self._of_object[:, 0].take(hits.instancer_id)
        keys = hits.bodies.instance_keys(hits.located)
        keys = (keys * KEY_MIXER + object_id) * KEY_MIXER + instancer_id
        return {
            "object_id": object_id,
            "instancer_id": instancer_id,
            "instance_id": self._numbered(keys),
            "pass_index": pass_index,
            "element": hits.element,
        }

    def albedos(self, hits: Hits) -> Float64Array:
        """The luminance of each hit's colour, from 0 to 1."""
        owners = hits.located.owner
        pairs, _, places = _distinct(
            owners << SLOT_BITS | hits.material_index.clip(0, 2**SLOT_BITS - 1)
        )
        albedos = np.array([self._albedo(hits, *divmod(p, 2**SLOT_BITS)) for p in pairs.tolist()])
        albedos = albedos[places]
        colored = [key for key, own in self._owners.set_attributes.items() if COLORS in own]
        if colored and (rows := np.isin(self._owners.table["elements"], colored)[owners]).any():
            colors = self._owners.attribute(COLORS, owners[rows], hits.element[rows])
            albedos[rows] = colors[:, :3] @ LUMINANCE
        return np.asarray(albedos.clip(0, 1))

    def _albedo(self, hits: Hits, owner: int, slot: int) -> float:
        uid, reference = self._owners.table["object"].item(owner), owner - hits.bodies.own.size
        names = hits.bodies.catalog.references[reference].material_names if reference >= 0 else None
        if names:
            name = names[min(slot, len(names) - 1)]
            painter = _material_named(name) or present(find_object(uid))
        elif not (painter := self._materials.get((uid, slot))):  # type: ignore[assignment]
            obj = present(find_object(uid))
            slots = obj.evaluated_get(self._depsgraph).material_slots
            material = slots[min(slot, len(slots) - 1)].material if len(slots) else None
            painter = self._materials[uid, slot] = material.original if material else obj  # type: ignore[assignment]
        if painter not in self._albedos:
            red, green, blue = _color_of(painter)
            self._albedos[painter] = red * LUMINANCE[0] + green * LUMINANCE[1] + blue * LUMINANCE[2]
        return self._albedos[painter]

    def _numbered(self, keys: Int64Array) -> Int64Array:
        """Each key's id. New ones are numbered in the order in which they are first met."""
        found, firsts, places = _distinct(keys)
        is_new = ~np.isin(found, self._instance_keys, assume_unique=True, kind="sort")
        if is_new.any():
            ids = len(self._instance_ids) + np.argsort(np.argsort(firsts[is_new]))
            at = self._instance_keys.searchsorted(found[is_new])
            self._instance_keys = np.insert(self._instance_keys, at, found[is_new])
            self._instance_ids = np.insert(self._instance_ids, at, ids)
        return self._instance_ids[self._instance_keys.searchsorted(found)][places]


def _distinct(keys: Int64Array) -> tuple[Int64Array, Int64Array, Int64Array]:
    """As `np.unique` with indices and the inverse, but quick where neighbours are mostly alike."""
    starts = np.flatnonzero(np.diff(keys, prepend=keys[:1] + 1))
    found, firsts, places = np.unique(keys[starts], return_index=True, return_inverse=True)
    return found, firsts, places.repeat(np.diff(starts, append=len(keys)))


def _material_named(full_name: str) -> Material | None:
    materials = bpy.data.materials
    return materials.get((full_name, None)) or next(
        (m for m in materials if m.name_full == full_name), None
    )


def _color_of(painter: Material | Object) -> tuple[float, ...]:
    """A material's plain Base Color or else its viewport colour, or the colour of an object."""
    if isinstance(painter, Object):
        return tuple(painter.color[:3])  # type: ignore[index]
    for node in painter.node_tree.nodes if painter.node_tree else ():
        is_used = isinstance(node, ShaderNodeBsdfPrincipled) and present(node.outputs)[0].is_linked
        if is_used and not (socket := node.inputs["Base Color"]).is_linked:
            return tuple(socket.default_value[:3])  # type: ignore[attr-defined]
    return tuple(painter.diffuse_color[:3])  # type: ignore[index]
