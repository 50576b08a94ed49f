"""Renders a scene elsewhere, and sends one through Blender's own exporters."""

import bpy
import numpy as np

from .processes import run_blender

FORMATS = {
    "glb": ("export_scene.gltf", "import_scene.gltf"),
    "fbx": ("export_scene.fbx", "import_scene.fbx"),
    "obj": ("wm.obj_export", "wm.obj_import"),
    "stl": ("wm.stl_export", "wm.stl_import"),
    "ply": ("wm.ply_export", "wm.ply_import"),
    "usd": ("wm.usd_export", "wm.usd_import"),
    "abc": ("wm.alembic_export", "wm.alembic_import"),
}
# A distribution may build Blender without these.
BUILT = [
    name
    for name in FORMATS
    if getattr(bpy.app.build_options, {"abc": "alembic"}.get(name, name), True)
]


def export_and_import(folder, suffix, **options):
    """Leaves only what came back in the scene."""
    exporter, importer = (
        getattr(getattr(bpy.ops, name.split(".")[0]), name.split(".")[1])
        for name in FORMATS[suffix]
    )
    exporter(filepath=str(folder / f"scene.{suffix}"), **options)
    bpy.ops.wm.read_homefile(use_empty=True)
    importer(filepath=str(folder / f"scene.{suffix}"))


def render_without_add_on(folder, monkeypatch, engine):
    """64 x 64 pixels, from another Blender, as on a render farm."""
    # Mesa 22's software Vulkan has aborted in an EEVEE render. This puts Blender on OpenGL.
    monkeypatch.setenv("VK_ICD_FILENAMES", "/nonexistent")
    scene, path = bpy.context.scene, str(folder / "scene.blend")
    if engine == "CYCLES":
        scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = engine, 16, False
    scene.eevee.taa_render_samples = 1
    scene.render.resolution_x = scene.render.resolution_y = 64
    scene.render.film_transparent, scene.render.image_settings.file_format = True, "OPEN_EXR"
    scene.render.filepath = str(folder / "render.exr")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    opening = f"bpy.ops.wm.open_mainfile(filepath={path!r})"
    assert run_blender(f"import bpy; {opening}; bpy.ops.render.render(write_still=True)") == 0
    return np.reshape(bpy.data.images.load(scene.render.filepath).pixels, (64, 64, 4))
