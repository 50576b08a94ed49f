"""Seeded draws of awkward rays and placements, and the families that pair them with shapes."""

import numpy as np

from .cases import Case, Solid
from .solids import ENDED, SolidDraw, unit


class Draw(SolidDraw):
    def case(self, family):
        make_solid, make_ray, make_matrix = FAMILIES[family]
        solid = make_solid(self)
        origin, direction = make_ray(self, solid)
        matrix = make_matrix(self, solid)
        direction = unit(matrix[:3, :3] @ direction)
        if family == "direction lengths":
            direction *= float(np.finfo(self.float_type).max) ** self.rng.uniform(-0.9, 0.99)
        return Case(
            Solid(solid.kind, self.rounded(solid.extent), solid.caps),
            tuple(map(self.rounded, matrix)),
            self.rounded(matrix[:3, :3] @ origin + matrix[:3, 3]),
            self.rounded(direction),
        )

    def any_solid(self):
        return self.pick(*(family[0] for family in FAMILIES.values()))(self)

    # Rays, as (origin, direction) in the solid's local space

    def target(self, solid):
        """Usually a point inside, sometimes one nearby."""
        if self.rng.random() < 0.75:
            return self.inner_point(solid)
        half_size = solid.half_size
        return self.rng.uniform(-1.3, 1.3, 3) * np.where(half_size, half_size, 0.1)

    def toward(self, solid, target, direction, sizes=None):
        size = 2 * solid.half_size.max() or 1.0
        sizes = self.pick(self.between(1, 10), self.between(1e-3, 10)) if sizes is None else sizes
        return target - unit(direction) * size * sizes, direction

    def ray(self, solid):
        half_size = solid.half_size
        proportions = self.pick(1.0, half_size) if half_size.all() else 1.0
        return self.toward(solid, self.target(solid), self.heading() * proportions)

    def along_axis(self, solid):
        axis = np.eye(3)[self.rng.integers(3) if solid.kind == "BOX" else 2] * self.pick(-1, 1)
        return self.toward(solid, self.target(solid), axis + self.speck() * self.heading())

    def along_face(self, solid):
        normal = self.surface_point(solid)[1]
        direction = unit(np.cross(normal, self.heading())) + self.speck() * normal
        return self.toward(solid, self.target(solid), direction)

    def along_slant(self, solid):
        normal = self.wall_normal(solid)
        slant = np.cross(normal, np.cross(normal, (0, 0, 1))) if normal[:2].any() else (1, 0, 0)
        direction = unit(slant) * self.pick(-1, 1) + self.speck() * self.heading()
        return self.toward(solid, self.target(solid), direction)

    def through(self, solid, point):
        """In or out by `point`, or now and then in any direction."""
        inner = self.inner_point(solid) * self.pick(1, 1, (0, 0, 1))
        point = point + self.speck() * self.heading() * solid.half_size
        inward = inner - point if (inner != point).any() else self.heading()
        ways = self.toward(solid, point, inward), (inner, -inward)
        return self.pick(*ways, *ways, self.toward(solid, point, self.heading()))

    def through_tip(self, solid):
        end = 1 if solid.extent[1] < solid.extent[0] else -1
        return self.through(solid, np.array([0, 0, end * solid.extent[2]]))

    def through_crease(self, solid):
        return self.through(solid, self.crease_point(solid))

    def grazing(self, solid):
        point, normal = self.surface_point(solid)
        offset = self.pick(*[self.hair()] * 7, 0.0) * (np.abs(normal) @ solid.half_size)
        return self.toward(solid, point + offset * normal, np.cross(normal, self.heading()))

    def from_inside(self, solid):
        return self.inner_point(solid), self.heading()

    def from_surface(self, solid):
        point, normal = self.surface_point(solid)
        offset = self.pick(*[self.hair()] * 4, 0.0) * (np.abs(normal) @ solid.half_size)
        return point + offset * normal, self.heading()

    def just_past(self, solid):
        point, normal = self.surface_point(solid)
        onward = point - self.inner_point(solid)
        onward = onward if onward.any() else normal
        return point + abs(self.hair()) * onward, onward

    def into_end(self, solid):
        end = self.pick(0, 1)
        mouth = self.heading() * (1, 1, 0) * solid.extent[end]
        mouth[2] = (2 * end - 1) * solid.extent[2]
        inward = self.target(solid) - mouth
        return self.toward(solid, mouth, inward if inward.any() else self.heading())

    def from_afar(self, solid):
        direction = self.pick(self.heading(), self.heading(), self.along_axis(solid)[1])
        sizes = self.pick(1e5, self.between(1e3, 1e5), self.between(1e2, 1e4))
        return self.toward(solid, self.target(solid), direction, sizes)

    def any_ray(self, solid):
        return self.pick(*(family[1] for family in FAMILIES.values()))(self, solid)

    # Placements, as 4x4 matrices

    def rotation(self):
        return np.linalg.qr(self.rng.normal(size=(3, 3)))[0]

    def placed(self, solid, axes, sizes_away=1.0):
        matrix = np.eye(4)
        matrix[:3, :3] = axes
        matrix[:3, 3] = self.heading() * np.abs(axes * solid.half_size).max() * sizes_away
        return matrix

    def rigid(self, solid):
        """Half are exact, so that parallel rays stay parallel."""
        if self.rng.random() < 0.5:
            return self.placed(solid, self.rng.permutation(np.eye(3)), 0.0)
        return self.placed(solid, self.rotation())

    def scaled(self, solid):
        return self.placed(solid, self.rotation() * self.pick(1e-6, 1e6, self.between(1e-6, 1e6)))

    def stretched(self, solid):
        scales = [self.pick(-1, 1) * self.between(1e-2, 1e2) for _ in range(3)]
        return self.placed(solid, self.pick(np.eye(3), self.rotation()) * scales)

    def sheared(self, solid):
        scales = [self.pick(-1, 1) * self.between(0.03, 30) for _ in range(3)]
        shear = np.eye(3) + np.triu(self.rng.uniform(-5, 5, (3, 3)), 1)
        return self.placed(solid, self.pick(shear, self.rotation() * scales @ self.rotation()))

    def remote(self, solid):
        return self.placed(solid, self.rotation(), self.between(1, 1e-5 / self.epsilon**0.7))

    def any_matrix(self, solid):
        return self.pick(*(family[2] for family in FAMILIES.values()))(self, solid)


