"""The scripting view of one primitive object."""

from typing import Any

from ...kinds.table import KIND_LABELS, KIND_NAMES
from .. import compat
from . import stored_format as stored
from .parameters import PARAMETERS
from .validation import checked


class _Input:
    """A parameter as an attribute of `Primitive`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, PARAMETERS[name].description

    def __get__(self, primitive: "Primitive | None", owner: type) -> Any:
        return self if primitive is None else primitive._read(self.name)

    def __set__(self, primitive: "Primitive", value: Any) -> None:
        primitive.update(**{self.name: value})


class Primitive:
    """The parameters of an object made by `add_object` or the Add menu, in its own units.

    Given an evaluated object, it reads the animated and driven values.
    """

    __slots__ = ("object",)

    kind = _Input()
    radius = _Input()
    taper = _Input()
    radius_top = _Input()
    length = _Input()
    size = _Input()
    caps = _Input()
    segments = _Input()
    render_segments = _Input()

    def __init__(self, obj: Any) -> None:
        if not hasattr(obj, "modifiers"):
            raise ValueError(f"obj must be a Blender object, not {type(obj).__name__}")
        self.object = obj
        _ = self.modifier  # Raises for what is not a primitive.

    def __repr__(self) -> str:
        return f"<Primitive {self.object.name!r}: {self.kind}>"

    @property
    def modifier(self) -> Any:
        modifier = stored.our_modifier(self.object)
        if modifier is None:
            raise ValueError(f"obj must be an analytic primitive, but {self.object.name!r} is not")
        version = stored.group_format(modifier.node_group)
        if version > stored.FORMAT_VERSION:
            raise ValueError(
                f"{self.object.name!r} was saved by a newer Analytic Primitives (format {version})."
                " Update the add-on to edit it"
            )
        return modifier

    def values(self) -> dict[str, Any]:
        """The parameters that this kind has."""
        kind = self.kind
        return {name: self._read(name) for name, item in PARAMETERS.items() if kind in item.kinds}

    def update(self, **values: Any) -> None:
        """Sets several parameters. If one is bad, none changes."""
        stored_values = {self._known(name): checked(name, value) for name, value in values.items()}
        if "radius_top" in values and values.get("kind", self.kind) == "CAPSULE":
            stored_values.setdefault("taper", True)
        for name, value in stored_values.items():
            compat.set_input(*self._input(name), value, self._menu(name))

    def data_path(self, name: str) -> str:
        """The path from the object to a parameter, for `driver_add` and F-curves."""
        return compat.input_path(*self._input(name))

    def keyframe_insert(self, name: str, **options: Any) -> bool:
        """Keys a parameter. The options, such as `frame`, are those of Blender's own method."""
        if name == "radius_top":
            self.radius_top = (
                self.radius_top
            )  # A top that follows the radius would ignore its keys.
        return bool(self.object.keyframe_insert(self.data_path(name), **options))

    def keyframe_delete(self, name: str, **options: Any) -> bool:
        return bool(self.object.keyframe_delete(self.data_path(name), **options))

    def layout_property(self, name: str) -> tuple[Any, str]:
        """The first two arguments of `UILayout.prop` for a parameter."""
        return compat.input_property(*self._input(name))

    def identifiers(self) -> dict[str, str]:
        """The identifier of each parameter's input, which all users of the node group share."""
        return {name: self._input(name)[1] for name in PARAMETERS}

    def _read(self, name: str) -> Any:
        if name == "radius_top" and not (
            self.kind == "CONE" or (self.kind == "CAPSULE" and self.taper)
        ):
            return self.radius
        value = compat.get_input(*self._input(name), self._menu(name))
        match PARAMETERS[name].socket:
            case "Menu":
                return KIND_NAMES[value]
            case "Vector":
                return tuple(value)
            case "Bool":
                return bool(value)
        return value

    def _input(self, name: str) -> tuple[Any, str]:
        modifier, label = self.modifier, PARAMETERS[self._known(name)].label
        socket = modifier.node_group.interface.items_tree.get(label)
        if socket is None:
            raise ValueError(f"the node group of {self.object.name!r} has lost its {label} input")
        return modifier, socket.identifier

    @staticmethod
    def _known(name: str) -> str:
        if name not in PARAMETERS:
            raise ValueError(f"name must be one of {', '.join(PARAMETERS)}, not {name!r}")
        return name

    @staticmethod
    def _menu(name: str) -> tuple[str, ...]:
        return KIND_LABELS if name == "kind" else ()


def animated_paths(obj: Any) -> set[str]:
    """The data paths of an object that have keys or drivers."""
    animation = obj.animation_data
    if animation is None:
        return set()
    curves = list(animation.drivers)
    for user in (animation, *(strip for track in animation.nla_tracks for strip in track.strips)):
        for layer in user.action.layers if user.action and user.action_slot else ():
            bags = (strip.channelbag(user.action_slot) for strip in layer.strips)
            curves += (curve for bag in bags if bag for curve in bag.fcurves)
    return {curve.data_path for curve in curves}
