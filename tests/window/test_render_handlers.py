"""A render in a window calls handlers on a thread of its own."""

import bpy
import pytest

import analytic_primitives as ap
from support.scenes import add, add_camera, add_cube


@pytest.mark.parametrize("is_locked", [False, True])
def test_queries_see_the_frame_that_is_being_rendered(window, is_locked, tmp_path):
    for obj in (add(ap.sphere((0, 0, 0), 1)), add_cube((3, 0, 0), 2)):
        obj.driver_add("location", 2).driver.expression = "frame"
    scene, seen, view = bpy.context.scene, {}, bpy.context.preferences.view
    add_camera((0, -9, 0), (0, 0, 0))
    scene.render.engine, scene.render.resolution_percentage = "BLENDER_WORKBENCH", 1
    scene.frame_end, scene.render.filepath = 3, f"{tmp_path}/"
    scene.render.use_lock_interface = is_locked

    def ask(scene, depsgraph):
        if depsgraph.mode == "RENDER":
            hits = (ap.ray_cast((x, 0, 10), (0, 0, -1), meshes=True) for x in (0, 3))
            seen[scene.frame_current] = [hit.distance for hit in hits]

    shown_in, view.render_display_type = view.render_display_type, "NONE"
    bpy.app.handlers.frame_change_post.append(ask)
    try:
        yield from window.redraw()
        with window.context():
            bpy.ops.render.render("INVOKE_DEFAULT", animation=True)
        while bpy.app.is_job_running("RENDER"):
            yield
    finally:
        bpy.app.handlers.frame_change_post.remove(ask)
        view.render_display_type = shown_in
    assert seen == {1: [8, 8], 2: [7, 7], 3: [6, 6]}
