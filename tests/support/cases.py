"""One ray against one shape, and the rays with known answers in `tests/data/rays.jsonl`.

A row of that file has the fields of a `Case`, then the answer: `distance` (null for a miss),
`exit`, `normal` (null on an edge or tip), `backface`, and `boundary` if the ray only touches the
shape or starts on it. `source` names the report or test that its numbers come from.
"""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import analytic_primitives as ap

KNOWN_RAYS = Path(__file__).parent.parent / "data" / "rays.jsonl"
KINDS = ("CAPSULE", "CYLINDER", "INFINITE_CYLINDER", "CONE", "BOX", "SPHERE")


@dataclass(frozen=True)
class Solid:
    """A shape in its local space: centred on the origin, with its axis along Z."""

    kind: str
    extent: tuple  # (radius, top radius, half length), or a box's half size
    caps: bool = True

    @property
    def half_size(self):
        """Bounds each coordinate. An infinite cylinder's Z counts as its radius."""
        radius, radius_top, half_length = self.extent
        widest = max(radius, radius_top)
        if self.kind == "BOX":
            return np.array(self.extent)
        has_flat_ends = self.kind in ("CYLINDER", "CONE")
        return np.array([widest, widest, half_length + (0.0 if has_flat_ends else widest)])

    def shape(self):
        radius, radius_top, half_length = self.extent
        center, low, high = (0, 0, 0), (0, 0, -half_length), (0, 0, half_length)
        match self.kind:
            case "CAPSULE":
                return ap.capsule(low, high, radius, radius_top)
            case "CYLINDER":
                return ap.cylinder(low, high, radius, self.caps)
            case "INFINITE_CYLINDER":
                return ap.infinite_cylinder(center, (0, 0, 1), radius)
            case "CONE":
                return ap.cone(low, high, radius, radius_top, self.caps)
            case "BOX":
                return ap.box(center, 2.0 * self.half_size)
            case "SPHERE":
                return ap.sphere(center, radius)


@dataclass(frozen=True)
class Case:
    solid: Solid
    matrix: tuple  # 4x4, from the solid's local space to world space
    origin: tuple
    direction: tuple

    @property
    def size(self):
        """The shape's longest extent along its own axes, in world units."""
        lengths = np.linalg.norm(np.array(self.matrix)[:3, :3], axis=0) * self.solid.half_size
        return 2.0 * (lengths[:2] if self.solid.kind == "INFINITE_CYLINDER" else lengths).max()

    def shape(self):
        return self.solid.shape().transformed(self.matrix)

    def cast(self, **options):
        """The add-on's answer: a Hit, or None."""
        return ap.World(self.shape()).cast(self.origin, self.direction, **options)[0]


def known_rays():
    return [json.loads(line) for line in KNOWN_RAYS.read_text().splitlines()]


def case_of(row):
    if row["kind"] == "BOX":
        extent = tuple(0.5 * side for side in row["size"])
    else:
        radius_top = row.get("radius_top", 0.0 if row["kind"] == "CONE" else row["radius"])
        has_length = row["kind"] not in ("SPHERE", "INFINITE_CYLINDER")
        extent = (row["radius"], radius_top, 0.5 * row["length"] if has_length else 0.0)
    matrix = tuple(map(tuple, row.get("matrix", np.eye(4).tolist())))
    return Case(Solid(row["kind"], extent), matrix, tuple(row["origin"]), tuple(row["direction"]))
