"""Gives sets their shapes in a stage of Blender's own exporter, which writes them as meshes."""

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from ...geometry.arguments import require_within_limit
from ...geometry.shapes import ColoredShapes
from ..scene_graph import IDENTITY, Node
from ..time_samples import TimeSamples
from . import schema
from .attributes import EARLIEST, sample_times
from .replacing import world_matrix_of
from .writing import LayerWriter, expanded
from .writing_instancers import MAX_PRIMS

# Blender divides each instance's world matrix by the set's, which leaves this much if that moves.
MOTION_TOLERANCE = 1e-4


def replace_sets(stage: Usd.Stage, sets: dict[str, ColoredShapes], colliders: bool) -> list[str]:
    """`sets` are by name. Returns a line for each that does not leave whole."""
    places: dict[tuple[str, Sdf.Path], list[Usd.Prim]] = {}
    for prim in stage.Traverse() if sets else ():
        if (name := _name(prim)) and name in sets and _name(prim.GetParent()) != name:
            places.setdefault((name, prim.GetPath().GetParentPath()), []).append(prim)
    # With Instancing on, Blender 5 drops an object whose nodes instance bare geometry.
    notes = [
        f"{name!r} was not found in the file. A set needs Blender Names on and Instancing off"
        for name in sorted(sets.keys() - {name for name, _ in places})
    ]
    found = []
    for (name, _), (prim, *others) in places.items():
        # An instance of a large set is written beside its parts, and cannot be told from them.
        if others or prim.GetTypeName() != "Xform":
            notes.append(
                f"{name!r} does not leave as shapes where it is instanced, or merged with its Xform"
            )
            continue
        parts = [child for child in prim.GetChildren() if _is_part(child, name)]
        if any(map(_is_animated, parts)):
            notes.append(f"{name!r} keeps one frame of its elements")
        found.append(
            (prim.GetPath(), [part.GetName() for part in parts], name, world_matrix_of(prim))
        )
    layer, writer = stage.GetRootLayer(), LayerWriter(colliders)
    with Sdf.ChangeBlock():
        for path, part_names, name, world in found:
            elements = TimeSamples(sets[name])
            nodes = [Node(f"{name} Elements", None, TimeSamples(IDENTITY), point_set=elements)]
            if colliders:
                require_within_limit(len(sets[name].shapes), MAX_PRIMS, "colliders")
                nodes = expanded(nodes)
            spec = layer.GetPrimAtPath(path)
            for part_name in part_names:
                del spec.nameChildren[part_name]
            writer.add_nodes(spec, nodes, world)
    return list(dict.fromkeys([*writer.notes, *notes]))


def _is_part(child: Usd.Prim, name: str) -> bool:
    """Whether a child of a set's prim is one of its instances, or its own mesh."""
    return _name(child) == name if _name(child) else bool(child.GetTypeName() == "Mesh")


def _name(prim: Usd.Prim) -> str | None:
    name: str | None = prim.GetAttribute(schema.OBJECT_NAME).Get()
    return name


def _is_animated(top: Usd.Prim) -> bool:
    for prim in Usd.PrimRange(top):
        xformable = UsdGeom.Xformable(prim)
        for time in xformable.GetTimeSamples() if xformable else ():
            first, later = (np.array(xformable.GetLocalTransformation(t)) for t in (EARLIEST, time))
            if np.abs(later - first).max() > MOTION_TOLERANCE * max(np.abs(first).max(), 1):
                return True
        for item in prim.GetAuthoredAttributes():
            times = () if item.GetNamespace() == "xformOp" else sample_times([item])
            if any(item.Get(time) != item.Get(EARLIEST) for time in times):
                return True
    return False
