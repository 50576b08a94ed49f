"""Exact capsules, cylinders, boxes, cones and spheres for Blender, with fast ray casts."""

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
from .addon.core.world import World
