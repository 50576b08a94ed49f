"""Gives a set the geometry that a viewport needs for now, and takes it back afterwards.

Blender calls no draw handler for Viewport Render, and can neither shade, blend nor select what only
we draw. It has no handler for these either, so a timer watches for them while a set is shown.
"""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import bpy
from bpy.types import GeometryNodeGroup, NodesModifier, Object, SpaceView3D, Window

from ..cache.scene_cache import SceneCache
from ..identity import find_object
from ..queries.view import shows_materials, xray_alpha
from ..sets import layout
from ..sets.nodes.groups import read_input, set_input_value, write_inputs
from ..typed import present
from .material_needs import needs_of, shown_material

# The most elements that get faces: for as long as a viewport needs them, and for a Viewport Render.
PREVIEW_LIMIT = 250_000
RENDER_LIMIT = 2_000_000
# In seconds. An operator must be caught in the turn of Blender's main loop that starts it.
EVERY_TURN, NOW_AND_THEN = 0.0, 0.2
SELECTING = {f"VIEW3D_OT_select_{name}" for name in ("box", "lasso", "circle")}
DEMAND = "Demand"


class Shown(NamedTuple):
    element_count: int
    has_translucent: bool


class Situation(NamedTuple):
    is_rendering: bool = False
    is_selecting: bool = False
    is_exporting: bool = False
    shows_materials: bool = False
    color_types: frozenset[str] = frozenset()  # of the Solid views that are not X-ray


_shown: dict[int, Shown] = {}  # by the session id of the object
_drawn_revisions: set[int] = set()
_situation: Situation | None = None
_needs_every_turn = False
# What the viewport says: over views that show materials, and over the others.
notes: dict[bool, list[str]] = {True: [], False: []}


def note_drawn(scene_cache: SceneCache) -> None:
    """A draw handler may not change data, so it only starts the timer."""
    if not scene_cache.sets.by_key or scene_cache.revision in _drawn_revisions:
        return
    if len(_drawn_revisions) > 64:
        _drawn_revisions.clear()
    _drawn_revisions.add(scene_cache.revision)
    for elements in scene_cache.sets.by_key.values():
        shown = Shown(len(elements.selected), elements.has_translucent)
        if _shown.get(elements.source[0]) != shown:
            _shown[elements.source[0]] = shown
            reconsider()
    if not bpy.app.timers.is_registered(_watch):
        bpy.app.timers.register(_watch)


def reconsider() -> None:
    global _situation
    _situation = None


def forget() -> None:
    for held in (_shown, _drawn_revisions, *notes.values()):
        held.clear()
    reconsider()
    if bpy.app.timers.is_registered(_watch):
        bpy.app.timers.unregister(_watch)


def withdraw(objects: Iterable[Object]) -> None:
    _write(dict.fromkeys(objects, layout.NO_DEMAND))


def _watch() -> float | None:
    global _situation
    windows = list(present(bpy.context.window_manager).windows)
    if (now := _situation_in(windows)) != _situation:
        if _write(_demands(now, windows)):
            for window in windows:
                window.view_layer.update()
        _situation = now
    if not _shown:
        return None
    return EVERY_TURN if _needs_every_turn else NOW_AND_THEN


def _situation_in(windows: list[Window]) -> Situation:
    operators = {item.bl_idname for window in windows for item in window.modal_operators if item}
    spaces = [area.spaces.active for window in windows for area in window.screen.areas]
    views = [space for space in spaces if isinstance(space, SpaceView3D)]
    solid = [v.shading for v in views if v.shading.type == "SOLID" and xray_alpha(v.shading) >= 1]
    return Situation(
        "RENDER_OT_opengl" in operators,
        not operators.isdisjoint(SELECTING),
        any(getattr(space, "active_operator", None) for space in spaces),
        any(map(shows_materials, views)),
        frozenset(shading.color_type for shading in solid),
    )


