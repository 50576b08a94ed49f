"""Carries into the elements' axes what Apply did to their centres. Blender changes no attribute."""

from collections.abc import Callable
from functools import partial
from itertools import product

import bmesh
import bpy
import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...geometry.affine_fit import fit_affine, moved
from ...geometry.arrays import Float64Array
from ..bulk import read_or_zeros, write_attribute
from ..sets import layout
from ..sets.conversion import stored_copy
from ..sets.element_rows import element_rows
from ..sets.nodes.groups import add_modifier
from ..sets.reading import read_axes
from ..sets.rearranging import rearrange
from ..sets.scratch import evaluated_copies, scratch_objects
from ..sets.writing import keep_rows, write_axes, write_column
from ..typed import mesh_data, present
from .sightings import ModifierCopy, Record, Sighting, basis_of, centers_at, sample_rows

Repair = Callable[[Object], None]
# Some vertices, and the 3x3 matrix that their centres were given.
Run = tuple[slice, Float64Array]

# What float32 matrices and their products are off by, as a share of the largest term.
ROUNDING = 4e-6
ROW = "row"


def is_image(
    matrix: Float64Array, before: Float64Array, after: Float64Array, distance: float
) -> bool:
    """`distance` is that of the world's origin, whose roundings Blender's matrices have."""
    reach = (
        np.abs(matrix[:3, :3]).max() * np.abs(before).max(initial=0) + np.abs(matrix[:3, 3]).max()
    )
    errors = np.abs(moved(matrix, before) - after)
    return bool((errors <= ROUNDING * (reach + distance))[np.isfinite(before).all(axis=1)].all())


def origin_distance(matrix: Float64Array) -> float:
    """How far the world's origin is from an object, at most, in the object's units."""
    return float((np.abs(np.linalg.inv(matrix[:3, :3])) @ np.abs(matrix[:3, 3])).max())


def transform_axes(obj: Object, runs: list[Run]) -> None:
    mesh = mesh_data(obj)
    for name in layout.AXES:
        axis = read_or_zeros(mesh, name, "FLOAT_VECTOR")
        for vertices, linear in runs:
            axis[vertices] = axis[vertices] @ linear.T
        write_attribute(mesh, name, "FLOAT_VECTOR", axis)
    mesh.update_tag()


def after_apply_transforms(obj: Object, record: Record, has_mesh_changed: bool) -> Repair | None:
    """Apply changes the object's matrix, and moves the vertices so that they stay in the world."""
    mesh, bases = mesh_data(obj), [basis_of(obj)]
    if len(mesh.vertices) != record.vertex_count or not np.isfinite([*bases, record.basis]).all():
        return None
    centers = centers_at(mesh, sample_rows(record.vertex_count))
    is_still = np.array_equal(centers, record.centers)
    # Centres on an axis or a plane may stay where they are, just as when the object is only scaled.
    if is_still and not (has_mesh_changed and _has_cleared_a_part(obj)):
        return None
    if obj.animation_data and not is_still:  # Its keys have put the matrix back already.
        parts = zip((None,) * 3, Matrix(record.basis.tolist()).decompose(), strict=True)
        bases += [np.array(Matrix.LocRotScale(*left)) for left in product(*parts)]  # type: ignore[arg-type]
    for basis in bases:
        if np.linalg.det(basis) and not np.array_equal(basis[:3, :3], record.basis[:3, :3]):
            change = np.linalg.solve(basis, record.basis).astype(float)
            if is_image(change, record.centers, centers, origin_distance(basis)):
                return partial(transform_axes, runs=[(slice(None), change[:3, :3])])
    return None


def after_apply_modifier(obj: Object, before: Sighting) -> Repair | None:
    """For a mesh that has just changed. Blender applies a modifier without its Convert Elements."""
    mesh = mesh_data(obj)
    gone = before.modifiers.keys() - {modifier.persistent_uid for modifier in obj.modifiers}
    if len(gone) != 1 or len(mesh.vertices) < before.vertex_count or not before.vertex_count:
        return None
    if modifier := before.modifiers[gone.pop()]:
        return partial(_apply_copying, modifier=modifier, count=before.vertex_count)
    centers = centers_at(mesh, sample_rows(before.vertex_count))
    if len(mesh.vertices) > before.vertex_count or not np.isfinite([centers, before.centers]).all():
        return None
    (matrix,), (is_close,) = fit_affine(before.centers[np.newaxis], centers[np.newaxis])
    return partial(transform_axes, runs=[(slice(None), matrix[:3, :3])]) if is_close else None


def restore_vertices(obj: Object) -> None:
    """For a mesh whose elements are faces, as applying Convert Elements leaves them."""
    mesh = mesh_data(obj)
    with scratch_objects([mesh.copy()]) as objects:
        add_modifier(objects[0], layout.CONVERT_GROUP, to=layout.VERTICES)
        (result,) = evaluated_copies(objects)
    replace_geometry(mesh, result)


def replace_geometry(mesh: Mesh, source: Mesh) -> None:
    """The source is removed."""
    carrier = bmesh.new()
    carrier.from_mesh(source)
    carrier.to_mesh(mesh)
    carrier.free()
    bpy.data.meshes.remove(source)
    mesh.update_tag()


def _has_cleared_a_part(obj: Object) -> bool:
    linear = basis_of(obj)[:3, :3]
    return obj.scale[:] == (1, 1, 1) or np.array_equal(linear, np.diag(linear.diagonal()))


def _apply_copying(obj: Object, modifier: ModifierCopy, count: int) -> None:
    """Mirror and Array leave the first vertices as they were, so they can be applied again."""
    mesh = mesh_data(obj)
    rearrange(mesh, np.arange(count), bool(obj.vertex_groups))
    source = stored_copy(mesh)
    write_attribute(source, ROW, "INT", np.arange(len(source.vertices)))
    with scratch_objects([source]) as (scratch,):
        scratch.matrix_world = obj.matrix_world
        scratch.users_scene[0].frame_current = present(bpy.context.scene).frame_current
        add_modifier(scratch, layout.CONVERT_GROUP, to=layout.FACES)
        copy = scratch.modifiers.new("Copy", modifier.type)  # type: ignore[arg-type]
        objects = {name: bpy.data.objects.get(other) for name, other in modifier.objects.items()}
        for name, value in (modifier.settings | objects).items():
            setattr(copy, name, value)
        add_modifier(scratch, layout.CONVERT_GROUP, to=layout.VERTICES)
        (result,) = evaluated_copies([scratch])
    made = element_rows(result)
    keep_rows(obj, read_or_zeros(result, ROW, "INT")[made.rows])
    found, centers = element_rows(mesh), read_or_zeros(result, "position", "FLOAT_VECTOR")
    write_column(mesh, found, "position", "FLOAT_VECTOR", centers[made.rows])
    write_axes(mesh, found, read_axes(result, made))
    bpy.data.meshes.remove(result)
