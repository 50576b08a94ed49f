"""What queries return."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.arrays import BoolArray, Float64Array, Int64Array, ObjectArray
from ..geometry.shapes import Shapes
from ..geometry.surface_maps import faces_at, part_names, uvs_at
from ..geometry.triangle_meshes import barycentric_weights
from .contents.bodies import NO_BODIES, Bodies, Located
from .contents.owners import Column, Owners


@dataclass(eq=False, slots=True)
class Hit:
    """One crossing or closest point, in world space. Its properties are those of `Surfaces`."""

    distance: float
    position: Float64Array
    normal: Float64Array  # outward, of unit length
    backface: bool  # the surface was met from within
    index: int  # of the shape or the triangle in its World
    object: Any = None  # This layer cannot name the type of Blender's objects.
    instancer: Any = None  # the object that places `object` here, if this is an instance
    element: int | None = None  # the row in a set
    face: int | None = None  # the polygon of an ordinary mesh
    owner: int = field(default=-1, repr=False)
    bodies: Bodies = field(default=NO_BODIES, repr=False)
    owners: Owners | None = field(default=None, repr=False)

    @property
    def body(self) -> int:
        return int(self._row().body[0])

    @property
    def part(self) -> str:
        return str(self._row().part[0])

    @property
    def uv(self) -> Float64Array:
        return np.asarray(self._row().uv[0])

    @property
    def material_index(self) -> int:
        return int(self._row().material_index[0])

    @property
    def matrix(self) -> Float64Array:
        return np.asarray(self._row().matrix[0])

    @property
    def shape(self) -> Shapes | None:
        """What was hit, in world space. None for a mesh."""
        return self.bodies.shapes(self._row().located) if self.face is None else None

    @property
    def attributes(self) -> dict[str, Column]:
        """The element's value of each attribute of its set."""
        if self.owners is None or self.element is None:
            return {}
        return self.owners.attributes_of(self.owner, self.element)

    def _row(self) -> Surfaces:
        return Surfaces(
            index=np.array([self.index]),
            bodies=self.bodies,
            owners=self.owners,
            distance=np.array([self.distance]),
            position=self.position[np.newaxis],
            normal=self.normal[np.newaxis],
            backface=np.array([self.backface]),
        )


@dataclass(eq=False, kw_only=True, repr=False)
class Rows:
    """Indices into a `World`, and what they are in its scene. Each property is an array."""

    index: Int64Array
    bodies: Bodies
    owners: Owners | None = None

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self)}>"

    @cached_property
    def located(self) -> Located:
        return self.bodies.locate(self.index)

    @property
    def body(self) -> Int64Array:
        """A shape's index, or one number for all of a placed mesh. -1 for a miss."""
        return self.located.body

    @cached_property
    def face(self) -> Int64Array:
        """The polygon of an ordinary mesh, or -1."""
        return self.bodies.faces(self.located)

    @cached_property
    def element(self) -> Int64Array:
        """The row in a set, the point of a cloud or the curve of hair, or -1."""
        return self.bodies.elements(self.located)

    @cached_property
    def matrix(self) -> Float64Array:
        """(N, 4, 4): that of the object or its instance, or else the shape's own."""
        matrices = self.bodies.placements(self.located)
        for prototype, rows in self.bodies.shapes_at(self.located):
            own, labels = self.located.row[rows], prototype.labels
            if labels.matrices is not None:
                matrices[rows] = labels.matrices[own]
            elif prototype is self.bodies.own:
                matrices[rows] = prototype.shapes[own].matrix
        return matrices

    @property
    def attributes(self) -> Mapping[str, Column]:
        """Those of the sets, by name. A row that lacks one has zero, or an empty text."""
        return _Attributes(self)

    @property
    def object_id(self) -> Int64Array:
        """The place of the object's name in `World.object_names`, or -1."""
        return self._column("object_id", -1)

    @property
    def instancer_id(self) -> Int64Array:
        return self._column("instancer_id", -1)

    @property
    def object_name(self) -> NDArray[np.str_ | np.object_]:
        """The object's name when the snapshot was taken, or an empty string."""
        return self._column("object_name", "")

    @property
    def instancer_name(self) -> NDArray[np.str_ | np.object_]:
        return self._column("instancer_name", "")

    @property
    def object(self) -> ObjectArray:
        """The Blender object, or None."""
        return self._column("object", None)

    @property
    def instancer(self) -> ObjectArray:
        return self._column("instancer", None)

    def _column(self, name: str, nothing: int | str | None) -> NDArray[Any]:
        if self.owners is None:
            return np.full(len(self), nothing)
        return self.owners.column(name, self.located.owner)