def _demands(now: Situation, windows: list[Window]) -> dict[Object, int]:
    global _needs_every_turn
    sets = {
        obj: _shown[uid]
        for uid in _shown
        if (obj := find_object(uid)) and layout.uses_set_group(obj)
    }
    _shown.clear()
    _shown.update((obj.session_uid, shown) for obj, shown in sets.items())
    large = {
        obj
        for obj, shown in sets.items()
        if shown.element_count > set_input_value(obj, "mesh_limit")
    }
    _needs_every_turn = bool(large) or any(shown.has_translucent for shown in sets.values())
    translucent = _translucent_objects(now, windows) if large else set()
    demands, before = {}, dict(notes)
    notes.update({True: [], False: []})
    for obj, (count, has_translucent) in sets.items():
        is_affordable = (
            count <= (RENDER_LIMIT if now.is_rendering else PREVIEW_LIMIT) or obj not in large
        )
        demand = layout.NO_DEMAND
        if now.shows_materials and is_affordable and needs_of(shown_material(obj)).instances:
            demand = layout.NO_DEMAND if now.is_exporting else layout.ALL_INSTANCED
        elif obj not in large:
            # An opaque stand-in would show through a translucent element.
            needs_all = (
                now.is_rendering or now.is_selecting or now.is_exporting or now.shows_materials
            )
            demand = layout.OPAQUE_MESHED if has_translucent and not needs_all else demand
        elif now.is_rendering:
            demand = RENDER_LIMIT
        elif (now.shows_materials and is_affordable) or translucent - {obj}:
            demand = PREVIEW_LIMIT
        elif now.is_selecting:
            demand = layout.ALL_OUTLINED
        demands[obj] = demand
        if not is_affordable and obj.visible_get() and not _shows_instances(obj):
            notes[True].append(
                f"{obj.name}: colors without the material, as it has over {PREVIEW_LIMIT:,} elements"
            )
            if demand == PREVIEW_LIMIT:
                notes[False].append(
                    f"{obj.name}: 1 element in {-(-count // PREVIEW_LIMIT)} shows behind translucent objects"
                )
    for area in (
        (area for window in windows for area in window.screen.areas) if notes != before else ()
    ):
        area.tag_redraw()
    return demands


def _shows_instances(obj: Object) -> bool:
    modifier = layout.modifier_of(obj, layout.SET_GROUP)
    return bool(modifier and read_input(modifier, "display"))


def _translucent_objects(now: Situation, windows: list[Window]) -> set[Object]:
    materials = {material for material in bpy.data.materials if material.diffuse_color[3] < 1}
    by_material = bool(materials and now.color_types & {"MATERIAL", "TEXTURE"})
    by_object = bool(now.color_types & {"OBJECT", "VERTEX"})
    layers = {window.view_layer for window in windows} if by_material or by_object else ()
    return {
        obj
        for layer in layers
        for obj in layer.objects
        if (by_object and obj.color[3] < 1)
        or (by_material and any(slot.material in materials for slot in obj.material_slots))
        if obj.display_type in ("SOLID", "TEXTURED") and obj.visible_get(view_layer=layer)
    }


def _write(demands: dict[Object, int]) -> bool:
    """Returns whether anything changed. Objects that share a node share its demand."""
    wanted: dict[NodesModifier | GeometryNodeGroup, int] = {}
    for obj, demand in demands.items():
        for user in layout.set_group_users(obj):
            wanted[user] = wanted.get(user) or demand
    has_changed = False
    for user, demand in wanted.items():
        with suppress(
            ValueError, KeyError
        ):  # A group of format 1, or an edited one, has no Demand.
            if isinstance(user, NodesModifier) and read_input(user, "demand") != demand:
                write_inputs(user, demand=demand)
                has_changed = True
            elif (
                isinstance(user, GeometryNodeGroup) and user.inputs[DEMAND].default_value != demand
            ):  # type: ignore[attr-defined]
                user.inputs[DEMAND].default_value = demand  # type: ignore[attr-defined]
                has_changed = True
    return has_changed
