"""What one 3D viewport shows: its rays, and which rows. Drawing and picking both ask here."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import (
    Context,
    Depsgraph,
    Object,
    Region,
    RegionView3D,
    SpaceView3D,
    View3DShading,
    ViewLayer,
)

from ...geometry.arrays import BoolArray, Float64Array, FloatArray
from ...kernels.precision import FAR
from ...kernels.span import LOW_Z, slab_span
from ..cache.rows import placers
from ..cache.scene_cache import SceneCache
from ..identity import find_object
from ..typed import present
from ..visibility import background_scenes

NO_PLANES = np.empty((0, 4))


class View(NamedTuple):
    """A camera, in float64. Depth is measured along the way that it looks."""

    to_world: Float64Array  # 4x4, from view space
    projection: Float64Array  # 4x4, with OpenGL's conventions
    size: tuple[int, int]
    clip_planes: FloatArray = NO_PLANES  # in world space; what is shown lies on their positive side

    @classmethod
    def of_region(cls, region: Region, region_data: RegionView3D) -> "View":
        planes = np.array(region_data.clip_planes) if region_data.use_clip_planes else NO_PLANES
        return cls(
            np.linalg.inv(np.array(region_data.view_matrix, float)),
            np.array(region_data.window_matrix, float),
            (region.width, region.height),
            planes[:4],  # Alt-B sets four, and leaves the others as they were.
        )

    @classmethod
    def of_context(cls, context: Context) -> "View":
        region_data = getattr(context, "region_data", None)
        if not isinstance(region_data, RegionView3D):
            raise ValueError("context must be that of a 3D viewport's main region")
        return cls.of_region(present(context.region), region_data)

    @classmethod
    def of_camera(
        cls, camera: Object, depsgraph: Depsgraph, size: tuple[int, int], pixel_aspect: float = 1.0
    ) -> "View":
        """`pixel_aspect` is a pixel's height over its width."""
        camera, (x, y) = camera.evaluated_get(depsgraph), size
        projection = camera.calc_matrix_camera(depsgraph, x=x, y=y, scale_y=pixel_aspect)
        return cls(
            np.array(camera.matrix_world.normalized(), float), np.array(projection, float), size
        )

    def depth_range(self) -> tuple[float, float]:
        """The depths of the near and the far plane."""
        (z_slope, z_base), (w_slope, w_base) = self.projection[2:, 2:].tolist()
        near = (z_base + w_base) / (z_slope + w_slope)
        # A very distant far plane rounds to none at all in Blender's float32 matrix.
        return near, (z_base - w_base) / min(z_slope - w_slope, -1e-12)

    def lines(self, pixels: FloatArray) -> tuple[Float64Array, Float64Array]:
        """For (..., 2) positions in pixels: world points at depth 0, and steps of one in depth."""
        matrix = self.projection
        centered = 2.0 * pixels / self.size - 1.0
        zoom = matrix.diagonal()[:2]
        base = (centered * matrix[3, 3] - matrix[:2, 3]) / zoom
        slope = (matrix[:2, 2] - centered * matrix[3, 2]) / zoom
        across, back, eye = self.to_world[:3, :2].T, self.to_world[:3, 2], self.to_world[:3, 3]
        return base @ across + eye, slope @ across - back

    def pixel_width(self, point: FloatArray) -> float:
        """How wide a pixel is at a point, in world units."""
        w = self.projection[3] @ np.linalg.solve(self.to_world, (*point, 1.0))
        return float(2.0 * abs(w) / (self.projection[0, 0] * self.size[0]))

    def ray(self, pixel: FloatArray) -> tuple[Float64Array, Float64Array, tuple[float, float]]:
        """The origin, the unit direction and the range of distances that a position shows."""
        origin, step = self.lines(pixel)
        near, far = self.depth_range()
        behind = min(near, 0.0)  # An orthographic view also shows what is behind its centre.
        for plane in self.clip_planes:
            kept = slab_span(plane[:3] @ origin + plane[3], plane[:3] @ step, 0.0, FAR, LOW_Z)
            near, far = max(near, kept.entry), min(far, kept.exit)
        stride = float(np.linalg.norm(step))
        interval = (float(near - behind) * stride, float(far - behind) * stride)
        return origin + behind * step, step / stride, interval


def xray_alpha(shading: View3DShading) -> float:
    """How solid surfaces are: 1 unless X-ray is on."""
    if shading.type == "WIREFRAME":
        return shading.xray_alpha_wireframe if shading.show_xray_wireframe else 1.0
    return shading.xray_alpha if shading.type == "SOLID" and shading.show_xray else 1.0


def shows_materials(space: SpaceView3D) -> bool:
    """Whether EEVEE or Cycles draws the viewport, and not Workbench."""
    mode, engine = space.shading.type, str(present(bpy.context.scene).render.engine)
    return mode == "MATERIAL" or (mode == "RENDERED" and engine != "BLENDER_WORKBENCH")


def shown_rows(scene_cache: SceneCache, space: SpaceView3D, view_layer: ViewLayer) -> BoolArray:
    """A mask of the scene cache's rows that this viewport shows."""
    table = scene_cache.table
    if not space.show_object_viewport_mesh:
        return np.zeros(len(table), bool)
    shown = scene_cache.visible.copy()
    # Only a local view, or an instancer or a set whose type may be hidden, needs asking one by one.
    asked = (table["instancer"] != 0) | (table["elements"] != 0) | has_own_visibility(space)
    if asked.any():
        uids, places = np.unique(placers(table)[asked], return_inverse=True)
        objects = map(present, map(find_object, uids.tolist()))
        shown[asked] = np.array([is_shown_in(space, view_layer, obj) for obj in objects])[places]
    return shown


def is_shown_in(space: SpaceView3D, view_layer: ViewLayer, obj: Object) -> bool:
    """For an object that the depsgraph shows. That of a background scene is in no view layer."""
    if obj.visible_get(view_layer=view_layer, viewport=space):
        return True
    scenes = background_scenes(view_layer.id_data)  # type: ignore[arg-type]
    is_behind = any(scene in obj.users_scene for scene in scenes)
    return is_behind and shows_type(space, obj) and not space.local_view


def shows_type(space: SpaceView3D, obj: Object) -> bool:
    return bool(getattr(space, f"show_object_viewport_{obj.type.lower()}", True))


def eye_along(context: Context, origin: Float64Array, direction: Float64Array) -> float:
    """How far along a pixel's ray the eye is. An orthographic view's is as in perspective."""
    region_data = present(context.region_data)
    if region_data.view_perspective != "ORTHO":
        return 0.0
    pivot = np.array(region_data.view_location, float)
    return float((pivot - origin) @ direction) - region_data.view_distance


def has_own_visibility(space: SpaceView3D) -> bool:
    return bool(space.local_view or space.use_local_collections)
