"""Gets at the hidden objects that a filter names."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
from bpy.types import Depsgraph

from ..app_handlers import silenced
from ..identity import find_object
from ..main_thread import is_main_thread
from ..nodes.node_groups import add_nodes_modifier
from ..objects.node_group import declare_sockets
from ..sets.scratch import scratch_objects
from ..typed import present
from ..visibility import background_scenes, disabling_flag, enabled_objects


class Hidden(NamedTuple):
    evaluated: frozenset[int]  # hidden by their eye
    disabled: frozenset[int]  # Blender does not evaluate these.


def sort_hidden(uids: frozenset[int], depsgraph: Depsgraph) -> Hidden:
    """It leaves out what is not in the scene, such as a source that is only instanced."""
    scene, flag = present(depsgraph.scene), disabling_flag(depsgraph)
    enabled = uids & enabled_objects(scene, present(depsgraph.view_layer), flag)
    objects = (present(find_object(uid)) for uid in enabled)
    evaluated = frozenset(obj.session_uid for obj in objects if not getattr(obj, flag))
    scenes = [scene, *background_scenes(scene)] if uids - evaluated else []
    return Hidden(
        evaluated, (uids - evaluated) & {o.session_uid for s in scenes for o in s.objects}
    )


@contextmanager
def evaluated_apart(uids: frozenset[int], depsgraph: Depsgraph) -> Iterator[Depsgraph]:
    """A depsgraph of the same frame that has some objects, since nodes there depend on them."""
    if not is_main_thread():
        raise RuntimeError("include can name a disabled object only on Blender's main thread")
    group = bpy.data.node_groups.new("Scratch", "GeometryNodeTree")
    try:
        declare_sockets(present(group.interface), {})
        group.nodes.new("NodeGroupOutput")
        for uid in uids:
            node = present(group.nodes.new("GeometryNodeObjectInfo"))
            node.inputs["Object"].default_value = find_object(uid)  # type: ignore[attr-defined]
        with scratch_objects([bpy.data.meshes.new("Scratch")]) as (holder,):
            add_nodes_modifier(holder, group.name, group)
            scene, own = present(depsgraph.scene), holder.users_scene[0]
            own.frame_current, own.frame_subframe = scene.frame_current, scene.frame_subframe
            own.render.fps, own.render.fps_base = scene.render.fps, scene.render.fps_base
            with silenced("depsgraph_update_pre", "depsgraph_update_post"):  # One may be asking.
                own.view_layers[0].update()
            yield present(own.view_layers[0].depsgraph)
    finally:
        bpy.data.node_groups.remove(group)
