"""The libraries that `World.cast` is timed against. All trace triangles with Embree.

Each is handed its rays in the float32 layout that suits it best, made before the clock starts.
"""

import sys
from collections.abc import Callable
from typing import Protocol

import bpy  # Before Open3D, whose TBB library is too old for Blender.
import numpy as np
import open3d
from tessellation import Mesh

from analytic_primitives.addon.geometry.arrays import FloatArray, IntArray

# Casts prepared rays. Gives the distance of each, infinite for a miss, and its triangle or None.
Cast = Callable[[], tuple[FloatArray, IntArray | None]]

RAY_LENGTH = 1e9


class Peer(Protocol):
    def __init__(self, mesh: Mesh, threads: int) -> None:
        """Builds the BVH."""

    def prepare(self, origins: FloatArray, directions: FloatArray, coherent: bool) -> Cast: ...


class Open3D:
    def __init__(self, mesh: Mesh, threads: int) -> None:
        self.threads = threads
        self.scene = open3d.t.geometry.RaycastingScene(nthreads=threads)
        tensor = open3d.core.Tensor.from_numpy
        self.scene.add_triangles(tensor(mesh.vertices), tensor(mesh.triangles))
        self.prepare(np.zeros((1, 3)), np.ones((1, 3)), False)()  # The first cast builds the BVH.

    def tensor(self, *columns: FloatArray) -> open3d.core.Tensor:
        return open3d.core.Tensor.from_numpy(np.hstack(columns).astype(np.float32))

    def prepare(self, origins: FloatArray, directions: FloatArray, coherent: bool) -> Cast:
        rays = self.tensor(origins, directions)

        def cast() -> tuple[FloatArray, IntArray]:
            found = self.scene.cast_rays(rays, nthreads=self.threads)
            return found["t_hit"].numpy(), found["primitive_ids"].numpy()

        return cast


class Mitsuba:
    """Asked only for the distance and the triangle, which is its fastest query."""

    def __init__(self, mesh: Mesh, threads: int) -> None:
        import drjit
        import mitsuba

        drjit.set_thread_count(threads)
        shape = mitsuba.Mesh("shapes", len(mesh.vertices), len(mesh.triangles))
        buffers = mitsuba.traverse(shape)
        buffers["vertex_positions"] = mitsuba.Float(mesh.vertices.ravel())
        buffers["faces"] = mitsuba.UInt32(mesh.triangles.ravel())
        buffers.update()
        self.scene = mitsuba.load_dict({"type": "scene", "shapes": shape})

    def prepare(self, origins: FloatArray, directions: FloatArray, coherent: bool) -> Cast:
        import drjit
        import mitsuba

        starts, steps = (np.ascontiguousarray(part.T, np.float32) for part in (origins, directions))

        def cast() -> tuple[FloatArray, IntArray]:
            rays = mitsuba.Ray3f(
                mitsuba.Point3f(*map(mitsuba.Float, starts)),
                mitsuba.Vector3f(*map(mitsuba.Float, steps)),
            )
            found = self.scene.ray_intersect_preliminary(rays, coherent=coherent)
            distance, triangle = found.t, found.prim_index
            drjit.eval(distance, triangle)
            return distance.numpy(), triangle.numpy()

        return cast


class GeometryNodes:
    """Blender's Raycast node on a mesh of points, asked only for the distance.

    Blender takes a thread for each core that the process may use.
    """

    def __init__(self, mesh: Mesh, _threads: int) -> None:
        self.group = bpy.data.node_groups.new("Raycast", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            self.group.interface.new_socket(
                "Geometry", in_out=side, socket_type="NodeSocketGeometry"
            )
        kinds = ("ObjectInfo", "InputNamedAttribute", "Raycast", "StoreNamedAttribute")
        target, heading, raycast, store = (self.group.nodes.new(f"GeometryNode{k}") for k in kinds)
        start, end = map(self.group.nodes.new, ("NodeGroupInput", "NodeGroupOutput"))
        target.inputs["Object"].default_value = mesh_object(mesh)
        heading.data_type, heading.inputs["Name"].default_value = "FLOAT_VECTOR", "direction"
        raycast.inputs["Ray Length"].default_value = RAY_LENGTH
        store.inputs["Name"].default_value = "distance"
        for source, sink in (
            (target.outputs["Geometry"], raycast.inputs["Target Geometry"]),
            (heading.outputs["Attribute"], raycast.inputs["Ray Direction"]),
            (raycast.outputs["Hit Distance"], store.inputs["Value"]),
            (start.outputs[0], store.inputs["Geometry"]),
            (store.outputs[0], end.inputs[0]),
        ):
            self.group.links.new(source, sink)
        self.prepare(np.zeros((1, 3)), np.ones((1, 3)), False)()  # The first cast builds the BVH.

    def __del__(self) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)

    def prepare(self, origins: FloatArray, directions: FloatArray, coherent: bool) -> Cast:
        points = mesh_object(Mesh(origins.astype(np.float32), np.empty((0, 3)), np.empty(0)))
        headings = points.data.attributes.new("direction", "FLOAT_VECTOR", "POINT")
        headings.data.foreach_set("vector", directions.astype(np.float32).ravel())
        points.modifiers.new("Raycast", "NODES").node_group = self.group

        def cast() -> tuple[FloatArray, None]:
            points.update_tag(refresh={"DATA"})
            found = points.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
            distance = np.empty(len(origins), np.float32)
            found.attributes["distance"].data.foreach_get("value", distance)
            distance[distance >= RAY_LENGTH] = np.inf
            return distance, None

        return cast


def mesh_object(mesh: Mesh) -> bpy.types.Object:
    """It has no edges, which ray casts do not read."""
    data = bpy.data.meshes.new("Mesh")
    data.vertices.add(len(mesh.vertices))
    data.attributes["position"].data.foreach_set("vector", mesh.vertices.ravel())
    if len(mesh.triangles):
        data.loops.add(mesh.triangles.size)
        data.attributes[".corner_vert"].data.foreach_set("value", mesh.triangles.view("i4").ravel())
        data.polygons.add(len(mesh.triangles))
        data.polygons.foreach_set("loop_start", np.arange(0, mesh.triangles.size, 3, np.int32))
    obj = bpy.data.objects.new("Mesh", data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def available_peers(has_every_core: bool) -> list[type[Peer]]:
    """Mitsuba needs an LLVM library to compile with. Blender's node has Embree from 5.3."""
    peers: list[type[Peer]] = [Open3D]
    try:
        import mitsuba

        mitsuba.set_variant("llvm_ad_rgb")
        peers.append(Mitsuba)
    except ImportError as error:
        print(f"Leaving Mitsuba out: {error}", file=sys.stderr)
    if bpy.app.version < (5, 3) or not has_every_core:
        print("Leaving Geometry Nodes out: it needs --bpy 5.3, and every core", file=sys.stderr)
        return peers
    return [*peers, GeometryNodes]