FAMILIES = {
    "ordinary": (Draw.solid, Draw.ray, Draw.rigid),
    "along an axis": (Draw.solid, Draw.along_axis, Draw.rigid),
    "along a face": (Draw.solid, Draw.along_face, Draw.rigid),
    "along a slant": (Draw.slanted, Draw.along_slant, Draw.rigid),
    "through a tip": (Draw.pointed, Draw.through_tip, Draw.rigid),
    "through a rim or edge": (lambda draw: draw.solid(ENDED), Draw.through_crease, Draw.rigid),
    "grazing": (Draw.solid, Draw.grazing, Draw.rigid),
    "from inside": (Draw.solid, Draw.from_inside, Draw.rigid),
    "from the surface": (Draw.solid, Draw.from_surface, Draw.rigid),
    "just past": (Draw.solid, Draw.just_past, Draw.rigid),
    "open ends": (Draw.open_solid, Draw.into_end, Draw.rigid),
    "from afar": (Draw.solid, Draw.from_afar, Draw.rigid),
    "far from the origin": (Draw.solid, Draw.ray, Draw.remote),
    "tiny and huge": (Draw.any_size, Draw.any_ray, Draw.rigid),
    "needles": (Draw.needle, Draw.any_ray, Draw.rigid),
    "wafers": (Draw.wafer, Draw.any_ray, Draw.rigid),
    "almost cylinders": (Draw.almost_cylinder, Draw.any_ray, Draw.rigid),
    "swallowed balls": (Draw.swallowing, Draw.any_ray, Draw.rigid),
    "zero sizes": (Draw.with_zeros, Draw.ray, Draw.rigid),
    "uniform scale": (Draw.solid, Draw.any_ray, Draw.scaled),
    "stretched and mirrored": (Draw.solid, Draw.any_ray, Draw.stretched),
    "sheared": (Draw.solid, Draw.any_ray, Draw.sheared),
    "direction lengths": (Draw.solid, Draw.ray, Draw.rigid),
    "all at once": (Draw.any_solid, Draw.any_ray, Draw.any_matrix),
}
