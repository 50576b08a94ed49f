"""The public names. Loading them on first use keeps Blender optional and enabling quick."""

from functools import cache
from importlib import import_module

NAMES_BY_MODULE = {
    "geometry.constructors": "box capsule cone cone_from_apex cylinder infinite_cylinder sphere",
    "geometry.fitting": "fit",
    "queries.results": "Hit Hits",
    "geometry.shapes": "Shapes concatenate",
    "world": "World",
    "drawing.image": "draw_image",
    "blender.queries.cameras": "camera_rays",
    "blender.exchange.gltf_hooks": "glTF2ExportUserExtension glTF2ImportUserExtension",
    "blender.objects.creation": "add_object",
    "blender.queries.picking": "pick",
    "blender.objects.primitive": "Primitive",
    "blender.queries.filters": "with_children",
    "blender.queries.scene_rays": "ray_cast ray_cast_all scene_ray_cast",
    "blender.scanning.scan": "scan",
    "blender.sets.nodes.groups": "node_group",
    "blender.sets.primitive_set": "PrimitiveSet add_set",
}
MODULE_OF = {name: module for module, names in NAMES_BY_MODULE.items() for name in names.split()}


@cache
def public_name(name: str) -> object:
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
