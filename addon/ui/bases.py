"""Blender's registrable classes, in a form that mypy can check.

A property is declared as `radius: Annotated[float, FloatProperty(...)]`. mypy reads the type, and
Blender is given the definition. Those that come from a table go in a `PROPERTIES` dictionary.

The stubs pass every callback an optional context, which an override may not narrow. So for mypy
the bases have only the members that subclasses use. At run time they are Blender's own.
"""

import inspect
from typing import TYPE_CHECKING, Literal

import bpy

Outcome = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]


class AnnotatedProperties:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__annotations__ = vars(cls).get("PROPERTIES", {}) | {
            name: hint.__metadata__[0]
            for name, hint in inspect.get_annotations(cls).items()
            if hasattr(hint, "__metadata__")
        }


class PropertyGroup(AnnotatedProperties, bpy.types.PropertyGroup):
    pass


if TYPE_CHECKING:

    class Panel(bpy.types.bpy_struct):
        layout: bpy.types.UILayout

    class Menu(bpy.types.bpy_struct):
        layout: bpy.types.UILayout

    class GizmoGroup(bpy.types.bpy_struct):
        gizmos: bpy.types.Gizmos

    class _Operator(bpy.types.bpy_struct):
        layout: bpy.types.UILayout
        properties: bpy.types.OperatorProperties

        def report(self, type: set[Literal["INFO", "WARNING", "ERROR"]], message: str) -> None: ...

        @classmethod
        def poll_message_set(cls, message: str) -> None: ...

else:
    Panel, Menu, GizmoGroup = bpy.types.Panel, bpy.types.Menu, bpy.types.GizmoGroup
    _Operator = bpy.types.Operator


class Operator(AnnotatedProperties, _Operator):
    @property
    def as_bpy(self) -> bpy.types.Operator:
        """Itself, with the type that Blender's functions ask for."""
        return self  # type: ignore[return-value]
