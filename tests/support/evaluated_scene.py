"""The scene as Blender's own list of instances has it, with no cache of ours."""

import bpy
import numpy as np

import analytic_primitives as ap
from analytic_primitives.addon.blender.objects.stored_format import DESCRIPTION_ATTRIBUTE
from analytic_primitives.addon.blender.sets import layout


def _shapes_of(obj, points):
    """For scenes whose primitives are balls and boxes, and whose sets are of balls."""
    attributes = obj.data.attributes
    if obj.type == "POINTCLOUD":
        return ap.sphere(points, [item.value for item in attributes["radius"].data])
    if layout.ROLE in attributes:
        is_element = [item.value == layout.ELEMENT for item in attributes[layout.ROLE].data]
        radii = np.array([item.vector[0] for item in attributes[layout.EXTENT].data])
        return ap.sphere(points[is_element], radii[is_element])
    if DESCRIPTION_ATTRIBUTE in attributes:
        return (
            ap.box((0, 0, 0), 2 * points.max(axis=0))
            if len(points) == 8
            else ap.sphere((0, 0, 0), points.max())
        )
    return None


def evaluated_world():
    """Also the names of the object and of the instancer of each body.

    None if the list is unsound: Blender 5 garbles a lone instance that another's directly follow.
    """
    depsgraph, scene = bpy.context.evaluated_depsgraph_get(), bpy.context.scene
    background = set(scene.background_set.objects) if scene.background_set else set()
    shapes, meshes, of_shapes, of_meshes = [], [], [], []
    for instance in depsgraph.object_instances:
        obj, matrix = instance.object, np.array(instance.matrix_world)
        source = (instance.instance_object if instance.is_instance else obj).original
        if source != obj.original:
            return None, None
        placer = instance.parent.original if instance.is_instance else source
        is_shown = instance.show_self and (placer.visible_get() or placer in background)
        if not (is_shown and isinstance(obj.data, bpy.types.Mesh | bpy.types.PointCloud)):
            continue
        if "position" not in obj.data.attributes or layout.PART in obj.data.attributes:
            continue
        # Blender lists the mesh of text as an instance of it.
        is_own = not instance.is_instance or (placer == source and source.type == "FONT")
        names = source.name, "" if is_own else placer.name
        points = np.array([item.vector[:] for item in obj.data.attributes["position"].data])
        if (found := _shapes_of(obj, points)) is not None:
            shapes.append(found.transformed(matrix))
            of_shapes += [names] * len(found)
        elif obj.data.polygons:
            triangles = np.array([item.vertices[:] for item in obj.data.loop_triangles])
            meshes.append((points @ matrix[:3, :3].T + matrix[:3, 3], triangles))
            of_meshes.append(names)
    return ap.World(shapes, meshes), of_shapes + of_meshes
