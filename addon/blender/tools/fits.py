"""Fits shapes to objects, loose parts and bones, and adds them to the scene."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...geometry import arguments
from ...geometry.arrays import Float64Array
from ...geometry.fitting import fit_each
from ...geometry.fitting.parts import loose_parts
from ...kinds.table import kind_of
from ..objects.creation import add_object
from . import skeleton, vectors
from .bodies import Body, bodies_of
from .colliders import mark_as_collider
from .context import Context, current_context

# Each takes some milliseconds to fit, and becomes an object.
MAX_PARTS = 10_000
# Objects store float32. Shapes grow by this share of their coordinates to stay around the points.
STORED_ROUNDING = 4 * float(np.finfo(np.float32).eps)


class FitTarget(NamedTuple):
    """What one shape goes around."""

    points: Float64Array  # in world space
    slack: float  # how far the true surface may lie outside their hull
    source: Object
    bone: str | None = None


def targets_of_objects(context: Context, each: str) -> list[FitTarget]:
    if context.mode == "EDIT_MESH":
        bodies = {obj: Body.of_selection(obj) for obj in context.objects_in_mode}
    else:
        selected = context.selected_objects
        groups = bodies_of([[obj] for obj in selected], context.evaluated_depsgraph_get())
        bodies = dict(zip(selected, groups, strict=True))
    targets = []
    for obj, body in bodies.items():
        for kind in map(kind_of, np.unique(body.shapes.codes).tolist()):
            if not kind.is_bounded:
                named = f"{'an' if kind.label[0] in 'AEIOU' else 'a'} {kind.label.lower()}"
                raise ValueError(f"{obj.name!r} has {named}, which nothing can enclose")
        if each == "OBJECT":
            targets += [] if body.is_empty else [FitTarget(*body.hull_points(), obj)]
            continue
        labels, count = loose_parts(len(body.vertices), body.edges)
        arguments.require_within_limit(len(targets) + count + len(body.shapes), MAX_PARTS, "parts")
        order, ends = np.argsort(labels, kind="stable"), np.bincount(labels).cumsum()
        targets += [FitTarget(body.vertices[rows], 0.0, obj) for rows in np.split(order, ends)[:-1]]
        targets += [FitTarget(*Body(shape).hull_points(), obj) for shape in body.shapes]
    if not targets:
        raise ValueError("the selection has no vertices or primitives to fit")
    return targets


def targets_of_bones(context: Context, min_weight: float) -> list[FitTarget]:
    if not 0 <= min_weight <= 1:
        raise ValueError(f"min_weight must be from 0 to 1, not {min_weight}")
    if context.mode == "EDIT_MESH":
        raise ValueError("bones are fitted in Object Mode or Pose Mode")
    posed = context.objects_in_mode if context.mode == "POSE" else []
    rigs = skeleton.rigged_meshes([*context.selected_objects, *posed], context.view_layer)
    chosen = {(bone.id_data, bone.name) for bone in context.selected_pose_bones or ()}
    targets = []
    for rig, meshes in rigs.items():
        with skeleton.at_rest(rig):
            depsgraph = context.evaluated_depsgraph_get()
            points = skeleton.points_by_bone(rig, meshes, depsgraph, min_weight)
        names = [name for name in points if not (posed and chosen) or (rig, name) in chosen]
        targets += [FitTarget(points[name], 0.0, rig, name) for name in names]
    if not targets:
        raise ValueError("the selection has no mesh with weights for an armature's deforming bones")
    return targets


def add_fits(
    targets: list[FitTarget], kind: str, taper: bool, margin: float, parent: bool
) -> list[Object]:
    """Adds a collider around each target. Where shapes tie, it takes its source's axes."""
    margin, turns = vectors.size("margin", margin), [_turn_of(target.source) for target in targets]
    clouds = []
    for target, turn in zip(targets, turns, strict=True):
        points = arguments.coordinates(f"the vertices of {target.source.name!r}", target.points)
        clouds.append(points @ turn[:3, :3])
    margins = [margin + p.slack + STORED_ROUNDING * np.abs(p.points).max() for p in targets]
    shapes = fit_each(clouds, kind, taper=taper, margin=margins).transformed(turns)
    added = []
    for target, shape in zip(targets, shapes, strict=True):
        obj = add_object(
            shape, f"{target.bone or target.source.name} {kind_of(shape.codes[0]).label}"
        )
        mark_as_collider(obj)
        if parent and target.bone:
            skeleton.parent_to_bone(obj, target.source, target.bone)
        elif parent and target.source.matrix_world.determinant():
            obj.parent, obj.matrix_parent_inverse = (
                target.source,
                target.source.matrix_world.inverted(),
            )
        added.append(obj)
    current_context().view_layer.update()
    return added


def _turn_of(obj: Object) -> Float64Array:
    """A 4x4 rotation like the object's, orthogonal in float64."""
    left, _, right = np.linalg.svd(np.nan_to_num(np.array(obj.matrix_world, float)[:3, :3]))
    turn = np.eye(4)
    turn[:3, :3] = left @ right
    turn[:, 0] *= np.sign(np.linalg.det(turn))
    return turn
