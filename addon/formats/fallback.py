"""What a format cannot hold of a shape, and the mesh that leaves in its place."""

from math import acos, ceil, pi

import numpy as np

from ..geometry.arguments import Array
from ..kernels.shape import BOX, CAPSULE, INFINITE_CYLINDER, SPHERE
from .scene_graph import Form, PolygonMesh

CHANGED = "its geometry is not that of its parameters"
FLAT = "it has a size of zero"
STRETCHED = "a collider cannot be stretched or sheared like this"

BOX_CORNERS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)], float)
BOX_FACES = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))


def why_not_closed(form: Form) -> str:
    """Both formats hold only closed, finite shapes. Empty for one of those."""
    if form.code == INFINITE_CYLINDER:
        return "it is infinite"
    return "" if form.caps else "its ends are open"


def is_flat(form: Form) -> bool:
    """Whether the shape has no volume."""
    radius, radius_top, half_length = form.extent
    if form.code == BOX:
        return min(form.extent) == 0
    return max(radius, radius_top) == 0 or (half_length == 0 and form.code not in (CAPSULE, SPHERE))


def mesh_of(form: Form) -> PolygonMesh:
    """A mesh in the shape's own space, with its vertices on the surface."""
    if form.code == BOX:
        return PolygonMesh(BOX_CORNERS * form.extent, np.full(6, 4), np.ravel(BOX_FACES))
    radii, heights = _profile(form)
    count = form.segments
    angles = np.arange(count) * (2 * pi / count)
    points = np.stack(
        np.broadcast_arrays(
            np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles)), heights[:, None]
        ),
        axis=2,
    )
    rings = np.arange(len(radii) * count).reshape(-1, count)
    is_pole = radii == 0
    rings[is_pole] = rings[is_pole, :1]
    following = np.roll(rings, -1, axis=1)
    quads = np.stack([rings[:-1], following[:-1], following[1:], rings[1:]], axis=2).reshape(-1, 4)
    is_corner = quads != np.roll(quads, -1, axis=1)  # A quad at a pole is a triangle.
    is_corner[is_corner.sum(axis=1) < 3] = False
    sizes, corners = [is_corner.sum(axis=1)], [quads[is_corner]]
    if not why_not_closed(form):
        caps = [ring for ring, end in ((rings[0, ::-1], 0), (rings[-1], -1)) if not is_pole[end]]
        sizes, corners = [*sizes, np.full(len(caps), count)], [*corners, *caps]
    used, numbers = np.unique(np.concatenate(corners), return_inverse=True)
    face_sizes = np.concatenate(sizes)
    return PolygonMesh(points.reshape(-1, 3)[used], face_sizes[face_sizes > 0], numbers)


def _profile(form: Form) -> tuple[Array, Array]:
    """The radius and the height of each ring, from the bottom up."""
    radius, radius_top, half_length = form.extent
    if form.code not in (CAPSULE, SPHERE):
        if form.code == INFINITE_CYLINDER:
            half_length = half_length or 2 * radius
        return np.array([radius, radius_top]), np.array([-half_length, half_length])
    span = max(2 * half_length, abs(radius - radius_top))
    top_arc = acos((radius - radius_top) / span) if span else pi / 2
    low, top = (
        np.linspace(0, arc, ceil(arc * form.segments / (2 * pi)) + 1)
        for arc in (pi - top_arc, top_arc)
    )
    radii = np.concatenate([radius * np.sin(low), radius_top * np.sin(top[::-1])])
    heights = [-half_length - radius * np.cos(low), half_length + radius_top * np.cos(top[::-1])]
    # A ball that lies within the other has no arc.
    kept = slice(int(top_arc == pi), -1 if top_arc == 0 else None)
    return radii[kept], np.concatenate(heights)[kept]
