"""Names what the shapes of a `World` are in the scene."""

from ..core.arguments import Array
from ..core.hits import Owner
from .identity import find_object


class TableOwners:
    """For each shape: session ids, with 0 for no instancer, and the row in a set or -1."""

    def __init__(self, objects: Array, instancers: Array, elements: Array) -> None:
        self.objects, self.instancers, self.elements = objects, instancers, elements

    def owner(self, index: int) -> Owner:
        instancer, element = int(self.instancers[index]), int(self.elements[index])
        return Owner(
            find_object(int(self.objects[index])),
            find_object(instancer) if instancer else None,
            element if element >= 0 else None,
        )
