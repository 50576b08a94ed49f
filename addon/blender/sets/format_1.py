"""Reads sets of format 1, for their migration and where they are linked.

Each run of elements was followed by eight marker vertices: six along the axes and two at their
centre. Whatever had been done to those was done to the axes of the run.
"""

import numpy as np
from bpy.types import Mesh, Object

from ...geometry.arrays import BoolArray, FloatArray
from ..bulk import read_attribute, read_or_zeros
from . import layout

MARKER_COUNT = 8
# On marker vertices, how far they were from their centre. Zero on elements.
REACH = ".analytic_reach"
# On the edges of what the set's group returns: 1 for Exact and 2 for Instances.
DISPLAY = ".analytic_display"


def has_markers(mesh: Mesh) -> bool:
    return REACH in mesh.attributes


def require_migrated(obj: Object) -> None:
    if isinstance(obj.data, Mesh) and has_markers(obj.data):
        raise ValueError(f"{obj.name!r} is still of set format 1. Its panel says why")


def state_of(mesh: Mesh) -> int | None:
    display = mesh.attributes.get(DISPLAY)
    if display is None or display.data_type != "INT" or not mesh.edges:
        return None
    return layout.OUTLINED if read_attribute(display, np.int32).max() == 1 else layout.INSTANCED


def read_markers(mesh: Mesh) -> tuple[BoolArray, tuple[tuple[slice, FloatArray], ...]]:
    """Which vertices are elements, and the 3x3 matrix of each run that was transformed."""
    reach, position = (
        read_or_zeros(mesh, REACH, "FLOAT"),
        read_or_zeros(mesh, "position", "FLOAT_VECTOR"),
    )
    marked = np.flatnonzero(reach > 0)
    # Groups that have lost a vertex cannot be told apart, so none counts.
    markers = marked[: 0 if len(marked) % MARKER_COUNT else None].reshape(-1, MARKER_COUNT)
    spans = position[markers[:, 0:6:2]] - position[markers[:, 1:6:2]]
    matrices = (spans / (2 * reach[markers[:, :1, np.newaxis]])).swapaxes(1, 2)
    ends = (markers[:, 0] - MARKER_COUNT * np.arange(len(markers))).tolist()
    runs = zip(map(slice, [0, *ends], ends), matrices, strict=True)
    return ~(reach > 0), tuple(run for run in runs if (run[1] != np.eye(3)).any())
