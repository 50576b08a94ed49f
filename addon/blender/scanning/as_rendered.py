"""Makes a camera's scan see what a render would."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import bpy
from bpy.types import LayerCollection, Scene, ViewLayer, bpy_struct

from ...geometry.arrays import BoolArray, RecordArray
from ..cache.rows import placers
from ..queries.filters import ObjectFilter, is_among
from ..typed import present
from ..visibility import (
    instances_children,
    is_only_instanced,
    objects_through,
    objects_where,
    shows_itself,
)

# By type of modifier: the viewport's setting and the render's.
DETAIL = {
    "SUBSURF": ("levels", "render_levels"),
    "MULTIRES": ("levels", "render_levels"),
    "SCREW": ("steps", "render_steps"),
    "OCEAN": ("viewport_resolution", "resolution"),
}
# Changing the stack of an object with one of these would empty its cache.
SIMULATIONS = {"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "PARTICLE_SYSTEM"}


@dataclass(frozen=True)
class RenderFilter(ObjectFilter):
    rendered: frozenset[int] = frozenset()
    only_instanced: frozenset[int] = frozenset()  # They show only through instances.
    spared: frozenset[int] = frozenset()  # They count though no render has them.

    def mask(self, owners: RecordArray) -> BoolArray:
        is_seen = is_among(placers(owners), self.rendered) & owners["is_rendered"]
        is_seen &= (owners["instancer"] != 0) | ~is_among(owners["object"], self.only_instanced)
        passed: BoolArray = is_seen | is_among(owners["object"], self.spared)
        return super().mask(owners) & passed


def render_filter(
    scene: Scene, view_layer: ViewLayer, excluded: frozenset[int], spared: frozenset[int]
) -> RenderFilter:
    """For the current frame."""
    depsgraph, flag = present(view_layer.depsgraph), "show_instancer_for_render"
    emitters = [
        o for o in objects_where(flag, False) if not shows_itself(o.evaluated_get(depsgraph), flag)
    ]
    has_parents = any(map(instances_children, objects_where("is_instancer", True)))
    children = filter(is_only_instanced, bpy.data.objects if has_parents else ())
    unseen = {obj.session_uid for obj in objects_where("visible_camera", False)}
    return RenderFilter(
        exclude=excluded | (unseen - spared),
        rendered=rendered_objects(scene, view_layer),
        only_instanced=frozenset(obj.session_uid for obj in (*emitters, *children)),
        spared=spared,
    )


def rendered_objects(scene: Scene, view_layer: ViewLayer) -> frozenset[int]:
    def is_open(layer: LayerCollection) -> bool:
        return not (present(layer.collection).hide_render or layer.indirect_only)

    disabled = {obj.session_uid for obj in objects_where("hide_render", True)}
    return frozenset(objects_through(scene, view_layer, is_open) - disabled)


@contextmanager
def render_detail(scene: Scene) -> Iterator[None]:
    """Gives the viewport the render's modifiers and resolutions for a while."""
    with ExitStack() as stack:
        for owner, name, wanted in _render_settings(scene):
            if (now := getattr(owner, name)) != wanted:
                stack.callback(setattr, owner, name, now)
                setattr(owner, name, wanted)
        yield


def _render_settings(scene: Scene) -> Iterator[tuple[bpy_struct, str, object]]:
    if scene.render.use_simplify:
        yield scene.render, "simplify_subdivision", scene.render.simplify_subdivision_render
    for curve in bpy.data.curves:
        yield curve, "resolution_u", curve.render_resolution_u or curve.resolution_u
    for obj in bpy.data.objects:
        if SIMULATIONS.isdisjoint(modifier.type for modifier in obj.modifiers):
            for modifier in obj.modifiers:
                yield modifier, "show_viewport", modifier.show_render
                if names := DETAIL.get(modifier.type):
                    yield modifier, names[0], getattr(modifier, names[1])
