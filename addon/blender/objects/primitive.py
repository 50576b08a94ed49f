"""The scripting view of one primitive object."""

from typing import Any, Generic, Self, TypeVar, cast, overload

from bpy.types import NodesModifier, Object, bpy_struct

from ...kinds.table import kind_named, kind_of
from .. import compat
from ..baking.sync import set_parameters
from . import stored_format as stored
from .inputs import ModifierInputs
from .parameters import PARAMETERS, ParameterValue
from .validation import checked, require_object

Read = TypeVar("Read", bound=ParameterValue)


class _Input(Generic[Read]):
    """A parameter as an attribute of `Primitive`."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.__doc__ = name, PARAMETERS[name].description

    @overload
    def __get__(self, primitive: None, owner: type) -> Self: ...
    @overload
    def __get__(self, primitive: "Primitive", owner: type) -> Read: ...
    def __get__(self, primitive: "Primitive | None", owner: type) -> Self | Read:
        return self if primitive is None else cast(Read, primitive._read(self.name))

    def __set__(self, primitive: "Primitive", value: object) -> None:
        primitive.update(**{self.name: value})


class Primitive:
    """The parameters of an object made by `add_object` or the Add menu, in its own units.

    Given an evaluated object, it reads the animated and driven values.
    """

    __slots__ = ("object",)

    kind = _Input[str]()
    radius = _Input[float]()
    taper = _Input[bool]()
    radius_top = _Input[float]()
    length = _Input[float]()
    size = _Input[tuple[float, float, float]]()
    caps = _Input[bool]()
    segments = _Input[int]()
    render_segments = _Input[int]()

    def __init__(self, obj: Object) -> None:
        require_object(obj)
        self.object = obj
        _ = self.modifier  # Raises for what is not a primitive.

    def __repr__(self) -> str:
        return f"<Primitive {self.object.name!r}: {self.kind}>"

    @property
    def modifier(self) -> NodesModifier:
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

    def values(self) -> dict[str, ParameterValue]:
        """The parameters that this kind has."""
        kind = self.kind
        return {name: self._read(name) for name, item in PARAMETERS.items() if kind in item.kinds}

    def update(self, **values: object) -> None:
        """Sets several parameters. If one is bad, none changes."""
        stored_values = {self._known(name): checked(name, value) for name, value in values.items()}
        if "radius_top" in values and kind_named(values.get("kind", self.kind)).has_taper_switch:
            stored_values.setdefault("taper", True)
        set_parameters(self._inputs, stored_values)

    def data_path(self, name: str) -> str:
        """The path from the object to a parameter, for `driver_add` and F-curves."""
        return compat.input_path(*self._input(name))

    def keyframe_insert(self, name: str, **options: Any) -> bool:
        """Keys a parameter. The options, such as `frame`, are those of Blender's own method."""
        if name == "radius_top":
            # A top that follows the radius would ignore its keys, and this turns Taper on.
            self.radius_top = self.radius_top
        return bool(self.object.keyframe_insert(self.data_path(name), **options))

    def keyframe_delete(self, name: str, **options: Any) -> bool:
        return bool(self.object.keyframe_delete(self.data_path(name), **options))

    def layout_property(self, name: str) -> tuple[bpy_struct, str]:
        """The first two arguments of `UILayout.prop` for a parameter."""
        return compat.input_property(*self._input(name))

    def _read(self, name: str) -> ParameterValue:
        if name == "radius_top" and not self._has_own_top():
            return self.radius
        value = self._inputs.read(name)
        match PARAMETERS[name].socket:
            case "Menu":
                return kind_of(value).name
            case "Vector":
                return tuple(value)
            case "Bool":
                return bool(value)
        return cast(float, value)

    def _has_own_top(self) -> bool:
        kind = kind_named(self.kind)
        return kind.can_taper and (not kind.has_taper_switch or self.taper)

    @property
    def _inputs(self) -> ModifierInputs:
        return ModifierInputs(self.object, self.modifier)

    def _input(self, name: str) -> tuple[NodesModifier, str]:
        return self._inputs.socket(self._known(name))

    @staticmethod
    def _known(name: str) -> str:
        if name not in PARAMETERS:
            raise ValueError(f"name must be one of {', '.join(PARAMETERS)}, not {name!r}")
        return name
