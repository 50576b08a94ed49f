"""What fitting needs to know of each kind of shape. A kind with no family cannot be fitted.

Every array has a row for each of B shapes. `points` is (B, 3, M), in each shape's local space, and
`extents` is (B, 3), as in `Shapes`.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ...kinds.box import BOX
from ...kinds.capsule import CAPSULE
from ...kinds.cone import CONE
from ...kinds.cylinder import CYLINDER
from ...kinds.kind import Kind
from ...kinds.sphere import SPHERE
from ..arrays import Float64Array

# Added to extents in volumes and divisions, as a share of the cloud's size. Without it every
# shape around flat points would have the same volume, zero.
PAD = 1e-7
# Steps are 3 of position, 3 of rotation and 3 of extents. Each row here is one allowed step.
STEPS = np.eye(9)
BOTH_RADII = STEPS[6] + STEPS[7]
CONE_TAPERS = np.array([0.0, -0.5, 0.5, -1.0, 1.0])


class Faces(NamedTuple):
    """How M points stand to each of a shape's F smooth faces."""

    distance: Float64Array  # (B, F, M), signed: positive outside
    normal: Float64Array  # (B, 3, F, M), the signed distance's gradient in the point
    growth: Float64Array  # (B, 3, F, M), its gradient in the extents
    bend: Float64Array  # (B, 3, M), a bound on the first face's curvature along X, Y and Z


