"""Points on shapes, and volumes and distances worked out apart from the fitting code."""

import numpy as np

import analytic_primitives as ap


def random_placement(rng):
    matrix = np.eye(4)
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    matrix[:3, :3], matrix[:3, 3] = turn * np.linalg.det(turn), rng.normal(size=3) * 5
    return matrix


def random_shape(rng, name):
    """From three times as wide as long to ten times as long as wide."""
    radius, length = rng.uniform(0.3, 1), 0.6 * 15 ** rng.random()
    ends = (0, 0, 0), (0, 0, length)
    shape = {
        "CAPSULE": ap.capsule(*ends, radius),
        "tapered CAPSULE": ap.capsule(*ends, radius, radius * rng.uniform(0.45, 0.8)),
        "CYLINDER": ap.cylinder(*ends, radius),
        "CONE": ap.cone(*ends, radius),
        "truncated CONE": ap.cone(*ends, radius, radius * rng.uniform(0.1, 0.8)),
        "BOX": ap.box((0, 0, 0), (2 * radius, rng.uniform(0.2, 2), length)),
        "cubic BOX": ap.box((0, 0, 0), length),
        "SPHERE": ap.sphere((0, 0, 0), radius),
    }[name]
    return shape.transformed(random_placement(rng))


def width_at(shape, z):
    """A round shape's radius at each height, or -1 beyond its ends."""
    low, high, half = shape.extents[0]
    if shape.kind[0] in ("CYLINDER", "CONE"):
        return np.where(np.abs(z) <= half, np.interp(z, (-half, half), (low, high)), -1)
    share = np.linspace(0, 1, 400)[:, None]
    squares = (low + (high - low) * share) ** 2 - (z - half * (2 * share - 1)) ** 2
    return np.sqrt(squares.max(axis=0).clip(0))


def volume(shape):
    if shape.kind[0] == "BOX":
        return shape.size.prod()
    edges = np.linspace(*_ends(shape), 401)
    return np.pi * (width_at(shape, (edges[1:] + edges[:-1]) / 2) ** 2).sum() * np.diff(edges)[0]


def surface_points(rng, shape, count):
    """Spread evenly by area."""
    if shape.kind[0] == "BOX":
        half = shape.extents[0]
        local = rng.uniform(-1, 1, (count, 3))
        faces = rng.choice(3, count, p=(1 / half) / (1 / half).sum())
        local[np.arange(count), faces] = rng.choice((-1, 1), count)
        local *= half
    else:
        bottom, top = _ends(shape)
        z = bottom + (top - bottom) * (1 - np.cos(np.linspace(0, np.pi, 500))) / 2
        out = np.array([0, *width_at(shape, z.clip(bottom, top)), 0])
        z = np.array([bottom, *z, top])
        areas = np.hypot(np.diff(out), np.diff(z)) * (out[1:] + out[:-1])
        along = np.interp(rng.random(count) * areas.sum(), [0, *areas.cumsum()], range(len(z)))
        out, z = (np.interp(along, range(len(z)), part) for part in (out, z))
        turn = rng.uniform(0, 2 * np.pi, count)
        local = np.stack([out * np.cos(turn), out * np.sin(turn), z], axis=1)
    return local @ shape.axes[0].T + shape.center[0]


def furthest_outside(shape, points):
    """Not positive if every point is enclosed."""
    local = np.linalg.solve(shape.axes[0], (np.asarray(points) - shape.center[0]).T).T
    low, high, half = shape.extents[0]
    if shape.kind[0] == "BOX":
        return (np.abs(local) - shape.extents[0]).max()
    out, z = np.hypot(local[:, 0], local[:, 1]), local[:, 2]
    if shape.kind[0] in ("CYLINDER", "CONE"):
        return max((np.abs(z) - half).max(), (out - np.interp(z, (-half, half), (low, high))).max())

    def gap(share):
        return np.hypot(out, z - half * (2 * share - 1)) - low - (high - low) * share

    left, right = np.zeros(len(z)), np.ones(len(z))
    for _ in range(90):  # The gap to the balls along the axis is convex.
        one, other = (2 * left + right) / 3, (left + 2 * right) / 3
        falls = gap(one) > gap(other)
        left, right = np.where(falls, one, left), np.where(falls, right, other)
    return gap(left).max()


def _ends(shape):
    low, high, half = shape.extents[0]
    has_balls = shape.kind[0] in ("CAPSULE", "SPHERE")
    return -half - low * has_balls, half + high * has_balls
