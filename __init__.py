"""Exact capsules, cylinders, boxes, cones and spheres for Blender, with fast ray casts."""

from typing import TYPE_CHECKING

from .addon.api import public_name as __getattr__  # noqa: F401
from .addon.api import public_names as __dir__  # noqa: F401
from .addon.api import register as register
from .addon.api import unregister as unregister

if TYPE_CHECKING:  # At run time each is imported when first used.
    from .addon.core.constructors import box as box
    from .addon.core.constructors import capsule as capsule
    from .addon.core.constructors import cone as cone
    from .addon.core.constructors import cone_from_apex as cone_from_apex
    from .addon.core.constructors import cylinder as cylinder
    from .addon.core.constructors import infinite_cylinder as infinite_cylinder
    from .addon.core.constructors import sphere as sphere
    from .addon.core.fitting import fit as fit
    from .addon.core.hits import Hit as Hit
    from .addon.core.hits import Hits as Hits
    from .addon.core.shapes import Shapes as Shapes
    from .addon.core.shapes import concatenate as concatenate
    from .addon.drawing.image import draw_image as draw_image
    from .addon.scene.cameras import camera_rays as camera_rays
    from .addon.scene.objects import add_object as add_object
    from .addon.scene.picking import pick as pick
    from .addon.scene.primitive import Primitive as Primitive
    from .addon.scene.queries import ray_cast as ray_cast
    from .addon.scene.sets.groups import node_group as node_group
    from .addon.scene.sets.primitive_set import PrimitiveSet as PrimitiveSet
    from .addon.scene.sets.primitive_set import add_set as add_set
    from .addon.world import World as World
