"""The gesture that previews each of the toolbar's operators."""

from collections.abc import Callable
from typing import Any

from ....blender.tools.context import Context
from .gesture import Gesture
from .measure import MeasureGesture
from .pick import PickHover
from .place import CursorGesture, SlideHover

# Each takes the tool's settings, which are its operator's properties.
HOVERS: dict[str, Callable[[Context, Any], Gesture]] = {
    "analytic.draw": lambda context, settings: Gesture(context, settings.colliders),
    "analytic.slide": lambda context, settings: SlideHover(context, settings.colliders),
    "analytic.pick": lambda context, _settings: PickHover(context),
    "analytic.cursor": CursorGesture,
    "analytic.measure": MeasureGesture,
}
