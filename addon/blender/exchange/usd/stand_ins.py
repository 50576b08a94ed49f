"""Tells which meshes of Blender's own USD export are stand-ins."""

import bpy
from pxr import Usd

from ....formats.usd.replacing import KnownObjects, replace_stand_ins
from ....formats.usd.replacing_sets import replace_sets
from ....formats.usd.schema import checksum
from ...cache.row_content import has_other_nodes
from ...objects.description import describe_object
from ...objects.stored_format import DESCRIPTION_ATTRIBUTE, our_modifier
from ...sets.attributes import shown_attributes
from ...sets.element_rows import has_ordinary_geometry, is_set
from ...sets.layout import uses_set_group
from ...sets.reading import read_elements
from ..node_data import local_shape_of, object_color, of_mesh


def replace_meshes(stage: Usd.Stage, depsgraph: bpy.types.Depsgraph, colliders: bool) -> list[str]:
    """Returns a line for each object that does not leave as its shapes.

    A stand-in is known by its points, which finds it in instances and prototypes too.
    """
    known = KnownObjects({}, set(), set())
    sets, notes = {}, []
    for obj in depsgraph.ids:
        if not isinstance(obj, bpy.types.Object):
            continue
        if has_other_nodes(obj):
            geometry = obj.evaluated_geometry()
            parts = geometry.instance_references()  # Their meshes live only as long as they do.
            bare = [getattr(part, "mesh", None) for part in parts]
            # For a render, a set's elements are one more of its instances.
            elements = next(filter(is_set, [geometry.mesh, *bare]), None)
            own = geometry.mesh
            if elements and own and (has_ordinary_geometry(own) if is_set(own) else own.polygons):
                notes.append(f"{obj.name!r} stays a mesh, as a mesh was joined to it")
            elif elements and uses_set_group(obj.original):
                colored = read_elements(elements).or_color(object_color(obj))
                sets[obj.name] = colored._replace(attributes=shown_attributes(obj, elements))
            elif elements or any(
                mesh and DESCRIPTION_ATTRIBUTE in mesh.attributes for mesh in bare
            ):
                notes.append(f"{obj.name!r} has instances that are left out. Turn on As Instance")
        if obj.type != "MESH":
            continue
        if our_modifier(obj):
            known.primitives.add(obj.name)
        elif not any(modifier.type == "NODES" for modifier in obj.modifiers):
            known.meshes.add(obj.name)
        if (description := describe_object(obj)) is not None:
            mesh = of_mesh(obj)
            key = checksum(mesh.points), len(mesh.points), len(mesh.face_sizes)
            known.shapes[key] = list(map(local_shape_of, description.tolist()))
    notes += replace_stand_ins(stage, known, colliders)
    return notes + replace_sets(stage, sets, colliders)