class Family(ABC):
    kind: Kind

    def __init__(self, tapers: bool = False) -> None:
        self.tapers = tapers
        radii = STEPS[6:8] if tapers else [BOTH_RADII]
        self.steps = np.array([*STEPS[:5], *radii, STEPS[8]])
        self.limits = -np.eye(3)  # Extents are legal where `limits @ extents` is not positive.

    @property
    def can_turn(self) -> bool:
        """Whether turning the shape changes it."""
        return bool(self.steps[:, 3:6].any())

    @abstractmethod
    def volume(self, extents: Float64Array) -> Float64Array:
        """For (..., 3) extents."""

    @abstractmethod
    def guess(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        """The height of the centre and the extents of a fair fit, to points centred on zero."""

    @abstractmethod
    def enclose(
        self, points: Float64Array, extents: Float64Array
    ) -> tuple[Float64Array, Float64Array, Float64Array]:
        """Moves the faces until they touch the points.

        Returns the centre's shift, the new extents, and the (B, F, M) signed distances from before.
        """

    @abstractmethod
    def faces(self, points: Float64Array, extents: Float64Array) -> Faces: ...

    def widths(self, extents: Float64Array) -> Float64Array:
        """About half the shape's size along X, Y and Z."""
        radius = extents[:, :2].max(axis=1)
        return np.stack([radius, radius, extents[:, 2]], axis=1) + PAD

    def grown(self, extents: Float64Array, margin: float) -> Float64Array:
        """One shape's extents, with every face moved out."""
        return extents + margin


class BoxFamily(Family):
    kind = BOX
    NORMALS = np.concatenate([np.eye(3), -np.eye(3)], axis=1)[None, :, :, None]

    def __init__(self) -> None:
        super().__init__()
        self.steps = STEPS

    def volume(self, extents: Float64Array) -> Float64Array:
        return np.asarray(8 * extents.prod(axis=-1))

    def guess(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        return np.zeros(len(points)), points.max(axis=2)

    def enclose(
        self, points: Float64Array, extents: Float64Array
    ) -> tuple[Float64Array, Float64Array, Float64Array]:
        low, high = points.min(axis=2), points.max(axis=2)
        return 0.5 * (low + high), 0.5 * (high - low), self.faces(points, extents).distance

    def faces(self, points: Float64Array, extents: Float64Array) -> Faces:
        distance = np.concatenate(
            [points - extents[..., None], -points - extents[..., None]], axis=1
        )
        return Faces(distance, self.NORMALS, -np.abs(self.NORMALS), np.zeros((1, 3, 1)))

    def widths(self, extents: Float64Array) -> Float64Array:
        return extents + PAD


class ConeFamily(Family):
    """A cylinder, unless it tapers."""

    def __init__(self, tapers: bool) -> None:
        super().__init__(tapers)
        self.kind = CONE if tapers else CYLINDER

    def volume(self, extents: Float64Array) -> Float64Array:
        low, high, half_length = np.moveaxis(extents, -1, 0)
        return np.asarray(2 * np.pi / 3 * half_length * (low * low + low * high + high * high))

    def guess(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        out, z = _off_axis(points), points[:, 2]
        half_length, widest = z.max(axis=1), out.max(axis=1)
        rise = z * (0.5 * widest / (half_length + PAD))[:, None]
        options = []
        for taper in CONE_TAPERS if self.tapers else CONE_TAPERS[:1]:
            middle, change = (out + taper * rise).max(axis=1), 0.5 * taper * widest
            options.append(np.stack([middle + change, middle - change, half_length], axis=1))
        extents = np.maximum(options, 0.0)
        best = self.volume(extents + PAD).argmin(axis=0)
        return np.zeros(len(points)), extents[best, np.arange(len(points))]

    def enclose(
        self, points: Float64Array, extents: Float64Array
    ) -> tuple[Float64Array, Float64Array, Float64Array]:
        z = points[:, 2]
        low, high = z.min(axis=1), z.max(axis=1)
        shift, half_length = np.outer(0.5 * (low + high), (0, 0, 1)), 0.5 * (high - low)
        # Across flat points a taper would follow their rounding errors.
        radii = np.where(half_length[:, None] > PAD, extents[:, :2], 0.0)
        share = (z - low[:, None]) / (2 * np.maximum(half_length, PAD)[:, None])
        wall = _off_axis(points) - (radii[:, :1] + (radii[:, 1:] - radii[:, :1]) * share)
        radii = np.maximum(radii + wall.max(axis=1, keepdims=True), 0.0)
        distance = np.stack([wall, z - extents[:, 2:], -z - extents[:, 2:]], axis=1)
        return shift, np.column_stack([radii, half_length]), distance

    def faces(self, points: Float64Array, extents: Float64Array) -> Faces:
        low, high, half_length = extents.T[..., None]
        out, z, length = _off_axis(points) + PAD, points[:, 2], 2 * (half_length + PAD)
        share, slope = 0.5 + z / length, (low - high) / length
        normal, growth = np.zeros((2, len(points), 3, 3, points.shape[2]))
        normal[:, :2, 0], normal[:, 2, 0] = points[:, :2] / out[:, None], slope
        normal[:, 2, 1], normal[:, 2, 2], growth[:, 2, 1:] = 1.0, -1.0, -1.0
        growth[:, 0, 0], growth[:, 1, 0] = share - 1, -share
        growth[:, 2, 0] = -2 * slope * z / length
        wall = out - low - (high - low) * share
        distance = np.stack([wall, z - half_length, -z - half_length], axis=1)
        return Faces(distance, normal, growth, [[1], [1], [0]] / out[:, None])

    def grown(self, extents: Float64Array, margin: float) -> Float64Array:
        low, high, half_length = extents
        slope = (low - high) / (2 * half_length) if low != high else 0.0
        return np.asarray(
            extents + margin * np.array([*(np.hypot(1, slope) + np.array([slope, -slope])), 1])
        )


class CapsuleFamily(Family):
    kind = CAPSULE

    def __init__(self, tapers: bool) -> None:
        super().__init__(tapers)
        if tapers:  # Neither ball may swallow the other.
            self.limits = np.array([*self.limits, (1, -1, -2), (-1, 1, -2)])

    def volume(self, extents: Float64Array) -> Float64Array:
        low, high, half_length = np.moveaxis(extents, -1, 0)
        sine = _wall_sine(low, high, half_length)
        balls = low**3 * (1 + sine) ** 2 * (2 - sine) + high**3 * (1 - sine) ** 2 * (2 + sine)
        wall = 2 * half_length * (1 - sine * sine) ** 2 * (low * low + low * high + high * high)
        return np.asarray(np.pi / 3 * (balls + wall))

    def guess(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        out, z = _off_axis(points), points[:, 2]
        radius = out.max(axis=1)
        dome = np.sqrt(radius[:, None] ** 2 - out * out)
        low, high = (z + dome).min(axis=1), (z - dome).max(axis=1)
        half_length = np.maximum(0.5 * (high - low), 0.0)
        return 0.5 * (low + high), np.stack([radius, radius, half_length], axis=1)

    def enclose(
        self, points: Float64Array, extents: Float64Array
    ) -> tuple[Float64Array, Float64Array, Float64Array]:
        distance = self._nearest_ball(points, extents)[0]
        radii = np.maximum(extents[:, :2] + distance.max(axis=1, keepdims=True), 0.0)
        return np.zeros_like(extents), np.column_stack([radii, extents[:, 2]]), distance[:, None]

    def faces(self, points: Float64Array, extents: Float64Array) -> Faces:
        distance, place, rise, to_center = self._nearest_ball(points, extents)
        closeness = 1 / (to_center + PAD)
        normal = np.stack([points[:, 0], points[:, 1], rise], axis=1) * closeness[:, None]
        growth = np.stack([0.5 * (place - 1), -0.5 * (place + 1), -place * normal[:, 2]], axis=1)
        bend = np.stack([closeness, closeness, closeness * (np.abs(place) == 1)], axis=1)
        return Faces(distance[:, None], normal[:, :, None], growth[:, :, None], bend)

    def widths(self, extents: Float64Array) -> Float64Array:
        widths = super().widths(extents)
        widths[:, 2] += widths[:, 0]
        return widths

    def grown(self, extents: Float64Array, margin: float) -> Float64Array:
        return np.asarray(extents + np.array([margin, margin, 0.0]))

    @staticmethod
    def _nearest_ball(
        points: Float64Array, extents: Float64Array
    ) -> tuple[Float64Array, Float64Array, Float64Array, Float64Array]:
        """Signed distance, the ball's place from -1 to 1, and the height over and range to it."""
        low, high, half_length = extents.T[..., None]
        out, z, sine = _off_axis(points), points[:, 2], _wall_sine(low, high, half_length)
        foot = z - out * (sine / np.sqrt(np.maximum(1 - sine * sine, PAD**2)))
        place = np.clip(foot / np.maximum(half_length, PAD**2), -1.0, 1.0)
        rise = z - place * half_length
        to_center = np.sqrt(out * out + rise * rise)
        return to_center - 0.5 * (low + high + (high - low) * place), place, rise, to_center


class SphereFamily(CapsuleFamily):
    kind = SPHERE

    def __init__(self) -> None:
        super().__init__(tapers=False)
        self.steps, self.limits = np.array([*STEPS[:3], BOTH_RADII]), self.limits[:1]

    def volume(self, extents: Float64Array) -> Float64Array:
        return 4 * np.pi / 3 * extents[..., 0] ** 3

    def guess(self, points: Float64Array) -> tuple[Float64Array, Float64Array]:
        radius = np.linalg.norm(points, axis=1).max(axis=1)
        return np.zeros(len(points)), np.outer(radius, (1, 1, 0))


def _off_axis(points: Float64Array) -> Float64Array:
    return np.sqrt(points[:, 0] ** 2 + points[:, 1] ** 2)


def _wall_sine(low: Float64Array, high: Float64Array, half_length: Float64Array) -> Float64Array:
    """Of the angle between a capsule's wall and its axis."""
    return np.clip((low - high) / np.maximum(2 * half_length, PAD**2), -1.0, 1.0)


FAMILIES: tuple[Family, ...] = (
    SphereFamily(),
    CapsuleFamily(False),
    ConeFamily(False),
    BoxFamily(),
    CapsuleFamily(True),
    ConeFamily(True),
)
