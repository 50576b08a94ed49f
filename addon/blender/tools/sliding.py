"""Stands objects on a surface."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix, Vector
from numpy.typing import ArrayLike

from ...geometry.arrays import Float64Array
from . import vectors
from .bodies import bodies_of
from .colliders import colliders
from .context import Context
from .hierarchy import families

CHANNELS = ("location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle", "scale")


class Moved:
    """The selection, as it was before a tool moved it. Children go with their parents."""

    def __init__(self, context: Context, with_colliders: bool) -> None:
        depsgraph = context.evaluated_depsgraph_get()
        self.families = families(context.selected_editable_objects, context.view_layer)
        if not self.families:
            raise ValueError("select the objects to place")
        self.carried = [obj for family in self.families.values() for obj in family]
        self.passed = [] if with_colliders else colliders()
        # A prop rests on its own shape, and not on the collider that it carries.
        passed = set(self.passed)
        solids = [
            [obj for obj in family if obj is root or obj not in passed]
            for root, family in self.families.items()
        ]
        self.matrices = {obj: np.array(obj.matrix_world, float) for obj in self.families}
        self.bodies = {
            obj: body.or_point(self.matrices[obj][:3, 3])
            for obj, body in zip(self.families, bodies_of(solids, depsgraph), strict=True)
        }
        active = context.object
        self.leader = active if active and active in self.families else next(iter(self.families))
        self._channels = {
            obj: {name: getattr(obj, name)[:] for name in CHANNELS} for obj in self.families
        }

    def restore(self) -> None:
        for obj, channels in self._channels.items():
            for name, value in channels.items():
                setattr(obj, name, value)

    def move(self, obj: Object, change: Float64Array) -> None:
        """Puts an object at a rigid 4x4 `change` from where it was, but for its locked channels."""
        before = self._channels[obj]
        obj.matrix_world = Matrix((change @ self.matrices[obj]).tolist())
        if np.array_equal(change[:3, :3], np.eye(3)):
            for name in CHANNELS[1:]:
                setattr(obj, name, before[name])
        elif min(before["scale"]) > 0:  # Blender chooses the signs of a mirrored scale itself.
            obj.scale = before["scale"]
        for name, locks in (("location", obj.lock_location), ("rotation_euler", obj.lock_rotation)):
            for axis in np.flatnonzero(np.array(locks)):
                getattr(obj, name)[axis] = before[name][axis]

    def upright(self, obj: Object, normal: Float64Array) -> Float64Array:
        """The least rotation that turns an object's Z onto a normal."""
        turn = self._z_axis(obj).rotation_difference(normal.tolist())
        left, _, right = np.linalg.svd(np.array(turn.to_matrix(), float))
        rotation: Float64Array = left @ right
        return rotation

    def middle(self, objects: list[Object], axes: Float64Array) -> Float64Array:
        """The centre of the objects' bounds along the columns of a rotation."""
        return axes @ (self.reach(objects, axes.T) - self.reach(objects, -axes.T)) / 2

    def reach(self, objects: list[Object], directions: Float64Array) -> Float64Array:
        distances: Float64Array = np.max(
            [self.bodies[obj].reach(directions) for obj in objects], axis=0
        )
        return distances

    def _z_axis(self, obj: Object) -> Vector:
        return Vector(self.matrices[obj][:3, 2].tolist())


class Slide(Moved):
    """Moves the selection as one rigid thing."""

    def __init__(self, context: Context, with_colliders: bool) -> None:
        super().__init__(context, with_colliders)
        self._up = np.array(self._z_axis(self.leader).normalized(), np.float64)
        axes = np.array(self.leader.matrix_world.to_quaternion().to_matrix(), float)
        self._middle = self.middle([*self.families], axes)
        self._height = self._depth(self._up)

    def stand(
        self, position: ArrayLike, normal: ArrayLike, align: bool, spin: float, offset: float
    ) -> None:
        """Centres the selection over a point, touching the plane that the normal gives there."""
        position, normal = vectors.point("location", position), vectors.unit("normal", normal)
        spin, offset = vectors.number("spin", spin), vectors.number("offset", offset)
        turn = self.upright(self.leader, normal) if align else np.eye(3)
        if spin:
            axis = turn @ self._up if self._up.any() else normal
            turn = vectors.basis_about(axis, spin) @ vectors.basis_about(axis).T @ turn
        height = self._height if align else self._depth(normal @ turn)
        change = np.eye(4)
        change[:3, :3] = turn
        change[:3, 3] = position + (height + offset) * normal - turn @ self._middle
        for obj in self.families:
            self.move(obj, change)

    def _depth(self, up: Float64Array) -> float:
        """How far the selection reaches below its middle."""
        return float(self.reach([*self.families], -up[None])[0] + up @ self._middle)
