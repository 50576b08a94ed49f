"""Exact capsules, cylinders, boxes, cones and spheres for Blender, with fast ray casts."""

from typing import TYPE_CHECKING

from .addon.api import public_name as __getattr__  # noqa: F401
from .addon.api import public_names as __dir__  # noqa: F401
from .addon.api import register as register
from .addon.api import unregister as unregister

if TYPE_CHECKING:  # At run time each is imported when first used.
    from .addon.blender.objects.creation import add_object as add_object
    from .addon.blender.objects.primitive import Primitive as Primitive
    from .addon.blender.queries.cameras import camera_rays as camera_rays
    from .addon.blender.queries.filters import with_children as with_children
    from .addon.blender.queries.picking import pick as pick
    from .addon.blender.queries.scene_rays import ray_cast as ray_cast
    from .addon.blender.queries.scene_rays import ray_cast_all as ray_cast_all
    from .addon.blender.queries.scene_rays import scene_ray_cast as scene_ray_cast
    from .addon.blender.scanning.scan import scan as scan
    from .addon.blender.sets.nodes.groups import node_group as node_group
    from .addon.blender.sets.primitive_set import PrimitiveSet as PrimitiveSet
    from .addon.blender.sets.primitive_set import add_set as add_set
    from .addon.drawing.image import draw_image as draw_image
    from .addon.geometry.constructors import box as box
    from .addon.geometry.constructors import capsule as capsule
    from .addon.geometry.constructors import cone as cone
    from .addon.geometry.constructors import cone_from_apex as cone_from_apex
    from .addon.geometry.constructors import cylinder as cylinder
    from .addon.geometry.constructors import infinite_cylinder as infinite_cylinder
    from .addon.geometry.constructors import sphere as sphere
    from .addon.geometry.fitting import fit as fit
    from .addon.geometry.shapes import Shapes as Shapes
    from .addon.geometry.shapes import concatenate as concatenate
    from .addon.queries.results import Hit as Hit
    from .addon.queries.results import Hits as Hits
    from .addon.world import World as World
