"""`camera_rays`, against Blender's own projection."""

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import analytic_primitives as ap
from support.scenes import add_camera


@pytest.mark.parametrize("kind", ["PERSP", "ORTHO"])
@pytest.mark.parametrize("fit", ["AUTO", "HORIZONTAL", "VERTICAL"])
@pytest.mark.parametrize("size", [(8, 5), (4, 7)])
def test_each_ray_projects_to_the_centre_of_its_pixel(kind, fit, size):
    camera = add_camera((3, -4, 2), (0, 1, 0), type=kind, sensor_fit=fit, shift_x=0.2, shift_y=-0.1)
    camera.scale = (2, 2, 2)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = size
    origins, directions = ap.camera_rays(camera, *size)
    np.testing.assert_allclose(np.linalg.norm(directions, axis=1), 1)
    centers = (np.indices(size[::-1]).reshape(2, -1).T[:, ::-1] + 0.5) / size
    for distance in (1, 9):
        points = origins + distance * directions
        seen = np.array([world_to_camera_view(scene, camera, Vector(point)) for point in points])
        np.testing.assert_allclose(seen[:, :2], centers, atol=1e-5)
        assert (seen[:, 2] > 0).all()
    back = np.array(camera.matrix_world.col[2][:3])
    np.testing.assert_allclose((origins - camera.location) @ back, 0, atol=1e-5)


def test_bad_arguments_are_named():
    camera = add_camera((0, 0, 5), (0, 0, 0))
    for given, name in (
        ((None, 4, 4), "camera"),
        ((camera, 0, 4), "width"),
        ((camera, 4, 1.5), "height"),
    ):
        with pytest.raises(ValueError, match=f"^{name} must"):
            ap.camera_rays(*given)
    camera.scale = (0, 0, 0)
    with pytest.raises(ValueError, match="scale of zero"):
        ap.camera_rays(camera, 4, 4)
    camera.data.type = "PANO"
    with pytest.raises(ValueError, match="perspective or orthographic"):
        ap.camera_rays(camera, 4, 4)
