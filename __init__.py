"""Exact capsules, cylinders, boxes, cones and spheres for Blender, with fast ray casts.

`Primitive`, `add_object`, `draw_image`, `pick` and `ray_cast` are here too, and need Blender.
"""

from .addon.api import World, register, unregister
from .addon.api import blender_name as __getattr__  # noqa: F401
from .addon.core.constructors import (
    box,
    capsule,
    cone,
    cone_from_apex,
    cylinder,
    infinite_cylinder,
    sphere,
)
from .addon.core.hits import Hit, Hits
from .addon.core.shapes import Shapes, concatenate

__all__ = [
    "Hit",
    "Hits",
    "Shapes",
    "World",
    "box",
    "capsule",
    "concatenate",
    "cone",
    "cone_from_apex",
    "cylinder",
    "infinite_cylinder",
    "register",
    "sphere",
    "unregister",
]
