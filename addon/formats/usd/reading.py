"""Reads the shapes of a USD file as nodes."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pxr import Usd, UsdGeom

from ...geometry.arguments import require_within_limit
from ...geometry.shapes import ColoredShapes
from ..animation import Track
from ..flattening import elements_of, flattened, shape_count
from ..scene_graph import (
    IDENTITY,
    WHITE,
    Z_TO_Y,
    Color,
    Group,
    Node,
    change_space,
    without_bare_branches,
)
from . import schema, values
from .files import failing_as, open_stage
from .reading_instancers import MOST_SHAPES, read_crowd

# A set cannot be keyed, so an animated point instancer becomes objects, up to this many.
MOST_KEYED_INSTANCES = 1_000
# These mark a root that was no object. Given Blender's own, its importer would ignore the units.
GENERATED = ("analytic:generated", "Blender:generated")
INSTANCE_ARRAYS = [
    "protoIndices",
    "positions",
    "orientations",
    "orientationsf",
    "scales",
    "invisibleIds",
]


class Contents(NamedTuple):
    nodes: list[Node]
    notes: list[str]


class Above(NamedTuple):
    """What a prim hands down to its children."""

    node: Node | None = None
    color: Track[Color] | None = None
    shown: Track[bool] | None = None


class PrimError(ValueError):
    """One that already names its prim."""


def read(path: Path, unit_meters: float, frames_per_second: float, frame: float) -> Contents:
    """Nodes with Z up, in units of `unit_meters`. What cannot be animated is read at `frame`."""
    with failing_as(f"Cannot read {path.name!r}"):
        stage = open_stage(path)
        meters, up_axis = UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)
        if not 0 < meters < np.inf:
            raise ValueError(f"metersPerUnit must be greater than zero, not {meters!r}")
        if up_axis not in ("Y", "Z"):
            raise ValueError(f"upAxis must be Y or Z, not {up_axis!r}")
        reader = Reader(values.Clock(stage, frames_per_second), frame)
        reader.notes += (" ".join(str(error).split()) for error in stage.GetCompositionErrors())
        nodes = reader.nodes_below(stage.GetPseudoRoot())
    if reader.skipped:
        listed = ", ".join(f"{count:,} {name}" for name, count in reader.skipped.items())
        reader.notes.append(f"Left out {listed}, which Blender's own USD import reads")
    if not nodes:
        nothing = f"{path.name!r} has no capsule, cylinder, cone, cube or sphere"
        raise ValueError(". ".join([nothing, *reader.notes]))
    require_within_limit(shape_count(nodes), MOST_SHAPES, "shapes")
    change_space(nodes, Z_TO_Y.T if up_axis == "Y" else IDENTITY, meters / unit_meters)
    return Contents(nodes, reader.notes)


class Reader:
    def __init__(self, clock: values.Clock, frame: float) -> None:
        self.clock, self.frame = clock, frame
        self.notes: list[str] = []
        self.skipped: Counter[str] = Counter()
        self._groups: dict[Any, Group] = {}
        self._open_instancers: set[Any] = set()

    def nodes_below(self, root: Any) -> list[Node]:
        nodes: list[Node] = []
        for child in root.GetChildren():
            self._walk(child, Usd.PrimDefaultPredicate, nodes)
        return without_bare_branches(nodes)

    def _walk(self, top: Any, predicate: Any, nodes: list[Node]) -> None:
        """Adds the nodes of a prim and of all below it."""
        above = [Above()]
        prims = iter(Usd.PrimRange.PreAndPostVisit(top, predicate))
        for prim in prims:
            if prims.IsPostVisit():
                above.pop()
                continue
            try:
                above.append(self._add(prim, above[-1], nodes))
            except PrimError:
                raise
            except ValueError as error:
                raise PrimError(f"{prim.GetPath()}: {error}") from None
            if prim.GetTypeName() == "PointInstancer":
                prims.PruneChildren()

    def _add(self, prim: Any, above: Above, nodes: list[Node]) -> Above:
        parent, color, shown = above
        xformable = UsdGeom.Xformable(prim)
        operations = xformable.GetOrderedXformOps() if xformable else []
        placing = operations[-1] if operations else None
        placing = placing if placing and placing.GetOpName() == schema.SHAPE_OP else None
        authored = set(prim.GetAuthoredPropertyNames())  # Asking for each would take longer.
        if not authored.isdisjoint(values.COLOR_ATTRIBUTES):
            color = values.read_color(prim, color, self.clock)
        if "visibility" in authored:
            shown = values.read_shown(prim, shown, self.clock)
        shape = values.read_shape(prim, placing, self.clock)
        if placing and (shape or np.array_equal(placing.Get(), IDENTITY)):
            operations.pop()

        if placing and not operations and parent and parent.is_empty:
            node = parent  # The prim is what its parent holds.
        elif not (operations or parent) and any(map(prim.GetCustomDataByKey, GENERATED)):
            return Above(None, color, shown)
        else:
            is_reset = bool(xformable) and xformable.GetResetXformStack()
            matrix = values.read_matrix(operations, prim, self.clock)
            node = Node(_name(prim, authored), None if is_reset else parent, matrix)
            nodes.append(node)
        node.color, node.shown, node.shape = color, shown, shape
        if prim.IsInstance() and not shape:
            node.group = self._group(prim)
        elif prim.GetTypeName() == "PointInstancer":
            nodes += self._fill_from_instancer(node, prim)
        elif not shape and prim.IsA(UsdGeom.Gprim):
            self.skipped[prim.GetTypeName()] += 1
        return Above(node, color, shown)

    def _group(self, instance: Any) -> Group | None:
        prototype = instance.GetPrototype()
        path = prototype.GetPath()
        if path not in self._groups:
            name = instance.GetPrimStack()[-1].name
            self._groups[path] = Group(name, self.nodes_below(prototype))
        return self._groups[path] if self._groups[path].nodes else None

    def _fill_from_instancer(self, node: Node, prim: Any) -> list[Node]:
        """Gives the node a crowd, or else returns a child for each instance."""
        instancer, path = UsdGeom.PointInstancer(prim), prim.GetPath()
        if path in self._open_instancers:
            raise ValueError("it is among its own prototypes")
        self._open_instancers.add(path)
        members: list[Node] = []
        numbers = {}
        targets = instancer.GetPrototypesRel().GetTargets()
        for number, target in enumerate(targets):
            if not (prototype := prim.GetStage().GetPrimAtPath(target)):
                raise ValueError(f"its prototype {target} does not exist")
            start = len(members)
            # Prototypes are often kept under an `over`, so that nothing else draws them.
            self._walk(prototype, Usd.PrimIsActive & Usd.PrimIsLoaded, members)
            numbers.update(dict.fromkeys(members[start:], number))
        self._open_instancers.remove(path)
        require_within_limit(shape_count(members), MOST_SHAPES, "shapes")

        def crowd_at(time: Any) -> ColoredShapes:
            frame = self.frame if time is values.EARLIEST else time / self.clock.codes_per_frame
            parts, roots = flattened(members, frame, node.color.first if node.color else WHITE)
            owners = np.array([numbers[root] for root in roots], int)
            return read_crowd(instancer, time, parts, owners, len(targets))

        times = values.sample_times([prim.GetAttribute(name) for name in INSTANCE_ARRAYS])
        moving = [track for item in members for track in (item.matrix, item.shape) if track]
        frames = {frame for track in moving if track.varies for frame in track.times}
        times = sorted({*times, *(frame * self.clock.codes_per_frame for frame in frames)})
        now = crowd_at(self.frame * self.clock.codes_per_frame)
        if len(times) > 1:
            counts = (len(instancer.GetProtoIndicesAttr().Get(time) or ()) for time in times)
            if max(len(now.shapes), *counts) <= MOST_KEYED_INSTANCES:
                return elements_of(node, self.clock.track(times, crowd_at))
            self.notes.append(f"{node.name!r} is a set, so it keeps only frame {self.frame:g}")
        node.crowd = Track(now) if len(now.shapes) else None
        return []


def _name(prim: Any, authored: set[str]) -> str:
    name = schema.OBJECT_NAME in authored and prim.GetAttribute(schema.OBJECT_NAME).Get()
    name = name or prim.GetMetadata("displayName")
    return name if name and isinstance(name, str) else prim.GetName()
