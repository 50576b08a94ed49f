"""What one object, or the instances that it makes, holds at the present frame."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.recfunctions import repack_fields

from ...formats.flattening import joined
from ...formats.scene_graph import IDENTITY, WHITE, Color, Form, PolygonMesh
from ...geometry.arguments import Array
from ...geometry.shapes import ColoredShapes
from ...geometry.transforms import relative
from ...kernels.shape import OPEN_ENDS
from ..cache.rows import NO_MATERIAL, shapes_of
from ..cache.scene_cache import SceneCache
from ..identity import find_object
from ..objects import stored_format as stored

UNPAINTED = tuple(np.array(NO_MATERIAL[:4], "f4").tolist())


class Content(NamedTuple):
    name: str
    matrix: Array = IDENTITY
    shape: Form | PolygonMesh | None = None
    crowd: ColoredShapes | None = None
    color: Color | None = None


def form_of(description: Sequence[Sequence[float]]) -> Form:
    """From a stand-in's description, as lists."""
    _, code, segments = description[stored.HEADER_ROW]
    columns = [*description[stored.AXES_ROWS], description[stored.CENTER_ROW]]
    frame = IDENTITY
    if columns != [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]]:
        frame = np.vstack([np.transpose(columns), IDENTITY[3]])
    extent = tuple(description[stored.EXTENT_ROW])
    return Form(int(code) % OPEN_ENDS, extent, code < OPEN_ENDS, frame, int(segments))


def color_of(own: Sequence[float], material: Sequence[float] = UNPAINTED) -> Color:
    """The object's colour, or its material's if it has none of its own."""
    own, painted = tuple(own), tuple(material[:4])
    return painted if own == WHITE and painted != UNPAINTED else own


def looks_of(rows: Array) -> list[bytes]:
    """For each row, bytes that change whenever its content does."""
    return [
        row.tobytes()
        for row in repack_fields(rows[["description", "elements", "color", "material"]])
    ]


def of_rows(rows: Array, scene_cache: SceneCache) -> Iterator[Content]:
    for uid in rows["object"][~np.isfinite(rows["description"]).all(axis=(1, 2))].tolist():
        raise ValueError(f"{find_object(uid).name!r} has a vertex that is not finite")
    columns = (rows[name].tolist() for name in ("object", "description", "elements", "material"))
    for uid, description, key, material in zip(*columns, strict=True):
        obj = find_object(uid)
        if key:
            yield Content(
                obj.name, crowd=scene_cache.sets.by_key[key].colored.or_color(obj.color[:])
            )
        else:
            yield Content(
                obj.name, shape=form_of(description), color=color_of(obj.color[:], material)
            )


def of_collection(
    collection: Any, world: Array, scene_cache: SceneCache, rows: Array
) -> Iterator[Content]:
    """The members, from the rows of one instance and its world matrix."""
    table = scene_cache.table[rows]
    expected = np.array([find_object(uid).matrix_world for uid in table["object"].tolist()], float)
    expected[:, :3, 3] -= collection.instance_offset
    worlds = np.broadcast_to(world, expected.shape)
    matrices = relative(worlds, table["matrix"].astype(float), expected)
    for content, matrix in zip(of_rows(table, scene_cache), matrices, strict=True):
        yield content._replace(matrix=matrix)


def of_instances(instancer: Any, world: Array, scene_cache: SceneCache, rows: Array) -> Content:
    """What particles or nodes place, in the space of the object that has them."""
    table = scene_cache.table[rows]
    singles, sets = table[table["elements"] == 0], table[table["elements"] != 0]
    colors = map(color_of, singles["color"].tolist(), singles["material"].tolist())
    crowds = [ColoredShapes(shapes_of(singles), np.reshape(list(colors), (-1, 4)))]
    for key, matrix in zip(sets["elements"].tolist(), sets["matrix"], strict=True):
        crowd = scene_cache.sets.by_key[key].colored.or_color(instancer.color[:])
        crowds.append(crowd._replace(shapes=crowd.shapes.transformed(matrix)))
    shapes, all_colors = joined(crowds)
    inverse = relative(world[None], IDENTITY[None], IDENTITY[None])
    return Content(
        f"{instancer.name} Instances", crowd=ColoredShapes(shapes.transformed(inverse), all_colors)
    )


def of_mesh(evaluated: Any) -> PolygonMesh:
    mesh = evaluated.to_mesh()
    arrays = PolygonMesh(
        np.empty((len(mesh.vertices), 3), "f4"),
        np.empty(len(mesh.polygons), "i4"),
        np.empty(len(mesh.loops), "i4"),
    )
    mesh.vertices.foreach_get("co", arrays.points.ravel())
    mesh.polygons.foreach_get("loop_total", arrays.face_sizes)
    mesh.loops.foreach_get("vertex_index", arrays.corners)
    evaluated.to_mesh_clear()
    return arrays
