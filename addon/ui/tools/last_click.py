"""Remembers Pick's last click, so that another in the same place goes on to the next hit."""

from math import dist
from typing import NamedTuple

from mathutils import Matrix

from ...blender.tools.context import Context
from ..events import Pixel

# A click within this many pixels of the last, in the same view, is in the same place.
SAME_PLACE = 4


class Click(NamedTuple):
    pixel: Pixel
    view: Matrix
    selected: set[str]  # the objects' names, after it
    skip: int  # how many hits it passed


_last: Click | None = None


def remember_click(context: Context, pixel: Pixel, skip: int) -> None:
    global _last
    _last = Click(pixel, context.region_data.perspective_matrix.copy(), _selected(context), skip)


def last_skip(context: Context, pixel: Pixel) -> int | None:
    """How deep the last click went, if another here would repeat it."""
    if _last is None or dist(_last.pixel, pixel) > SAME_PLACE:
        return None
    is_same_view = _last.view == context.region_data.perspective_matrix
    return _last.skip if is_same_view and _last.selected == _selected(context) else None


def _selected(context: Context) -> set[str]:
    return set(context.view_layer.objects.selected.keys())
