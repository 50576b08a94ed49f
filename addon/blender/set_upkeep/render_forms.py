"""Chooses the form in which a render gets each set.

Renders and the USD and Alembic exporters evaluate alike, and only a render says that it starts. So
at rest a set is in the exporters' form.
"""

from collections.abc import Iterable
from functools import cache

from bpy.types import GeometryNodeGroup, NodesModifier, Object, Scene

from ..sets import layout
from ..sets.nodes.groups import write_user_input
from ..typed import present
from .curve_objects import add_curve_objects, may_have_curves, remove_curve_objects
from .material_needs import needs_of, shown_material

_is_rendering = False


def before_render(scene: Scene) -> None:
    global _is_rendering
    _is_rendering = True
    remove_curve_objects()
    sets, needs = layout.all_sets(), cache(needs_of)
    _write_forms(sets)
    modifiers = {obj: layout.modifier_of(obj, layout.SET_GROUP) for obj in sets}
    candidates = [
        obj
        for obj, modifier in modifiers.items()
        if modifier == obj.modifiers[-1] and needs(shown_material(obj)).allows_curves
        if layout.format_of(present(modifier).node_group) == layout.FORMAT_VERSION
    ]
    chosen = may_have_curves(scene, candidates)
    for obj in chosen:
        eye = obj.matrix_world.inverted() @ (scene.camera or obj).matrix_world.translation
        material = shown_material(obj)
        _write(present(modifiers[obj]), use_curves=True, eye=eye[:], curve_material=material)
    add_curve_objects(chosen)
    for obj in sets if scene.render.use_persistent_data else ():
        obj.update_tag()  # The depsgraph of the last render is still there.
    for view_layer in scene.view_layers if chosen else ():
        view_layer.objects.keys()  # This links the new objects now, and not on the render's thread.


def after_render() -> None:
    global _is_rendering
    _is_rendering = False
    rest_all()


def before_save() -> None:
    """Without the add-on, a file renders in the form that it was saved in."""
    if not _is_rendering:
        _write_forms(layout.all_sets())


def rest_all() -> None:
    if not _is_rendering:
        remove_curve_objects()
        rest(layout.all_sets())


def rest(sets: Iterable[Object]) -> None:
    for obj in () if _is_rendering else sets:
        for user in layout.set_group_users(obj):
            _write(user, render_form=layout.MESH_IF_SMALL, use_curves=False, curve_material=None)


def _write_forms(sets: list[Object]) -> None:
    """Objects that share a node get instances if any of them needs those."""
    forms: dict[NodesModifier | GeometryNodeGroup, int] = {}
    cached_needs = cache(needs_of)
    for obj in sets:
        needs = cached_needs(shown_material(obj))
        form = layout.AS_MESH if needs.mesh and not needs.instances else layout.AS_INSTANCES
        for user in layout.set_group_users(obj):
            forms[user] = min(form, forms.get(user, form))
    for user, form in forms.items():
        _write(user, render_form=form)


def _write(user: NodesModifier | GeometryNodeGroup, **values: object) -> None:
    for name, value in values.items():
        write_user_input(user, name, value, is_quiet=True)
