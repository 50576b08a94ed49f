"""Ray casts at 60 digits, by a method that shares no formula with the kernels.

A convex shape is defined here by its support function alone: how far it reaches along each
direction. That gives a plane for each direction, with the whole shape behind it. A ray outside
the shape steps to the plane that it is furthest in front of, and again, until it is in front of
none. It cannot step past the surface, and it misses if it ever heads away from such a plane.
The exit is found in the same way, backwards from beyond the shape. No quadratic is solved.
"""

from typing import NamedTuple

from mpmath import MPContext

mp = MPContext()
mp.dps = 60

ZERO, ONE = mp.mpf(0), mp.mpf(1)
# A point is on the surface when it is this near, as a share of the largest coordinate in play.
ARRIVED = mp.mpf(10) ** -36
# A tangent ray halves its way to the surface, which takes about 60 steps.
MOST_STEPS = 400
BOX_NORMALS = [
    tuple(sign * ONE if part == axis else ZERO for part in range(3))
    for axis in range(3)
    for sign in (-1, 1)
]


class Answer(NamedTuple):
    distance: float
    normal: tuple
    backface: bool


def exact(values):
    return [mp.mpf(float(value)) for value in values]


def dot(a, b):
    return mp.fdot(a, b)


def length(vector):
    return mp.sqrt(dot(vector, vector))


def times(matrix, vector):
    return [dot(row, vector) for row in matrix]


def along(origin, direction, t):
    return [start + t * step for start, step in zip(origin, direction, strict=True)]


def cross(a, b):
    return [a[part - 2] * b[part - 1] - a[part - 1] * b[part - 2] for part in range(3)]


