"""Gives a set the geometry that a viewport needs for now, and takes it back afterwards.

Blender calls no draw handler for Viewport Render, and can neither shade nor blend what only
we draw. It has no handler for these either, so a timer watches for them while a set is shown.
"""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

import bpy
from bpy.types import GeometryNodeGroup, NodesModifier, Object, SpaceView3D, Window

from ..app_handlers import cancel_timers
from ..cache.scene_cache import SceneCache
from ..identity import find_object
from ..queries.view import shows_materials, xray_alpha
from ..sets import layout
from ..sets.nodes.groups import read_input, set_input_value, write_user_input
from ..typed import present
from .material_needs import needs_of, shown_material
from .palette import palette, remove_palette

# The most elements that get faces: for as long as a viewport needs them, and for a Viewport Render.
PREVIEW_LIMIT = 250_000
RENDER_LIMIT = 2_000_000
# In seconds. An operator must be caught in the turn of Blender's main loop that starts it.
EVERY_TURN = 0.0
BY_MATERIAL = {"MATERIAL", "TEXTURE"}
SELECTING = {f"VIEW3D_OT_select_{name}" for name in ("box", "lasso")}


class Shown(NamedTuple):
    element_count: int
    has_colors: bool
    has_translucent: bool


class Situation(NamedTuple):
    is_rendering: bool = False
    is_exporting: bool = False
    shows_materials: bool = False
    color_types: frozenset[str] = frozenset()  # of the Solid views that are not X-ray


_shown: dict[int, Shown] = {}  # by the session id of the object
_drawn_revisions: set[int] = set()
_situation: Situation | None = None
_selecting: set[int] = set()  # the addresses of windows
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
        shown = Shown(len(elements.selected), len(elements.colors) > 0, elements.has_translucent)
        if _shown.get(elements.source[0]) != shown:
            _shown[elements.source[0]] = shown
            reconsider()
    if not bpy.app.timers.is_registered(_watch):
        bpy.app.timers.register(_watch)


def reconsider() -> None:
    global _situation
    _situation = None


def forget() -> None:
    _shown.clear()
    _drawn_revisions.clear()
    notes.update({True: [], False: []})
    reconsider()
    cancel_timers(_watch)


def withdraw(objects: Iterable[Object]) -> None:
    _write(dict.fromkeys(objects, layout.NO_DEMAND), set())


def _watch() -> float | None:
    global _situation
    windows = list(present(bpy.context.window_manager).windows)
    if (now := _situation_in(windows)) != _situation:
        if _write(*_demands(now, windows)):
            for window in windows:
                window.view_layer.update()
        _situation = now
    for window in windows:
        _follow_selection(window)
    return EVERY_TURN if _shown else None


def _follow_selection(window: Window) -> None:
    """Starts the operator of `ui/sets/gestures.py`, once for each box or lasso."""
    is_selecting = any(item and item.bl_idname in SELECTING for item in window.modal_operators)
    if is_selecting and window.as_pointer() not in _selecting:
        with bpy.context.temp_override(window=window):  # type: ignore[attr-defined]
            follow = bpy.ops.analytic.follow_selection  # type: ignore[attr-defined]
            if follow.poll():
                follow("INVOKE_DEFAULT")
    (_selecting.add if is_selecting else _selecting.discard)(window.as_pointer())


def _situation_in(windows: list[Window]) -> Situation:
    operators = {item.bl_idname for window in windows for item in window.modal_operators if item}
    spaces = [area.spaces.active for window in windows for area in window.screen.areas]
    views = [space for space in spaces if isinstance(space, SpaceView3D)]
    solid = [v.shading for v in views if v.shading.type == "SOLID" and xray_alpha(v.shading) >= 1]
    return Situation(
        "RENDER_OT_opengl" in operators,
        any(getattr(space, "active_operator", None) for space in spaces),
        any(map(shows_materials, views)),
        frozenset(shading.color_type for shading in solid),
    )


