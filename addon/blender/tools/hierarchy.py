"""Parents and children. `Object.children` walks the whole file, so this walks upward only."""

from collections.abc import Iterable, Iterator

from bpy.types import Object, ViewLayer


def lineage(obj: Object | None) -> Iterator[Object]:
    """An object, its parent, and so on."""
    while obj:
        yield obj
        obj = obj.parent


def families(objects: Iterable[Object], view_layer: ViewLayer) -> dict[Object, list[Object]]:
    """Each object that none of the others carries, with itself and everything that it carries."""
    given = dict.fromkeys(objects)
    found: dict[Object, list[Object]] = {
        obj: [obj] for obj in given if given.keys().isdisjoint(lineage(obj.parent))
    }
    for obj in view_layer.objects:
        for ancestor in lineage(obj.parent):
            if ancestor in found:
                found[ancestor].append(obj)
    return found
