"""Scenes that several tests use."""

import bpy
from mathutils import Euler, Matrix

import analytic_primitives as ap

LOW, HIGH = (0, 0, -0.5), (0, 0, 0.5)
EVERY_KIND = {
    "capsule": ap.capsule(LOW, HIGH, 0.5),
    "tapered capsule": ap.capsule(LOW, HIGH, 0.6, 0.25),
    "cylinder": ap.cylinder(LOW, HIGH, 0.5),
    "tube": ap.cylinder(LOW, HIGH, 0.5, caps=False),
    "infinite cylinder": ap.infinite_cylinder((0, 0, 0), (0, 0, 1), 0.25),
    "cone": ap.cone(LOW, HIGH, 0.6),
    "truncated cone": ap.cone(LOW, HIGH, 0.6, 0.3),
    "funnel": ap.cone(LOW, HIGH, 0.3, 0.7, caps=False),
    "box": ap.box((0, 0, 0), (0.8, 1.0, 1.2)),
    "sphere": ap.sphere((0, 0, 0), 0.7),
}


def placement(location=(0, 0, 0), rotation=(0, 0, 0), scale=(1, 1, 1)):
    return Matrix.LocRotScale(location, Euler(rotation), scale)


def add(shape, name=None, **parameters):
    obj = ap.add_object(EVERY_KIND[shape] if isinstance(shape, str) else shape, name)
    ap.Primitive(obj).update(**parameters)
    return obj


def add_gallery(offset=(0, 0, 0), **parameters):
    """Every kind, tilted, in two rows across the XZ plane."""
    objects = []
    for place, (name, shape) in enumerate(EVERY_KIND.items()):
        location = (place % 5 * 1.7 - 3.4 + offset[0], offset[1], place // 5 * 2 - 1 + offset[2])
        rotation = (0.1, 0.0, 0.0) if name == "infinite cylinder" else (0.9, 0.3, 0.2 * place)
        if name == "infinite cylinder":
            location = (location[0] + 1, location[1], location[2])
        objects.append(add(shape.transformed(placement(location, rotation)), name, **parameters))
    return objects


def add_camera(eye, target, **settings):
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.scene.collection.objects.link(camera)
    bpy.context.scene.camera = camera
    camera.location = eye
    camera.rotation_euler = (
        (camera.location - type(camera.location)(target)).to_track_quat("Z", "Y").to_euler()
    )
    for name, value in settings.items():
        setattr(camera.data, name, value)
    return camera


def add_cube(location, size=1.0, name="Cube"):
    """An ordinary mesh."""
    bpy.ops.mesh.primitive_cube_add(size=size, location=location)
    cube = bpy.context.view_layer.objects.active
    cube.name = name
    cube.select_set(False)
    return cube


def instance_collection(objects, location):
    """Moves objects into a collection outside the scene, and places it with an empty."""
    collection = bpy.data.collections.new("Sources")
    for obj in objects:
        for owner in obj.users_collection:
            owner.objects.unlink(obj)
        collection.objects.link(obj)
    empty = bpy.data.objects.new("Instancer", None)
    empty.instance_type, empty.instance_collection, empty.location = (
        "COLLECTION",
        collection,
        location,
    )
    bpy.context.scene.collection.objects.link(empty)
    return empty


def fine_mesh_of(obj, segments=256):
    """Replaces a primitive with an ordinary, finely divided mesh of the same name."""
    ap.Primitive(obj).segments = segments
    mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    obj.modifiers.clear()
    obj.data = mesh


def pass_through_group(*objects):
    """Gives objects a Geometry Nodes modifier. Returns its group, and the first and last node."""
    group = bpy.data.node_groups.new("Test", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for obj in objects:
        obj.modifiers.new("Test", "NODES").node_group = group
    return group, group.nodes.new("NodeGroupInput"), group.nodes.new("NodeGroupOutput")


def scatter(holder, source, as_instance):
    """Instances an object or a collection on the vertices of another, which keeps no mesh."""
    group, start, end = pass_through_group(holder)
    points = group.nodes.new("GeometryNodeInstanceOnPoints")
    if isinstance(source, bpy.types.Collection):
        info = group.nodes.new("GeometryNodeCollectionInfo")
        info.inputs["Separate Children"].default_value = as_instance
    else:
        info = group.nodes.new("GeometryNodeObjectInfo")
        info.inputs["As Instance"].default_value = as_instance
    info.inputs[0].default_value = source
    group.links.new(start.outputs[0], points.inputs["Points"])
    group.links.new(info.outputs[-1], points.inputs["Instance"])
    group.links.new(points.outputs[0], end.inputs[0])


def emit(emitter, source, count=5, size=0.5):
    """Gives an object still particles, all born in the first frame, that show another."""
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.physics_type = count, 1, "NO"
    settings.render_type, settings.instance_object = "OBJECT", source
    settings.particle_size = size


def link_new(name, data=None, location=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def convert(obj, target):
    bpy.context.view_layer.update()
    for other in bpy.context.view_layer.objects:
        other.select_set(other == obj)
    bpy.context.view_layer.objects.active = obj
    bpy.ops.object.convert(target=target)


def add_points(centers, radii, name="Points"):
    """A point cloud object. Python cannot resize one on every version, so it is converted."""
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(centers, [], [])
    obj = link_new(name, mesh)
    convert(obj, "POINTCLOUD")
    attributes = obj.data.attributes
    stored = attributes.get("radius") or attributes.new("radius", "FLOAT", "POINT")
    stored.data.foreach_set("value", radii)
    obj.data.update_tag()
    return obj


def add_hair(strands, radius, curve_type="POLY", name="Hair"):
    hair = bpy.data.hair_curves.new(name)
    hair.add_curves(list(map(len, strands)))
    points = [part for strand in strands for point in strand for part in point]
    hair.attributes["position"].data.foreach_set("vector", points)
    hair.attributes.new("radius", "FLOAT", "POINT").data.foreach_set(
        "value", [radius] * len(hair.points)
    )
    hair.set_types(type=curve_type)
    return link_new(name, hair)
