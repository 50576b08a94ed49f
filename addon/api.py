"""The public names. Loading them on first use keeps Blender optional and enabling quick."""

from functools import cache
from importlib import import_module
from typing import Any

NAMES_BY_MODULE = {
    "core.constructors": "box capsule cone cone_from_apex cylinder infinite_cylinder sphere",
    "core.fitting": "fit",
    "core.hits": "Hit Hits",
    "core.shapes": "Shapes concatenate",
    "world": "World",
    "drawing.image": "draw_image",
    "scene.cameras": "camera_rays",
    "scene.gltf": "glTF2ExportUserExtension glTF2ImportUserExtension",
    "scene.objects": "add_object",
    "scene.picking": "pick",
    "scene.primitive": "Primitive",
    "scene.queries": "ray_cast",
    "scene.sets.groups": "node_group",
    "scene.sets.primitive_set": "PrimitiveSet add_set",
}
MODULE_OF = {name: module for module, names in NAMES_BY_MODULE.items() for name in names.split()}


@cache
def public_name(name: str) -> Any:
    if name not in MODULE_OF:
        raise AttributeError(f"module 'analytic_primitives' has no attribute {name!r}")
    return getattr(import_module(f".{MODULE_OF[name]}", __package__), name)


def public_names() -> list[str]:
    return [*MODULE_OF, "register", "unregister"]


def register() -> None:
    """Turns the add-on on. Blender calls this for the extension; a script, for the bpy module."""
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
