"""Turns the instances that Blender's own exporter wrote for sets into shapes."""

from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from ...core.arguments import require_within_limit
from ..tracks import Track
from ..tree import IDENTITY, Crowd, Node
from . import schema
from .replacing import world_of
from .values import EARLIEST, sample_times
from .writing import Writer, expanded
from .writing_instancers import MOST_PRIMS

# Blender divides each instance's world matrix by the set's, which leaves this much if that moves.
STILL = 1e-4


def replace_sets(stage: Any, sets: dict[str, Crowd | None], colliders: bool) -> list[str]:
    """`sets` are by name, with None for one that cannot be. Returns lines for what stays meshes."""
    layer, writer, found = stage.GetRootLayer(), Writer(colliders), []
    if not sets:
        return []
    # With Instancing on, Blender 5 drops an object whose nodes instance bare geometry.
    notes = dict.fromkeys(
        sets, "was not found in the file. A set needs Blender Names on and Instancing off"
    )
    for prim in stage.Traverse():
        if (name := _name(prim)) not in sets or _name(prim.GetParent()) == name:
            continue
        notes.pop(name, None)
        # Its own points, and its instances. Any other child is an object.
        own = [child for child in prim.GetChildren() if _name(child) in (None, name)]
        if sets[name] is None or len(own) < 2 or prim.GetTypeName() != "Xform":
            notes[name] = "left as meshes: it is instanced, or shows other geometry too"
        elif any(map(_is_animated, own)):
            notes[name] = "left as meshes: its elements are animated"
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
    return [*writer.notes, *(f"{name!r} {note}" for name, note in notes.items())]


def _name(prim: Any) -> Any:
    return prim.GetAttribute(schema.OBJECT_NAME).Get()


def _is_animated(top: Any) -> bool:
    for prim in Usd.PrimRange(top):
        xformable = UsdGeom.Xformable(prim)
        for time in xformable.GetTimeSamples() if xformable else ():
            first, later = (np.array(xformable.GetLocalTransformation(t)) for t in (EARLIEST, time))
            if np.abs(later - first).max() > STILL * max(np.abs(first).max(), 1):
                return True
        for item in prim.GetAuthoredAttributes():
            times = () if item.GetNamespace() == "xformOp" else sample_times([item])
            if any(item.Get(time) != item.Get(EARLIEST) for time in times):
                return True
    return False
