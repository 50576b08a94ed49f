"""The parts of a glTF document that we touch, as Blender's glTF add-on holds them."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias, TypeVar

T = TypeVar("T")

Json: TypeAlias = "bool | float | str | Sequence[Json] | Mapping[str, Json] | None"
JsonObject = dict[str, Json]

SHAPES, BODIES = "KHR_implicit_shapes", "KHR_physics_rigid_bodies"
# Our key in a body's `extras`, which says how to make a primitive again of the node's mesh.
OURS = "analytic_primitives"


class GltfNode(Protocol):
    name: str | None
    children: list[int] | None
    mesh: int | None
    camera: int | None
    scale: list[float] | None
    extensions: dict[str, JsonObject] | None


class GltfMeshPrimitive(Protocol):
    attributes: dict[str, int]
    material: int | None


class GltfMesh(Protocol):
    primitives: list[GltfMeshPrimitive]


class GltfAccessor(Protocol):
    min: list[float]
    max: list[float]


class GltfSkin(Protocol):
    joints: list[int]


class GltfDocument(Protocol):
    """On import, what the file lacks is None."""

    nodes: list[GltfNode]
    meshes: list[GltfMesh]
    accessors: list[GltfAccessor]
    skins: list[GltfSkin]
    extensions: dict[str, JsonObject]
    extensions_used: list[str]


def member(owner: object, name: str, json_type: type[T], default: T | None = None) -> T:
    """A member of a JSON object, which must be of a type. With no default, it must be there."""
    value = owner.get(name, default) if isinstance(owner, dict) else None
    if not isinstance(value, json_type):
        names = {dict: "an object", list: "an array", str: "text", bool: "true or false"}
        raise ValueError(f"{name} must be {names.get(json_type, 'a whole number')}, not {value!r}")
    return value


def mesh_bounds(document: GltfDocument, mesh: int) -> list[float]:
    """The AABBs of a mesh's parts. They tell whether it has been changed since it left."""
    primitives = document.meshes[mesh].primitives
    accessors = [document.accessors[item.attributes["POSITION"]] for item in primitives]
    return [float(number) for item in accessors for number in (*item.min, *item.max)]