class _Attributes(Mapping[str, Column]):
    def __init__(self, rows: Rows) -> None:
        self._rows, self._names = rows, rows.owners.attribute_names if rows.owners else []

    def __getitem__(self, name: str) -> Column:
        rows = self._rows
        if rows.owners is None or name not in self._names:
            raise KeyError(f"no set in this world has an attribute {name!r}")
        return rows.owners.attribute(name, rows.located.owner, rows.element)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@dataclass(eq=False, kw_only=True, repr=False)
class Surfaces(Rows):
    distance: Float64Array
    position: Float64Array
    normal: Float64Array
    backface: BoolArray

    def __getitem__(self, row: int) -> Hit | None:
        row = operator.index(row)
        index = int(self.index[row])
        if index < 0:
            return None
        position, normal = self.position[row].copy(), self.normal[row].copy()
        found = (float(self.distance[row]), position, normal, bool(self.backface[row]))
        return named_hit(found, index, self.bodies, self.owners)

    def __iter__(self) -> Iterator[Hit | None]:
        return map(self.__getitem__, range(len(self)))

    @cached_property
    def part(self) -> NDArray[np.str_]:
        """SIDE, TOP or BOTTOM, a box's POS_X and so on, or FACE on a mesh. Empty for a miss."""
        rows, shapes, faces = self._shape_faces
        parts = np.where(self.index < 0, "", "FACE").astype("U6")
        parts[rows] = part_names(shapes, faces)
        return parts

    @cached_property
    def uv(self) -> Float64Array:
        """(N, 2). A mesh with no UV map gives the weights of a triangle's last two corners."""
        rows, shapes, faces = self._shape_faces
        uvs = np.zeros((len(self), 2))
        uvs[rows] = uvs_at(shapes, faces, self.position[rows])
        rows = np.flatnonzero(self.index >= self.bodies.shape_count)
        located = self.located.only(rows)
        weights = barycentric_weights(self.bodies.corners(located), self.position[rows])
        uvs[rows] = weights[:, 1:]
        for prototype, own in self.bodies.meshes_at(located):
            if prototype.mesh.uvs is not None:
                corners = prototype.mesh.uvs[located.row[own]]
                uvs[rows[own]] = np.einsum("nc,nci->ni", weights[own], corners)
        return uvs

    @cached_property
    def material_index(self) -> Int64Array:
        """The slot of the surface's material, or -1 for a miss."""
        located, indices = self.located, np.minimum(self.index, 0)
        for prototype, rows in self.bodies.meshes_at(located):
            if prototype.mesh.material_indices is not None:
                indices[rows] = prototype.mesh.material_indices[located.row[rows]]
        if self.owners:
            # Few shapes have several materials, and only those need their faces found.
            rows = np.flatnonzero(self.owners.has_materials(located.owner))
            faces = faces_at(self.bodies.shapes(located.only(rows)), self.normal[rows])
            indices[rows] = self.owners.material_indices(located.owner[rows], faces)
        return indices

    @cached_property
    def _shape_faces(self) -> tuple[Int64Array, Shapes, Int64Array]:
        rows = np.flatnonzero((self.index >= 0) & (self.index < self.bodies.shape_count))
        shapes = self.bodies.shapes(self.located.only(rows))
        return rows, shapes, faces_at(shapes, self.normal[rows])


@dataclass(eq=False, kw_only=True, repr=False)
class Hits(Surfaces):
    """One row a ray or a point. A miss has an infinite distance, index -1 and zero vectors."""

    hit: BoolArray

    def only(self, rows: Int64Array) -> Hits:
        names = "hit", "index", "distance", "position", "normal", "backface"
        columns = {name: getattr(self, name).take(rows, axis=0) for name in names}
        return Hits(bodies=self.bodies, owners=self.owners, **columns)

    def __repr__(self) -> str:
        return f"<Hits: {self.hit.sum()} of {len(self)}>"


@dataclass(eq=False, kw_only=True, repr=False)
class Crossings(Surfaces):
    """One row a crossing, by ray and then by distance. An exit has `backface` set."""

    ray: Int64Array
    offsets: Int64Array  # ray i has the rows from offsets[i] up to offsets[i + 1]


@dataclass(eq=False, kw_only=True, repr=False)
class Passages(Rows):
    """One row for each stretch of a ray inside a closed body, by ray and then by entry."""

    ray: Int64Array
    entry: Float64Array
    exit: Float64Array

    @property
    def length(self) -> Float64Array:
        return np.asarray(self.exit - self.entry)


def named_hit(
    found: tuple[float, Float64Array, Float64Array, bool],
    index: int,
    bodies: Bodies,
    owners: Owners | None,
) -> Hit:
    owner, element, face = bodies.name_one(index)
    objects = owners.objects_of(owner) if owners else (None, None)
    return Hit(*found, index, *objects, element, face, owner, bodies, owners)
