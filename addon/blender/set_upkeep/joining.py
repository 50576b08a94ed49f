"""Makes what Join has put into one mesh a single set."""

from functools import partial

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike

from ...geometry.arrays import Float64Array
from ...kernels.shape import OPEN_ENDS
from ..baking.base_mesh import Baked, baked_of, placed_by
from ..bulk import matrix_rows, read_or_zeros, read_values, write_attribute
from ..objects import stored_format as stored
from ..sets import layout
from ..sets.element_rows import element_rows, has_axes
from ..sets.material import give_color_material
from ..sets.nodes.groups import add_modifier
from ..sets.rearranging import rearrange
from ..typed import mesh_data
from .axes import Repair, Run, is_image, origin_distance, transform_axes
from .sightings import Sighting, centers_at, forms_at, sample_rows


def after_join(obj: Object, before: Sighting | None, deleted: list[Sighting]) -> Repair | None:
    """Finds sets that were just deleted among the vertices after the object's own."""
    mesh, world = mesh_data(obj), np.array(matrix_rows(obj.matrix_world))
    if not (np.isfinite(world).all() and np.linalg.det(world)):
        return None
    elements, left = np.flatnonzero(has_axes(mesh)), [s for s in deleted if s.vertex_count]
    own_count = before.vertex_count if before else 0
    runs: list[Run] = []
    uncolored = [(slice(own_count), before.missing_colors)] if before else []
    while left and (place := elements.searchsorted(own_count)) < len(elements):
        for number, source in enumerate(left):
            start = int(elements[place]) - source.first_element
            if start < own_count or start + source.vertex_count > len(mesh.vertices):
                continue
            rows = [start + row for row in sample_rows(source.vertex_count)]
            change = np.linalg.solve(world, source.world)
            is_there = is_image(
                change, source.centers, centers_at(mesh, rows), origin_distance(world)
            )
            if is_there and repr(forms_at(mesh, rows)) == repr(source.forms):
                own_count = start + left.pop(number).vertex_count
                runs.append((slice(start, own_count), change[:3, :3]))
                uncolored.append((runs[-1][0], source.missing_colors))
                break
        else:
            break
    return partial(_finish_join, runs=runs, uncolored=uncolored) if runs else None


def _finish_join(obj: Object, runs: list[Run], uncolored: list[tuple[slice, set[str]]]) -> None:
    mesh = mesh_data(obj)
    transform_axes(obj, runs)
    for name in {layout.COLOR, layout.PAINT}.intersection(mesh.attributes.keys()):
        colors = read_or_zeros(mesh, name, "FLOAT_COLOR")
        for vertices in (vertices for vertices, names in uncolored if name in names):
            colors[vertices] = 0  # Blender 4.5 fills in white.
        write_attribute(mesh, name, "FLOAT_COLOR", colors)
    if not layout.uses_set_group(obj):  # It was joined into a mesh or a primitive.
        if modifier := stored.our_modifier(obj):
            obj.modifiers.remove(modifier)
        add_modifier(obj, layout.SET_GROUP)
    if layout.COLOR in mesh.attributes and not mesh.polygons:
        give_color_material(obj)


def absorb_primitives(obj: Object) -> None:
    """Makes an element of each primitive's base mesh in a set. One that was edited stays a mesh."""
    mesh = mesh_data(obj)
    parts, is_kept = _joined_primitives(obj), np.ones(len(mesh.vertices), bool)
    colors = _material_colors(obj, [vertices.start for vertices, _ in parts])
    for name in (stored.BAKED_DESCRIPTION, stored.BAKED_POSITION, stored.BAKED_INDEX):
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
    for vertices, _ in parts:
        is_kept[vertices] = False
    if not parts:
        return
    elements = np.arange(len(is_kept))[element_rows(mesh).rows]
    others = np.setdiff1d(np.flatnonzero(is_kept), elements)
    rearrange(mesh, np.concatenate([elements, np.full(len(parts), -1), others]), True)

    placements = np.array([baked.placement[:3] for _, baked in parts])
    columns: list[tuple[str, str, ArrayLike]] = [
        ("position", "FLOAT_VECTOR", placements[:, :, 3]),
        (layout.KIND, "INT", [b.spec.kind.code + OPEN_ENDS * b.spec.is_open for _, b in parts]),
        (layout.EXTENT, "FLOAT_VECTOR", [baked.spec.extent for _, baked in parts]),
        *((name, "FLOAT_VECTOR", placements[:, :, k]) for k, name in enumerate(layout.AXES)),
        *([(layout.COLOR, "FLOAT_COLOR", colors)] if layout.COLOR in mesh.attributes else []),
    ]
    if layout.PAINT in mesh.attributes:
        columns.append((layout.PAINT, "FLOAT_COLOR", 0))
    for name, data_type, values in columns:
        column = read_or_zeros(mesh, name, data_type)
        column[len(elements) : len(elements) + len(parts)] = values
        write_attribute(mesh, name, data_type, column)
    while mesh.uv_layers and not mesh.polygons:
        mesh.uv_layers.remove(mesh.uv_layers[0])
    if layout.COLOR in mesh.attributes and not mesh.polygons:
        give_color_material(obj)


def _joined_primitives(obj: Object) -> list[tuple[slice, Baked]]:
    mesh = mesh_data(obj)
    rows, local, positions = (
        read_or_zeros(mesh, name, "FLOAT_VECTOR")
        for name in (stored.BAKED_DESCRIPTION, stored.BAKED_POSITION, "position")
    )
    indices, parts = read_or_zeros(mesh, stored.BAKED_INDEX, "INT"), []
    for start in np.flatnonzero((indices == 0) & (rows[:, 0] == stored.FORMAT_VERSION)).tolist():
        if baked := baked_of(rows[start : start + stored.DESCRIPTION_ROWS]):
            count = int(rows[start + stored.COUNTS_ROW, 0])
            vertices = slice(start, start + count)
            is_whole = np.array_equal(indices[vertices], np.arange(count))
            if is_whole and (now := placed_by(baked, local[vertices], positions[vertices])):
                parts.append((vertices, now))
    return parts


def _material_colors(obj: Object, vertices: list[int]) -> Float64Array:
    """The viewport colour of a face at each vertex, or zeros where it has no material."""
    mesh, of_vertex = mesh_data(obj), np.zeros(len(mesh_data(obj).vertices), int)
    slots = read_or_zeros(mesh, "material_index", "INT", "FACE")
    corner_counts = read_values(mesh.polygons, "loop_total", np.int32)
    of_vertex[read_values(mesh.loops, "vertex_index", np.int32)] = slots.repeat(corner_counts)
    materials = [slot.material for slot in obj.material_slots] or [None]
    colors = [material.diffuse_color[:] if material else (0, 0, 0, 0) for material in materials]  # type: ignore[index]
    return np.array(colors, float).take(of_vertex[vertices], axis=0, mode="clip")
