"""Where in the scene the mouse points."""

from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ....blender.queries.picking import pick
from ....blender.queries.view import View
from ....blender.tools.context import Context
from ....blender.tools.snapping import snapped
from ....geometry.arrays import Float64Array
from ....queries.results import Hit
from ...drag_axis import DragAxis
from ...events import Pixel

# A plane is edge-on when rays meet it at less than this sine.
EDGE_ON = 0.05
UP = np.array([0.0, 0.0, 1.0])


class Spot(NamedTuple):
    position: Float64Array
    normal: Float64Array  # on the side that is seen
    name: str = ""  # of what it snapped to
    hit: Hit | None = None


class Pointer:
    """One position in the context's viewport."""

    def __init__(self, context: Context, pixel: Pixel) -> None:
        self.context, self.pixel = context, pixel
        self.view = View.of_region(context.region, context.region_data)
        self.origin, self.direction, _ = self.view.ray(np.array(pixel))

    def on_surface(self, passed: list[Object], snap: str = "SURFACE") -> Spot | None:
        hit = pick(self.context, self.pixel, meshes=True, exclude=passed or None)
        return Spot(*snapped(hit, self.direction, snap), hit) if hit else None

    def on_surface_or_ground(self, passed: list[Object], snaps: bool) -> Spot:
        """The ground is the level of the 3D cursor. There, snapping is to a grid."""
        if spot := self.on_surface(passed, "AUTO" if snaps else "SURFACE"):
            return spot
        cursor = np.array(self.context.scene.cursor.location, float)
        position = self.on_plane(cursor, UP)
        spot = self.facing(cursor) if position is None else Spot(position, UP)
        if not snaps:
            return spot
        step = self.snap_step(spot.position)
        move = np.round(spot.position / step) * step - spot.position
        return Spot(spot.position + move - (move @ spot.normal) * spot.normal, spot.normal, "Grid")

    def on_plane(self, point: Float64Array, normal: Float64Array) -> Float64Array | None:
        """None if the plane is edge-on or behind the eye."""
        slope = self.direction @ normal
        distance = (point - self.origin) @ normal / slope if abs(slope) > EDGE_ON else -1.0
        return self.origin + distance * self.direction if distance > 0 else None

    def facing(self, point: Float64Array) -> Spot:
        """On the plane through a point that faces the view."""
        back = self.view.to_world[:3, 2]
        distance = (point - self.origin) @ back / (self.direction @ back)
        return Spot(self.origin + distance * self.direction, back)

    def along(self, point: Float64Array, direction: Float64Array) -> float:
        """How far the closest point of a line is from `point`."""
        return DragAxis(point, direction).steps_to(
            self.view, (int(self.pixel[0]), int(self.pixel[1]))
        )

    def snap_step(self, point: Float64Array) -> float:
        scale = self.context.scene.unit_settings.scale_length
        return DragAxis(point, UP).snap_step(self.view, scale)
