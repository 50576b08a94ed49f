"""Turns the instances that Blender's own exporter wrote for sets into shapes."""

from typing import Any

from pxr import Sdf, Usd

from ...core.arguments import require_within_limit
from ..tracks import Track
from ..tree import IDENTITY, Crowd, Node
from . import schema
from .instancers import MOST_PRIMS
from .replacing import world_of
from .values import EARLIEST, sample_times
from .writing import Writer, expanded


def replace_sets(stage: Any, sets: dict[str, Crowd | None], colliders: bool) -> list[str]:
    """`sets` are by name, with None for one that cannot be. Returns lines for what stays meshes."""
    layer, writer, found = stage.GetRootLayer(), Writer(colliders), []
    if not any(map(_name, stage.Traverse()) if sets else ()):
        return [f"{name!r} left as meshes: Blender Names is off" for name in sets]
    notes = {}
    for prim in stage.Traverse():
        if (name := _name(prim)) not in sets or _name(prim.GetParent()) == name:
            continue
        # Its own points, and its instances. Any other child is an object.
        own = [child for child in prim.GetChildren() if _name(child) in (None, name)]
        if sets[name] is None or len(own) < 2 or prim.GetTypeName() != "Xform":
            notes[name] = "it is instanced, or shows other geometry too"
        elif any(map(_is_animated, own)):
            notes[name] = "its elements are animated"
        else:
            found.append((prim.GetPath(), [child.GetName() for child in own], name, world_of(prim)))
    with Sdf.ChangeBlock():
        for path, own, name, world in found:
            spec, crowd = layer.GetPrimAtPath(path), sets[name]
            assert crowd
            nodes = [Node(f"{name} Elements", None, Track(IDENTITY), crowd=Track(crowd))]
            if colliders:
                require_within_limit(len(crowd.shapes), MOST_PRIMS, "colliders")
                nodes = expanded(nodes)
            for child in own:
                del spec.nameChildren[child]
            writer.add_nodes(spec, nodes, world)
    return [*writer.notes, *(f"{name!r} left as meshes: {why}" for name, why in notes.items())]


def _name(prim: Any) -> Any:
    return prim.GetAttribute(schema.OBJECT_NAME).Get()


def _is_animated(top: Any) -> bool:
    attributes = (item for prim in Usd.PrimRange(top) for item in prim.GetAuthoredAttributes())
    return any(
        item.Get(time) != item.Get(EARLIEST) for item in attributes for time in sample_times([item])
    )
