"""Finds what a sensor rides on, which it does not see."""

from bpy.types import Object, Scene

from ..tools.hierarchy import lineage
from ..visibility import GEOMETRY_TYPES


def carrier_of(sensor: Object, given: Object | str, scene: Scene) -> Object:
    """By default the topmost ancestor that is a body, or that moves.

    An empty that keeps still may be the root of a whole import, so that is no carrier.
    """
    if given:
        named = given if isinstance(given, Object) else scene.objects.get(str(given))
        if named is None:
            raise ValueError(f"carrier must name an object in the scene, not {given!r}")
        return named
    chain = list(lineage(sensor))
    carriers = [obj for obj in chain if obj.type in (*GEOMETRY_TYPES, "ARMATURE") or _moves(obj)]
    return carriers[-1] if carriers else sensor


def _moves(obj: Object) -> bool:
    animation = obj.animation_data
    is_animated = animation and (animation.action or animation.drivers or animation.nla_tracks)
    return bool(is_animated or obj.constraints or obj.rigid_body)
