"""What one evaluation of the scene changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bpy.types import Collection, Depsgraph, DepsgraphUpdate, Material, Mesh, Object, Scene

from ..tools.hierarchy import lineage
from ..typed import uid_of


@dataclass
class Summary:
    """By session id."""

    objects: set[int] = field(default_factory=set)
    reshaped: set[int] = field(default_factory=set)
    disabled: set[int] = field(default_factory=set)  # those of the objects that are so now
    # Those with no sign of change but in their shading, which may be a false alarm.
    doubtful: dict[int, Object] = field(default_factory=dict)
    holders: set[int] = field(default_factory=set)  # instancers that the others are children of
    meshes: set[int] = field(default_factory=set)
    has_scene: bool = False  # or a collection


class Updates:
    """Listing the changes walks the whole graph, so every handler shares one list."""

    def __init__(self, depsgraph: Depsgraph) -> None:
        self.depsgraph = depsgraph

    def __iter__(self) -> Iterator[DepsgraphUpdate]:
        return iter(self._listed)

    @cached_property
    def summary(self) -> Summary:
        found, parents, has_material = Summary(), set(), False
        for update in self._listed:
            block = update.id
            if isinstance(block, Object):
                found.objects.add(uid := uid_of(block))
                if block.hide_viewport:
                    found.disabled.add(uid)
                if update.is_updated_geometry:
                    found.reshaped.add(uid)
                # Particles and instanced children come and go with no other sign than shading.
                elif not (update.is_updated_transform or _is_emitter(block)):
                    found.doubtful[uid] = block
                    continue
                parents.add(block.parent)
            elif isinstance(block, Mesh) and update.is_updated_geometry:
                found.meshes.add(uid_of(block))
            else:
                found.has_scene |= isinstance(block, Scene | Collection)
                has_material |= isinstance(block, Material)
        # When anything is linked or unlinked, Blender says that every object's shading has changed.
        if has_material or not found.has_scene:
            found.doubtful = {}
        # Nothing else tells that an instancer of its children has a new one.
        found.holders = {uid_of(o) for parent in parents for o in lineage(parent) if _is_emitter(o)}
        return found

    @cached_property
    def _listed(self) -> list[DepsgraphUpdate]:
        return list(self.depsgraph.updates)


def _is_emitter(obj: Object) -> bool:
    return obj.is_instancer and obj.instance_type != "COLLECTION"
