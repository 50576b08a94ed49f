"""Everything that differs between the supported versions of Blender."""

import atexit
import sys
from functools import cache
from importlib.util import find_spec
from typing import Any

import bpy
from bpy.types import Node, NodesModifier, bpy_struct

from .typed import present

# From 5.2 a modifier's inputs are RNA properties. Before, they are custom properties.
HAS_TYPED_INPUTS = bpy.app.version >= (5, 2, 0)
# From 5.0 Cycles traces a poly curve as the hull of a ball at each point. Before, it is a ribbon.
HAS_ROUND_CURVES = bpy.app.version >= (5, 0, 0)


def _keep_own_modules() -> None:
    """Before 5.0 the `bpy` module hangs on exit if globals that outlive their module name it.

    Ours can, since `typing` caches our classes. Python clears the globals of each module that is
    still alive at the end, so each of ours keeps itself alive.
    """
    for name, module in list(sys.modules.items()):
        if name.startswith(__name__.removesuffix("blender.compat")):
            vars(module)["_own_module"] = module


if bpy.app.module and bpy.app.version < (5, 0, 0):
    atexit.register(_keep_own_modules)


def input_property(modifier: NodesModifier, identifier: str) -> tuple[bpy_struct, str]:
    """The owner and the property name of a Geometry Nodes input, for layouts and keyframes."""
    if HAS_TYPED_INPUTS:
        return getattr(modifier.properties.inputs, identifier), "value"  # type: ignore[union-attr]
    return modifier, f'["{identifier}"]'


def get_input(modifier: NodesModifier, identifier: str, menu: tuple[str, ...] = ()) -> Any:
    """An input's value. With the names of a `menu`, the index of the chosen one."""
    if not HAS_TYPED_INPUTS:
        return modifier[identifier]
    value = getattr(*input_property(modifier, identifier))
    return menu.index(value) if menu else value


def set_input(
    modifier: NodesModifier, identifier: str, value: Any, menu: tuple[str, ...] = ()
) -> None:
    if HAS_TYPED_INPUTS:
        setattr(*input_property(modifier, identifier), menu[value] if menu else value)
    elif isinstance(value, tuple):
        modifier[identifier][:] = value  # Assigning anew would drop the unit and the limits.
    else:
        modifier[identifier] = value
    present(modifier.id_data).update_tag()


def set_input_quietly(modifier: NodesModifier, identifier: str, value: object) -> None:
    """Tags no update, so only a depsgraph that is built later sees it. Not for menus."""
    if HAS_TYPED_INPUTS:
        modifier.properties.inputs[identifier]["value"] = value  # type: ignore[union-attr]
    else:
        modifier[identifier] = value


def input_path(modifier: NodesModifier, identifier: str) -> str:
    """The data path from the object to an input, as F-curves and drivers name it."""
    tail = f".properties.inputs.{identifier}.value" if HAS_TYPED_INPUTS else f'["{identifier}"]'
    return f'modifiers["{bpy.utils.escape_identifier(modifier.name)}"]{tail}'


def match_wildcards(node: Node) -> None:
    """Makes a Remove Named Attribute node take a `*` in its name."""
    if bpy.app.version >= (5, 0, 0):
        node.inputs["Pattern Mode"].default_value = "Wildcard"  # type: ignore[attr-defined]
    else:
        node.pattern_mode = "WILDCARD"  # type: ignore[attr-defined]


def expose_usd() -> None:
    """Makes `pxr` importable, which it is not in the bpy module at first."""
    bpy.utils.expose_bundled_modules()
    if find_spec("pxr") is None:
        raise ValueError("This Blender was built without USD. The builds from blender.org have it")


@cache
def start_gpu() -> None:
    """Gives a Blender with no window a GPU context."""
    import gpu

    if hasattr(gpu, "init"):
        gpu.init()
        return
    # Before 5.2 only a render makes one.
    scene = bpy.data.scenes.new("GPU Context")
    lens = bpy.data.cameras.new(scene.name)
    camera = bpy.data.objects.new(scene.name, lens)
    scene.camera = camera
    scene.render.engine = "BLENDER_WORKBENCH"  # type: ignore[assignment]
    scene.render.resolution_x = scene.render.resolution_y = 8
    try:
        bpy.ops.render.render(scene=scene.name)
    finally:
        bpy.data.batch_remove([scene, camera, lens])
