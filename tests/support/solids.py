"""Seeded draws of awkward shapes, and of points on and in them."""

import numpy as np

from .cases import KINDS, Solid

ENDED = ("CAPSULE", "CYLINDER", "CONE", "BOX")


def unit(vector):
    return vector / np.linalg.norm(vector)


class SolidDraw:
    """`float_type` sets how fine the finest distinctions are."""

    def __init__(self, seed, float_type=np.float64):
        self.rng = np.random.default_rng(seed)
        self.float_type = float_type
        self.epsilon = float(np.finfo(float_type).eps)

    def rounded(self, values):
        return tuple(np.asarray(values, self.float_type).tolist())

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def between(self, low, high):
        """Evenly spread over the magnitudes."""
        return low * (high / low) ** self.rng.random()

    def hair(self):
        """A small offset of either sign, that the floats can resolve."""
        return self.pick(-1, 1) * self.between(100 * self.epsilon, 1e-2)

    def speck(self):
        """Zero, or a small offset that may be under a rounding."""
        return self.pick(0, -1, 1) * self.between(1e-3 * self.epsilon, 1e-2)

    def heading(self):
        return unit(self.rng.normal(size=3))

    # Solids

    def solid(self, kinds=KINDS, width=1.0, height=1.0):
        kind = self.pick(*kinds)
        radius, other, half_length = self.rng.uniform(0.3, 1.0, 3) * (width, width, height)
        if kind == "CONE":
            radius, other = self.pick((radius, 0.0), (0.0, other), (radius, other))
        elif kind == "CAPSULE":
            other = self.pick(radius, other, 0.0)
        elif kind != "BOX":
            other = radius
        has_length = kind in ENDED
        return Solid(kind, (radius, other, half_length if has_length else 0.0))

    def open_solid(self):
        solid = self.solid(("CYLINDER", "CONE"), height=self.between(0.1, 10))
        return Solid(solid.kind, solid.extent, caps=False)

    def slanted(self):
        return self.solid(("CONE", "CONE", "CAPSULE"), height=self.between(0.3, 10))

    def pointed(self):
        radii = self.pick((1.0, 0.0), (0.0, 1.0))
        return Solid(self.pick("CONE", "CONE", "CAPSULE"), (*radii, self.between(0.6, 30)))

    def any_size(self):
        size = self.pick(1e-6, 1e6, self.between(1e-6, 1e6))
        return self.solid(width=size, height=size)

    def needle(self):
        return self.solid(ENDED, width=self.pick(1e-4, self.between(1e-4, 1e-2)))

    def wafer(self):
        return self.solid(ENDED, height=self.pick(1e-4, self.between(1e-4, 1e-2)))

    def almost_cylinder(self):
        radius, _, half_length = self.solid(("CYLINDER",)).extent
        change = self.pick(-1, 1) * self.between(self.epsilon, 1e-3)
        return Solid(self.pick("CONE", "CAPSULE"), (radius, radius * (1 + change), half_length))

    def swallowing(self):
        """Capsules whose small ball is inside the large one, just inside, or just poking out."""
        small = self.pick(0.0, self.rng.uniform(0, 0.9))
        radii = self.pick((1.0, small), (small, 1.0))
        share = self.pick(self.rng.random(), 1 + self.speck(), 1 + self.hair())
        return Solid("CAPSULE", (*radii, 0.5 * (1.0 - small) * share))

    def with_zeros(self):
        solid = self.pick(self.solid, self.solid, self.open_solid)()
        keep = self.pick((1, 1, 0), (1, 1, 0), (1, 1, 0), (0, 0, 1), (0, 0, 0))
        if solid.kind == "BOX":
            keep = self.rng.permutation(keep)
        return Solid(solid.kind, tuple(np.multiply(solid.extent, keep)), solid.caps)

    # Points of a solid

    def extreme_point(self, solid, normal):
        """The point furthest along `normal`: on a rim, a tip, a corner or a ball."""
        radius, radius_top, half_length = solid.extent
        if solid.kind == "BOX":
            return np.where(normal < 0, -1, 1) * solid.extent
        has_balls = solid.kind in ("CAPSULE", "SPHERE")
        outward = unit(normal if has_balls else normal * (1, 1, 0))
        rise = np.array([0, 0, radius if solid.kind == "INFINITE_CYLINDER" else half_length])
        return max(radius * outward - rise, radius_top * outward + rise, key=normal.dot)

    def inner_point(self, solid):
        corners = [self.extreme_point(solid, self.heading()) for _ in range(3)]
        middle = np.array([0, 0, 0.3 * np.sign(solid.extent[1] - solid.extent[0])])
        middle *= 0 if solid.kind == "BOX" else solid.extent[2]
        return middle + 0.9 * self.rng.dirichlet(np.ones(3)) @ (corners - middle)

    def wall_normal(self, solid):
        radius, radius_top, half_length = solid.extent
        outward = unit(self.heading() * (1, 1, 0))
        taper, run = radius - radius_top, 2 * half_length
        if solid.kind == "CAPSULE":
            run = np.sqrt(max(run**2 - taper**2, 0.0))
        return unit(outward * run + (0, 0, taper)) if run else outward

    def surface_point(self, solid):
        """A point of any face, with its normal."""
        if solid.kind == "BOX":
            normal = np.eye(3)[self.rng.integers(3)] * self.pick(-1, 1)
            return np.where(normal, normal, self.rng.uniform(-1, 1, 3)) * solid.extent, normal
        if solid.kind == "SPHERE" or (solid.kind == "CAPSULE" and self.rng.random() < 0.5):
            normal = self.heading()
            return self.extreme_point(solid, normal), normal
        if solid.kind in ("CYLINDER", "CONE") and self.rng.random() < 0.3:
            end = self.pick(0, 1)
            normal = np.array([0.0, 0.0, 2 * end - 1])
            sideways = self.heading() * (1, 1, 0) * solid.extent[end]
            return sideways + normal * solid.extent[2], normal
        normal = self.wall_normal(solid)
        low, high = self.wall_ends(solid, normal)
        return low + self.rng.random() * (high - low), normal

    def wall_ends(self, solid, normal):
        """The ends of the line along which the wall has this normal."""
        radius, radius_top, half_length = solid.extent
        if solid.kind == "CAPSULE" and abs(radius - radius_top) >= 2 * half_length:
            return (self.extreme_point(solid, normal),) * 2
        sideways = normal * (1, 1, 0)
        outward = normal if solid.kind == "CAPSULE" or not sideways.any() else unit(sideways)
        rise = np.array([0, 0, radius if solid.kind == "INFINITE_CYLINDER" else half_length])
        return radius * outward - rise, radius_top * outward + rise

    def crease_point(self, solid):
        """A point on a rim, an edge, a corner, a tip or a capsule's seam."""
        if solid.kind != "BOX":
            return self.pick(*self.wall_ends(solid, self.wall_normal(solid)))
        corner = self.extreme_point(solid, self.heading())
        corner[self.rng.integers(3)] *= self.pick(1.0, self.rng.uniform(-1, 1))
        return corner
