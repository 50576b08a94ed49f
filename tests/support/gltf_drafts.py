"""The rules of the two glTF drafts that docs/formats.md names, as far as we write them."""

SHAPES, BODIES = "KHR_implicit_shapes", "KHR_physics_rigid_bodies"


def checked(document):
    assert {SHAPES, BODIES}.isdisjoint(document.get("extensionsRequired", ()))
    used, shapes = document.get("extensionsUsed", ()), []
    if SHAPES in document.get("extensions", {}):
        shapes = document["extensions"][SHAPES]["shapes"]
        assert shapes and SHAPES in used
    for shape in shapes:
        _check_shape(shape)
    for node in document.get("nodes", ()):
        if BODIES in node.get("extensions", {}):
            assert BODIES in used
            _check_body(node["extensions"][BODIES], shapes, document["nodes"])
    return document


def _check_shape(shape):
    kind = shape["type"]
    assert kind in ("sphere", "box", "capsule", "cylinder") and shape.keys() == {"type", kind}
    sizes = shape[kind]
    if kind == "sphere":
        assert sizes.keys() == {"radius"} and sizes["radius"] > 0
    elif kind == "box":
        assert sizes.keys() == {"size"} and len(sizes["size"]) == 3 and min(sizes["size"]) > 0
    else:
        assert sizes.keys() == {"height", "radiusBottom", "radiusTop"} and sizes["height"] > 0
        radii = sizes["radiusBottom"], sizes["radiusTop"]
        assert min(radii) >= 0 and max(radii) > 0


def _check_body(body, shapes, nodes):
    assert body.keys() <= {"collider", "extras"}
    if "collider" not in body:
        return
    assert body["collider"].keys() == {"geometry"}
    geometry = dict(body["collider"]["geometry"])
    assert isinstance(geometry.pop("convexHull", False), bool)
    ((target, index),) = geometry.items()
    assert type(index) is int and index in range(len({"shape": shapes, "node": nodes}[target]))