class Reference:
    """A case's shape, with its ray in local space. Ray parameters are world distances."""

    def __init__(self, case):
        self.kind, self.caps = case.solid.kind, case.solid.caps
        self.extent = exact(case.solid.extent)
        self.half_size = exact(case.solid.half_size)
        self.axes = [exact(row[:3]) for row in case.matrix[:3]]
        self.center = exact(row[3] for row in case.matrix[:3])
        self.columns = list(zip(*self.axes, strict=True))
        cofactors = [cross(self.columns[row - 2], self.columns[row - 1]) for row in range(3)]
        volume = dot(cofactors[0], self.columns[0])
        self.inverse = [[part / volume for part in row] for row in cofactors]
        self.inverse_columns = list(zip(*self.inverse, strict=True))

        self.world_origin, given = exact(case.origin), exact(case.direction)
        self.world_direction = [part / length(given) for part in given]
        self.origin = self.to_local(self.world_origin)
        self.direction = times(self.inverse, self.world_direction)
        self.bounded = slice(2 if self.kind == "INFINITE_CYLINDER" else 3)
        self.reach = length(self.origin[self.bounded]) + length(self.half_size) or ONE
        self.slopes = self._fixed_slopes()

    def to_local(self, point):
        return times(self.inverse, along(point, self.center, -1))

    def support(self, outward, upward):
        """How far a round shape reaches along a unit direction, given about its axis."""
        radius, radius_top, half_length = self.extent
        if self.kind in ("CAPSULE", "SPHERE"):
            return max(radius - half_length * upward, radius_top + half_length * upward)
        rise = half_length * upward
        return max(radius * outward - rise, radius_top * outward + rise)

    def _fixed_slopes(self):
        """(outward, upward, support) of the planes that touch a round shape along a line."""
        radius, radius_top, half_length = self.extent
        directions = [(ONE, ZERO)]
        if self.kind in ("CYLINDER", "CONE"):
            directions += [(ZERO, ONE), (ZERO, -ONE)]
            if half_length and radius != radius_top:
                angle = mp.atan2(radius - radius_top, 2 * half_length)
                directions.append((mp.cos(angle), mp.sin(angle)))
        elif self.kind == "CAPSULE" and abs(radius - radius_top) < 2 * half_length:
            angle = mp.asin((radius - radius_top) / (2 * half_length))
            directions = [(mp.cos(angle), mp.sin(angle))]
        return [(*direction, self.support(*direction)) for direction in directions]

    def planes(self, point):
        """(height of the point above it, unit normal) for each plane that might be the highest."""
        if self.kind == "BOX":
            heights = [sign * point[i] - self.extent[i] for i in range(3) for sign in (-1, 1)]
            return list(zip(heights, BOX_NORMALS, strict=True))
        x, y, z = point
        from_axis = length((x, y))
        cosine, sine = (x / from_axis, y / from_axis) if from_axis else (ONE, ZERO)
        slopes = list(self.slopes)
        if self.kind in ("CAPSULE", "SPHERE"):
            for rise in {z + self.extent[2], z - self.extent[2]}:
                if from_ball := length((from_axis, rise)):
                    direction = (from_axis / from_ball, rise / from_ball)
                    slopes.append((*direction, self.support(*direction)))
        return [
            (outward * from_axis + upward * z - support, (outward * cosine, outward * sine, upward))
            for outward, upward, support in slopes
        ]

    def march(self, origin, direction, blur=None):
        """(t, normal) where the ray is first in the solid, or None. No normal if it starts there.

        `blur` is a pair of vectors. It thickens the ray into a box of half size first + t second.
        """
        t, normal = ZERO, None
        for _ in range(MOST_STEPS):
            planes = self.planes(along(origin, direction, t))
            if blur:
                spread = along(*blur, t)
                planes = [(height - dot(map(abs, n), spread), n) for height, n in planes]
            height, highest = max(planes, key=lambda plane: plane[0])
            if height <= ARRIVED * self.reach:
                return t, normal
            normal = highest
            approach = (dot(map(abs, normal), blur[1]) if blur else 0) - dot(normal, direction)
            if approach <= 0:
                return None
            t += height / approach
        raise AssertionError("the reference did not converge")

    def exit(self, origin, direction):
        """(t, normal) where a ray that meets the solid leaves it, or None if it never does."""
        speed = length(direction[self.bounded])
        if not speed:
            return None
        beyond = 2 * self.reach / speed
        back = self.march(along(origin, direction, beyond), [-part for part in direction])
        return back and back[1] and (beyond - back[0], back[1])

    def answer(self, origin=None, direction=None):
        """The first crossing of the case's ray, or of another in local space. None: miss."""
        origin, direction = origin or self.origin, direction or self.direction
        crossing = self.march(origin, direction)
        if crossing is None:
            return None
        backface = crossing[1] is None or self._is_opening(origin, direction, *crossing)
        if backface:
            crossing = self.exit(origin, direction)
            if crossing is None or self._is_opening(origin, direction, *crossing):
                return None
        return Answer(float(crossing[0]), self._to_world(crossing[1]), backface)

    def _is_opening(self, origin, direction, t, normal):
        if self.caps or abs(normal[2]) != 1:
            return False
        return length(along(origin, direction, t)[:2]) < self.extent[1 if normal[2] > 0 else 0]

    def is_flat(self, world_normal):
        """Whether a normal from `answer` is that of a box's face or of a cap."""
        if self.kind not in ("CYLINDER", "CONE"):
            return self.kind == "BOX"
        return world_normal in [self._to_world(normal) for normal in BOX_NORMALS[4:]]

    def normal_near(self, point):
        """The world normal of the surface nearest to a point in local space."""
        return self._to_world(max(self.planes(point), key=lambda plane: plane[0])[1])

    def _to_world(self, local_normal):
        normal = times(self.inverse_columns, local_normal)
        size = length(normal)
        return tuple(float(part / size) for part in normal)

    def height_above_surface(self, world_point):
        """In world units, negative inside. Exact to first order."""
        return float(
            max(
                height / length(times(self.inverse_columns, normal))
                for height, normal in self.planes(self.to_local(exact(world_point)))
            )
        )

    def overhang(self, world_point, world_normal):
        """How far the shape reaches past the plane through the point. Zero for a true normal."""
        point = self.to_local(exact(world_point))
        normal = times(self.columns, exact(world_normal))
        if self.kind == "BOX":
            return float(dot(map(abs, normal), self.extent) - dot(normal, point))
        if self.kind == "INFINITE_CYLINDER":
            normal[2] = ZERO
        size = length(normal)
        support = size * self.support(length(normal[:2]) / size, normal[2] / size) if size else 0
        return float(support - dot(normal, point))
