"""Reads the shapes of a USD file as nodes."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from ...geometry.arguments import require_within_limit
from ...geometry.shapes import ColoredShapes
from ..flattening import elements_of, flattened, shape_count
from ..scene_graph import (
    IDENTITY,
    WHITE,
    Z_TO_Y,
    Color,
    Node,
    PrototypeGraph,
    change_space,
    without_empty_branches,
)
from ..time_samples import TimeSamples
from . import attributes, schema
from .files import failing_as, open_stage
from .reading_instancers import MAX_INSTANCED_SHAPES, read_instances

# A set cannot be keyed, so an animated point instancer becomes objects, up to this many.
MAX_KEYED_INSTANCES = 1_000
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


class StageContents(NamedTuple):
    nodes: list[Node]
    notes: list[str]


class Inherited(NamedTuple):
    """What a prim hands down to its children."""

    node: Node | None = None
    color: TimeSamples[Color] | None = None
    visible: TimeSamples[bool] | None = None


class PrimError(ValueError):
    """One that already names its prim."""


def read(path: Path, unit_meters: float, frames_per_second: float, frame: float) -> StageContents:
    """Nodes with Z up, in units of `unit_meters`. What cannot be animated is read at `frame`."""
    with failing_as(f"Cannot read {path.name!r}"):
        stage = open_stage(path)
        meters, up_axis = UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)
        if not 0 < meters < np.inf:
            raise ValueError(f"metersPerUnit must be greater than zero, not {meters!r}")
        if up_axis not in ("Y", "Z"):
            raise ValueError(f"upAxis must be Y or Z, not {up_axis!r}")
        reader = StageReader(attributes.TimeMapping(stage, frames_per_second), frame)
        reader.notes += (" ".join(str(error).split()) for error in stage.GetCompositionErrors())
        nodes = reader.nodes_below(stage.GetPseudoRoot())
    if reader.skipped:
        listed = ", ".join(f"{count:,} {name}" for name, count in reader.skipped.items())
        reader.notes.append(f"Left out {listed}, which Blender's own USD import reads")
    if not nodes:
        nothing = f"{path.name!r} has no capsule, cylinder, cone, cube or sphere"
        raise ValueError(". ".join([nothing, *reader.notes]))
    require_within_limit(shape_count(nodes), MAX_INSTANCED_SHAPES, "shapes")
    change_space(nodes, Z_TO_Y.T if up_axis == "Y" else IDENTITY, meters / unit_meters)
    return StageContents(nodes, reader.notes)


class StageReader:
    def __init__(self, timing: attributes.TimeMapping, frame: float) -> None:
        self.timing, self.frame = timing, frame
        self.notes: list[str] = []
        self.skipped: Counter[str] = Counter()
        self._prototypes: dict[Sdf.Path, PrototypeGraph] = {}
        self._open_instancers: set[Sdf.Path] = set()

    def nodes_below(self, root: Usd.Prim) -> list[Node]:
        nodes: list[Node] = []
        for child in root.GetChildren():
            self._walk(child, Usd.PrimDefaultPredicate, nodes)
        return without_empty_branches(nodes)

    def _walk(self, top: Usd.Prim, predicate: Usd._PrimFlagsPredicate, nodes: list[Node]) -> None:
        """Adds the nodes of a prim and of all below it."""
        above = [Inherited()]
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

    def _add(self, prim: Usd.Prim, above: Inherited, nodes: list[Node]) -> Inherited:
        parent, color, visible = above
        xformable = UsdGeom.Xformable(prim)
        xform_ops = xformable.GetOrderedXformOps() if xformable else []
        shape_op = xform_ops[-1] if xform_ops else None
        shape_op = shape_op if shape_op and shape_op.GetOpName() == schema.SHAPE_OP else None
        authored = set(prim.GetAuthoredPropertyNames())  # Asking for each would take longer.
        if not authored.isdisjoint(attributes.COLOR_ATTRIBUTES):
            color = attributes.read_color(prim, color, self.timing)
        if "visibility" in authored:
            visible = attributes.read_visibility(prim, visible, self.timing)
        shape = attributes.read_shape(prim, shape_op, self.timing)
        if shape_op and (shape or np.array_equal(shape_op.Get(), IDENTITY)):
            xform_ops.pop()

        if shape_op and not xform_ops and parent and parent.is_empty:
            node = parent  # The prim is what its parent holds.
        elif not (xform_ops or parent) and any(map(prim.GetCustomDataByKey, GENERATED)):
            return Inherited(None, color, visible)
        else:
            is_reset = bool(xformable) and xformable.GetResetXformStack()
            matrix = attributes.read_matrix(xform_ops, prim, self.timing)
            node = Node(_name(prim, authored), None if is_reset else parent, matrix)
            nodes.append(node)
        node.color, node.visible, node.shape = color, visible, shape
        if prim.IsInstance() and not shape:
            node.prototype = self._prototype_of(prim)
        elif prim.GetTypeName() == "PointInstancer":
            nodes += self._fill_from_instancer(node, prim)
        elif not shape and prim.IsA(UsdGeom.Gprim):
            self.skipped[prim.GetTypeName()] += 1
        return Inherited(node, color, visible)

    def _prototype_of(self, instance: Usd.Prim) -> PrototypeGraph | None:
        prototype = instance.GetPrototype()
        path = prototype.GetPath()
        if path not in self._prototypes:
            name = instance.GetPrimStack()[-1].name
            self._prototypes[path] = PrototypeGraph(name, self.nodes_below(prototype))
        return self._prototypes[path] if self._prototypes[path].nodes else None

    def _fill_from_instancer(self, node: Node, prim: Usd.Prim) -> list[Node]:
        """Gives the node a point set, or else returns a child for each instance."""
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
        require_within_limit(shape_count(members), MAX_INSTANCED_SHAPES, "shapes")

        def instances_at(time: attributes.TimeCode) -> ColoredShapes:
            frame = self.timing.frame_of(time, self.frame)
            parts, roots = flattened(members, frame, node.color.first if node.color else WHITE)
            owners = np.array([numbers[root] for root in roots], int)
            return read_instances(instancer, time, parts, owners, len(targets))

        times = attributes.sample_times([prim.GetAttribute(name) for name in INSTANCE_ARRAYS])
        moving = [samples for item in members for samples in (item.matrix, item.shape) if samples]
        frames = {frame for samples in moving if samples.varies for frame in samples.times}
        times = sorted({*times, *(frame * self.timing.codes_per_frame for frame in frames)})
        now = instances_at(self.frame * self.timing.codes_per_frame)
        if len(times) > 1:
            counts = (len(instancer.GetProtoIndicesAttr().Get(time) or ()) for time in times)
            if max(len(now.shapes), *counts) <= MAX_KEYED_INSTANCES:
                return elements_of(node, self.timing.samples(times, instances_at))
            self.notes.append(f"{node.name!r} is a set, so it keeps only frame {self.frame:g}")
        node.point_set = TimeSamples(now) if len(now.shapes) else None
        return []


def _name(prim: Usd.Prim, authored: set[str]) -> str:
    name = schema.OBJECT_NAME in authored and prim.GetAttribute(schema.OBJECT_NAME).Get()
    name = name or prim.GetMetadata("displayName")
    return name if name and isinstance(name, str) else str(prim.GetName())
