"""Where the scene cache's sets stand."""

import numpy as np

from ...geometry.arrays import RecordArray
from ...geometry.limits import MAX_MAGNITUDE
from ...geometry.records import inverse_axes
from .set_store import Elements


class Placements:
    """The rows of the scene cache that are sets, under a transform that is not singular."""

    def __init__(self, table: RecordArray, elements_by_key: dict[int, Elements]) -> None:
        rows = np.flatnonzero(table["elements"])
        rows = rows[(np.abs(table["matrix"][rows]) <= MAX_MAGNITUDE).all(axis=(1, 2))]
        matrix = table["matrix"][rows].astype(np.float64)
        _, is_regular = inverse_axes(matrix[:, :3, :3])
        self.rows, self.matrix = rows[is_regular], matrix[is_regular]
        self.elements = [elements_by_key[key] for key in table["elements"][self.rows].tolist()]
