"""The scene's choices for Blender's own USD and glTF operators, which take no new arguments."""

import bpy
from bpy.props import BoolProperty

from . import usd_hook


def _start_hook(_options: bpy.types.bpy_struct, _context: bpy.types.Context) -> None:
    usd_hook.start_if_wanted()


class AnalyticExchange(bpy.types.PropertyGroup):
    __annotations__ = {
        "usd_shapes": BoolProperty(
            name="Shapes",
            description="Write primitives as USD's capsules, cylinders, cones, cubes and spheres",
            options=set(),
            update=_start_hook,
        ),
        "usd_colliders": BoolProperty(
            name="Colliders",
            description="Mark those shapes as colliders for UsdPhysics",
            options=set(),
        ),
        "gltf_colliders": BoolProperty(
            name="Colliders",
            description="Give each primitive's mesh its exact shape as a collider, "
            "with KHR_implicit_shapes and KHR_physics_rigid_bodies",
            options=set(),
        ),
        "gltf_import": BoolProperty(
            name="Colliders",
            description="Make primitives of the file's KHR_implicit_shapes",
            default=True,
            options=set(),
        ),
    }


def register() -> None:
    bpy.utils.register_class(AnalyticExchange)
    pointer = bpy.props.PointerProperty(type=AnalyticExchange)
    bpy.types.Scene.analytic_exchange = pointer  # type: ignore[attr-defined]
    usd_hook.register()


def unregister() -> None:
    usd_hook.unregister()
    del bpy.types.Scene.analytic_exchange  # type: ignore[attr-defined]
    bpy.utils.unregister_class(AnalyticExchange)
