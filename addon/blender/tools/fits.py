"""Fits shapes to objects, loose parts and bones, and adds them to the scene."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...geometry import arguments
from ...geometry.arguments import Array
from ...geometry.fitting import fit_each
from ...geometry.fitting.parts import loose_parts
from ..objects.creation import add_object
from ..objects.stored_format import label_of
from . import skeleton, vectors
from .bodies import Body, bodies_of
from .colliders import mark_as_collider

# Each takes some milliseconds to fit, and becomes an object.
MAX_PARTS = 10_000
# Objects store float32. Shapes grow by this share of their coordinates to stay around the points.
STORED_ROUNDING = 4 * float(np.finfo(np.float32).eps)


class Part(NamedTuple):
    """What one shape goes around."""

    points: Array  # in world space
    slack: float  # how far the true surface may lie outside their hull
    source: Any
    bone: str | None = None


def parts_of_objects(context: Any, each: str) -> list[Part]:
    if context.mode == "EDIT_MESH":
        bodies = {obj: Body.of_selection(obj) for obj in context.objects_in_mode}
    else:
        selected = context.selected_objects
        groups = bodies_of([[obj] for obj in selected], context.evaluated_depsgraph_get())
        bodies = dict(zip(selected, groups, strict=True))
    parts = []
    for obj, body in bodies.items():
        if "INFINITE_CYLINDER" in body.shapes.kind:
            raise ValueError(f"{obj.name!r} has an infinite cylinder, which nothing can enclose")
        if each == "OBJECT":
            parts += [] if body.is_empty else [Part(*body.hull_points(), obj)]
            continue
        labels, count = loose_parts(len(body.vertices), body.edges)
        arguments.require_within_limit(len(parts) + count + len(body.shapes), MAX_PARTS, "parts")
        order, ends = np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()
        parts += [Part(body.vertices[rows], 0.0, obj) for rows in np.split(order, ends)[:-1]]
        parts += [Part(*Body(shape).hull_points(), obj) for shape in body.shapes]
    if not parts:
        raise ValueError("the selection has no vertices or primitives to fit")
    return parts


def parts_of_bones(context: Any, min_weight: float) -> list[Part]:
    if not 0 <= min_weight <= 1:
        raise ValueError(f"min_weight must be from 0 to 1, not {min_weight}")
    if context.mode == "EDIT_MESH":
        raise ValueError("bones are fitted in Object Mode or Pose Mode")
    posed = context.objects_in_mode if context.mode == "POSE" else []
    rigs = skeleton.rigged_meshes([*context.selected_objects, *posed], context.view_layer)
    chosen = {(bone.id_data, bone.name) for bone in context.selected_pose_bones or ()}
    parts = []
    for rig, meshes in rigs.items():
        with skeleton.at_rest(rig):
            depsgraph = context.evaluated_depsgraph_get()
            points = skeleton.points_by_bone(rig, meshes, depsgraph, min_weight)
        names = [name for name in points if not (posed and chosen) or (rig, name) in chosen]
        parts += [Part(points[name], 0.0, rig, name) for name in names]
    if not parts:
        raise ValueError("the selection has no mesh with weights for an armature's deforming bones")
    return parts


def add_fits(parts: list[Part], kind: str, taper: bool, margin: float, parent: bool) -> list[Any]:
    """Adds a collider around each part. Where shapes tie, it takes its source's axes."""
    margin, turns = vectors.size("margin", margin), [_turn_of(part.source) for part in parts]
    clouds = []
    for part, turn in zip(parts, turns, strict=True):
        points = arguments.coordinates(f"the vertices of {part.source.name!r}", part.points)
        clouds.append(points @ turn[:3, :3])
    margins = [margin + p.slack + STORED_ROUNDING * np.abs(p.points).max() for p in parts]
    shapes = fit_each(clouds, kind, taper=taper, margin=margins).transformed(turns)
    added = []
    for part, shape in zip(parts, shapes, strict=True):
        obj = add_object(shape, f"{part.bone or part.source.name} {label_of(shape.kind[0])}")
        mark_as_collider(obj)
        if parent and part.bone:
            skeleton.parent_to_bone(obj, part.source, part.bone)
        elif parent and part.source.matrix_world.determinant():
            obj.parent, obj.matrix_parent_inverse = part.source, part.source.matrix_world.inverted()
        added.append(obj)
    bpy.context.view_layer.update()
    return added


def _turn_of(obj: Any) -> Array:
    """A 4x4 rotation like the object's, orthogonal in float64."""
    left, _, right = np.linalg.svd(np.nan_to_num(np.array(obj.matrix_world, float)[:3, :3]))
    turn = np.eye(4)
    turn[:3, :3] = left @ right
    turn[:, 0] *= np.sign(np.linalg.det(turn))
    return turn