def _demands(now: Situation, windows: list[Window]) -> tuple[dict[Object, int], set[Object]]:
    """The demand of each set, and the sets that need the palette."""
    found = filter(None, map(find_object, _shown))
    sets = {obj: _shown[obj.session_uid] for obj in found if layout.uses_set_group(obj)}
    _shown.clear()
    _shown.update((obj.session_uid, shown) for obj, shown in sets.items())
    large = {obj for obj in sets if sets[obj].element_count > set_input_value(obj, "mesh_limit")}
    translucent = _translucent_objects(now, windows) if sets else set()
    demands = {
        obj: _of_large(obj, shown, now, bool(translucent - {obj}))
        if obj in large
        else _of_small(obj, shown, now)
        for obj, shown in sets.items()
    }
    if now.is_exporting:
        demands = dict.fromkeys(demands, layout.NO_DEMAND)
    _write_notes({obj: demands[obj] for obj in large}, windows)
    # Only then does Blender's picture of a set show, and not ours.
    needs_palette = now.color_types & BY_MATERIAL and not (now.shows_materials or now.is_exporting)
    colored = [
        obj for obj in sets if needs_palette and sets[obj].has_colors and obj not in translucent
    ]
    return demands, {obj for obj in colored if now.is_rendering or translucent}


def _of_small(obj: Object, shown: Shown, now: Situation) -> int:
    if now.shows_materials:
        return layout.ALL_INSTANCED if needs_of(shown_material(obj)).instances else layout.NO_DEMAND
    # An opaque stand-in would show through a translucent element.
    is_in_the_way = shown.has_translucent and not now.is_rendering
    return layout.OPAQUE_MESHED if is_in_the_way else layout.NO_DEMAND


def _of_large(obj: Object, shown: Shown, now: Situation, may_be_behind: bool) -> int:
    most = RENDER_LIMIT if now.is_rendering else PREVIEW_LIMIT
    if now.shows_materials and shown.element_count <= most:
        return layout.ALL_INSTANCED if needs_of(shown_material(obj)).instances else most
    return most if now.is_rendering or may_be_behind else layout.NO_DEMAND


def _write_notes(demands: dict[Object, int], windows: list[Window]) -> None:
    before = dict(notes)
    notes.update({True: [], False: []})
    for obj, demand in demands.items():
        stride = ceil(_shown[obj.session_uid].element_count / PREVIEW_LIMIT)
        if stride > 1 and obj.visible_get() and not _shows_instances(obj):
            why = f"it has over {PREVIEW_LIMIT:,} elements"
            notes[True].append(f"{obj.name}: colors without the material, as {why}")
            if demand == PREVIEW_LIMIT:
                behind = "shows behind translucent objects"
                notes[False].append(f"{obj.name}: 1 element in {stride} {behind}, as {why}")
    for window in windows if notes != before else ():
        for area in window.screen.areas:
            area.tag_redraw()


def _shows_instances(obj: Object) -> bool:
    modifier = layout.modifier_of(obj, layout.SET_GROUP)
    return bool(modifier and read_input(modifier, "display"))


def _translucent_objects(now: Situation, windows: list[Window]) -> set[Object]:
    materials = {material for material in bpy.data.materials if material.diffuse_color[3] < 1}  # type: ignore[index]
    by_material = bool(materials and now.color_types & BY_MATERIAL)
    by_object = "OBJECT" in now.color_types
    layers = {window.view_layer for window in windows} if by_material or by_object else ()
    return {
        obj
        for layer in layers
        for obj in layer.objects
        if (by_object and obj.color[3] < 1)  # type: ignore[index]
        or (by_material and any(slot.material in materials for slot in obj.material_slots))
        if obj.display_type in ("SOLID", "TEXTURED") and obj.visible_get(view_layer=layer)
    }


def _write(demands: dict[Object, int], in_palette: set[Object]) -> bool:
    """Returns whether anything changed. Objects that share a node share its demand."""
    wanted: dict[NodesModifier | GeometryNodeGroup, int] = {}
    for obj, demand in demands.items():
        for user in layout.set_group_users(obj):
            wanted[user] = wanted.get(user) or demand
    changes = [write_user_input(user, "demand", demand) for user, demand in wanted.items()]
    colored = {user for obj in in_palette for user in layout.set_group_users(obj)}
    source = palette() if colored else None
    changes += [write_user_input(u, "palette", source if u in colored else None) for u in wanted]
    if not colored:
        remove_palette()
    return any(changes)
