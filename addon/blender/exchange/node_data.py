"""What one object, or the instances that it makes, holds at the present frame."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import bpy
import numpy as np
from numpy.lib.recfunctions import repack_fields

from ...formats.flattening import joined
from ...formats.scene_graph import IDENTITY, WHITE, Color, Geometry, LocalShape, Matrix4
from ...geometry.arrays import IntArray, RecordArray
from ...geometry.shapes import ColoredShapes
from ...geometry.tessellation import PolygonMesh
from ...geometry.transforms import relative
from ...kernels.shape import OPEN_ENDS
from ..bulk import AttributeArray, read_values
from ..cache.rows import NO_MATERIAL, shapes_of
from ..cache.scene_cache import SceneCache
from ..identity import find_object
from ..objects import stored_format as stored
from ..sets.attributes import shown_attributes
from ..sets.evaluated import evaluated_set_mesh
from ..typed import present

UNPAINTED = tuple(np.array(NO_MATERIAL[:4], "f4").tolist())


class NodeData(NamedTuple):
    name: str
    matrix: Matrix4 = IDENTITY
    shape: Geometry | None = None
    point_set: ColoredShapes | None = None
    color: Color | None = None


def local_shape_of(description: Sequence[Sequence[float]]) -> LocalShape:
    """From a stand-in's description, as lists."""
    _, code, segments = description[stored.HEADER_ROW]
    columns = [*description[stored.AXES_ROWS], description[stored.CENTER_ROW]]
    transform = IDENTITY
    if columns != [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]:
        transform = np.vstack([np.transpose(columns), IDENTITY[3]])
    extent = tuple(description[stored.EXTENT_ROW])
    return LocalShape(int(code) % OPEN_ENDS, extent, code < OPEN_ENDS, transform, int(segments))


def object_of(uid: int) -> bpy.types.Object:
    """For a session id from the scene cache, which is up to date."""
    return present(find_object(uid))


def object_color(obj: bpy.types.Object) -> Color:
    color: Color = obj.color[:]  # type: ignore[index]
    return color


def color_of(own: Sequence[float], material: Sequence[float] = UNPAINTED) -> Color:
    """The object's colour, or its material's if it has none of its own."""
    own, painted = tuple(own), tuple(material[:4])
    return painted if own == WHITE and painted != UNPAINTED else own


def fingerprints(rows: RecordArray) -> list[bytes]:
    """For each row, bytes that change whenever its content does."""
    return [
        row.tobytes()
        for row in repack_fields(rows[["description", "elements", "color", "material"]])
    ]


def not_finite(obj: bpy.types.Object) -> ValueError:
    return ValueError(f"{obj.name!r} has a vertex that is not finite")


def as_copy(data: NodeData, number: int) -> NodeData:
    """A node of its own for one of the copies that Array or Mirror makes."""
    assert isinstance(data.shape, LocalShape)
    shape = data.shape._replace(transform=IDENTITY)
    return data._replace(name=f"{data.name} {number}", matrix=data.shape.transform, shape=shape)


def of_rows(rows: RecordArray, scene_cache: SceneCache) -> Iterator[NodeData]:
    for uid in rows["object"][~np.isfinite(rows["description"]).all(axis=(1, 2))].tolist():
        raise not_finite(object_of(uid))
    columns = (rows[name].tolist() for name in ("object", "description", "elements", "material"))
    for uid, description, key, material in zip(*columns, strict=True):
        obj = object_of(uid)
        if key:
            colored = scene_cache.sets.by_key[key].colored.or_color(object_color(obj))
            attributes = _attributes_of(obj, len(colored.shapes))
            yield NodeData(obj.name, point_set=colored._replace(attributes=attributes))
        else:
            yield NodeData(
                obj.name,
                shape=local_shape_of(description),
                color=color_of(object_color(obj), material),
            )


def _attributes_of(obj: bpy.types.Object, count: int) -> dict[str, AttributeArray]:
    with evaluated_set_mesh(obj.evaluated_get(bpy.context.evaluated_depsgraph_get())) as mesh:
        attributes = shown_attributes(obj, mesh) if mesh else {}
    return {name: values for name, values in attributes.items() if len(values) == count}


def of_collection(
    collection: bpy.types.Collection, world: Matrix4, scene_cache: SceneCache, rows: IntArray
) -> Iterator[NodeData]:
    """The members, from the rows of one instance and its world matrix."""
    table = scene_cache.table[rows]
    expected = np.array(
        [object_of(uid).matrix_world for uid in table["object"].tolist()], np.float64
    )
    expected[:, :3, 3] -= collection.instance_offset[:]
    worlds = np.broadcast_to(world, expected.shape)
    matrices = relative(worlds, table["matrix"].astype(float), expected)
    for data, matrix in zip(of_rows(table, scene_cache), matrices, strict=True):
        yield data._replace(matrix=matrix)


def of_instances(
    instancer: bpy.types.Object, world: Matrix4, scene_cache: SceneCache, rows: IntArray
) -> NodeData:
    """What particles or nodes place, in the space of the object that has them."""
    table = scene_cache.table[rows]
    singles, sets = table[table["elements"] == 0], table[table["elements"] != 0]
    colors = map(color_of, singles["color"].tolist(), singles["material"].tolist())
    point_sets = [ColoredShapes(shapes_of(singles), np.reshape(list(colors), (-1, 4)))]
    for key, matrix in zip(sets["elements"].tolist(), sets["matrix"], strict=True):
        point_set = scene_cache.sets.by_key[key].colored.or_color(object_color(instancer))
        point_sets.append(point_set._replace(shapes=point_set.shapes.transformed(matrix)))
    shapes, all_colors, _ = joined(point_sets)
    inverse = relative(world[None], IDENTITY[None], IDENTITY[None])
    return NodeData(
        f"{instancer.name} Instances",
        point_set=ColoredShapes(shapes.transformed(inverse), all_colors),
    )


def of_mesh(evaluated: bpy.types.Object) -> PolygonMesh:
    mesh = present(evaluated.to_mesh())
    arrays = PolygonMesh(
        read_values(mesh.vertices, "co", np.float32, 3),
        read_values(mesh.polygons, "loop_total", np.int32),
        read_values(mesh.loops, "vertex_index", np.int32),
    )
    evaluated.to_mesh_clear()
    return arrays
