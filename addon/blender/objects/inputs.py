"""Reads and writes the inputs of a primitive's modifier, and the shape that they specify."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bpy.types import AnimData, NlaStrip, NodesModifier, NodeTree, Object

from ...geometry.limits import MAX_MAGNITUDE
from ...kinds.kind import Kind
from ...kinds.table import DEFAULT_KIND, KIND_LABELS, kind_of
from .. import compat
from ..nodes.node_groups import input_of
from ..typed import present
from .parameters import INPUTS, MAX_SEGMENTS, MIN_SEGMENTS, PARAMETERS, ParameterValue
from .stored_format import OPEN_REFINEMENT


class ShapeSpec(NamedTuple):
    """All that decides a primitive's tessellation."""

    kind: Kind
    extent: tuple[float, ...]  # rounded to float32
    is_open: bool
    segments: int  # in a ring of the mesh, or zero if it is not round


class ModifierInputs:
    """By their names in `INPUTS`, as Blender stores them: a kind is its code."""

    __slots__ = ("modifier", "object")

    def __init__(self, obj: Object, modifier: NodesModifier) -> None:
        self.object, self.modifier = obj, modifier

    def socket(self, name: str) -> tuple[NodesModifier, str]:
        return input_of(self.modifier, INPUTS[name].label, self.object)

    def read(self, name: str) -> Any:
        return compat.get_input(*self.socket(name), KIND_LABELS if name == "kind" else ())

    def write(self, values: Mapping[str, ParameterValue]) -> None:
        for name, value in values.items():
            compat.set_input(*self.socket(name), value, KIND_LABELS if name == "kind" else ())

    def switch_group(self, group: NodeTree) -> None:
        """Inputs have the same identifiers in every format, and so keep their keys and drivers."""
        values = {name: self.read(name) for name in PARAMETERS}
        values["size"] = tuple(values["size"])
        self.modifier.node_group = group
        self.write(values)

    def spec(self) -> ShapeSpec | None:
        return spec_of(self.read)

    def is_animated(self) -> bool:
        """Whether keys or drivers decide the shape, or its Segments."""
        paths = animated_paths(self.object)
        if not any(path.startswith("modifiers") for path in paths):
            return False
        kind = kind_of(self.read("kind")).name
        names = [name for name, item in PARAMETERS.items() if kind in item.kinds]
        own = (compat.input_path(*self.socket(n)) for n in names if n != "render_segments")
        return not paths.isdisjoint(own)


def spec_of(read: Callable[[str], Any]) -> ShapeSpec | None:
    """As the node group reads its inputs. None if a size is negative or not finite."""
    kind, is_open, segments = kind_of(read("kind")), False, 0
    if kind.is_round:
        radius = read("radius")
        has_top = kind.can_taper and (not kind.has_taper_switch or read("taper"))
        length = read("length") if "length" in kind.parameters else 0.0
        extent = [radius, read("radius_top") if has_top else radius, length / 2]
        is_open = kind.can_open and not read("caps")
        segments = min(max(read("segments"), MIN_SEGMENTS), MAX_SEGMENTS)
    else:
        extent = [part / 2 for part in read("size")]
    if not all(0 <= part <= 2 * MAX_MAGNITUDE for part in extent):
        return None
    refinement = OPEN_REFINEMENT if is_open else 1
    return ShapeSpec(kind, tuple(array("f", extent)), is_open, segments * refinement)


DEFAULTS: dict[str, Any] = {name: item.default for name, item in PARAMETERS.items()}
DEFAULTS["kind"] = DEFAULT_KIND.code
DEFAULT_SPEC = present(spec_of(DEFAULTS.__getitem__))


def parameters_of(code: int, extent: Sequence[float], caps: bool) -> dict[str, ParameterValue]:
    """The inputs that a shape's kind has, from its row in a `Shapes`."""
    kind, (radius, radius_top, half_length) = kind_of(code), extent
    if not kind.is_bounded:
        half_length = half_length or 2 * radius
    values: dict[str, ParameterValue] = {
        "radius": radius,
        "taper": radius != radius_top,
        "radius_top": radius_top,
        "length": 2 * half_length,
        "size": (2 * radius, 2 * radius_top, 2 * half_length),
        "caps": bool(caps),
    }
    unused = "radius_top" if kind.has_taper_switch and not values["taper"] else ""
    return {"kind": kind.code} | {name: values[name] for name in kind.parameters if name != unused}


def inputs_for(spec: ShapeSpec) -> dict[str, ParameterValue]:
    """The inverse of `spec_of`."""
    values = parameters_of(spec.kind.code, spec.extent, not spec.is_open)
    if "length" in values:
        values["length"] = 2 * spec.extent[2]
    if spec.kind.is_round:
        values["segments"] = spec.segments // (OPEN_REFINEMENT if spec.is_open else 1)
    return values


def animated_paths(obj: Object) -> set[str]:
    """The data paths of an object that have keys or drivers."""
    animation = obj.animation_data
    if animation is None:
        return set()
    curves = list(animation.drivers)
    users: list[AnimData | NlaStrip] = [animation]
    users += (strip for track in animation.nla_tracks for strip in track.strips)
    for user in users:
        for layer in user.action.layers if user.action and user.action_slot else ():
            bags = (strip.channelbag(user.action_slot) for strip in layer.strips)  # type: ignore[attr-defined]
            curves += (curve for bag in bags if bag for curve in bag.fcurves)
    return {curve.data_path for curve in curves}
