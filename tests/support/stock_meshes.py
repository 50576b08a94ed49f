"""Blender's own meshes that equal some of `EVERY_KIND`, and what evaluations make of objects."""

import bpy

STOCK = ("cylinder", "cone", "truncated cone", "sphere", "box")


def add_stock(name, segments):
    operators = bpy.ops.mesh
    if name == "box":
        operators.primitive_cube_add(size=1, scale=(0.8, 1.0, 1.2))
    elif name == "sphere":
        operators.primitive_uv_sphere_add(segments=segments, ring_count=segments // 2, radius=0.7)
    elif name == "cylinder":
        operators.primitive_cylinder_add(vertices=segments, radius=0.5, depth=1)
    else:
        top = 0 if name == "cone" else 0.3
        operators.primitive_cone_add(vertices=segments, radius1=0.6, radius2=top, depth=1)
    return bpy.context.view_layer.objects.active


def in_viewport(read, *objects):
    """What `read` gives for each evaluated object."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return [read(obj.evaluated_get(depsgraph)) for obj in objects]


def in_render(read, *objects):
    return of_render(lambda depsgraph: [read(obj.evaluated_get(depsgraph)) for obj in objects])


def of_render(read):
    """What `read` gives for the dependency graph of a render."""
    results, scene = [], bpy.context.scene

    class Probe(bpy.types.RenderEngine):
        bl_idname = bl_label = "PROBE"

        def render(self, depsgraph):
            results.append(read(depsgraph))

    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    engine = scene.render.engine
    bpy.utils.register_class(Probe)
    try:
        scene.render.engine, scene.render.resolution_percentage = "PROBE", 1
        bpy.ops.render.render()
    finally:
        scene.render.engine, scene.render.resolution_percentage = engine, 100
        bpy.utils.unregister_class(Probe)
    return results[0]
