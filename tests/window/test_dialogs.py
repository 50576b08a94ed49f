"""Our options in the file dialogs."""

import json

import bpy
import numpy as np
import pytest
from PIL import ImageGrab

from analytic_primitives.addon.blender.exchange import usd_hook
from analytic_primitives.addon.ui.exchange import dialogs, usd
from support.scenes import add
from support.window import keep_picture


def open_dialog(window, operator, name, **arguments):
    """It takes the place of the viewport, as there is no window manager to stack windows."""
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with window.context():
        assert operator("INVOKE_DEFAULT", **arguments) == {"RUNNING_MODAL"}
    for _ in range(4):
        yield
    (area,) = (area for area in window.window.screen.areas if area.type == "FILE_BROWSER")
    keep_picture(name, np.asarray(ImageGrab.grab())[::-1] / 255)
    return bpy.context.temp_override(window=window.window, area=area)


@pytest.mark.parametrize("name", ["export_usd", "import_usd"])
def test_our_usd_dialogs_draw(window, monkeypatch, name):
    monkeypatch.setattr(usd, "expose_usd", lambda: None)  # The application may have no USD.
    dialog = yield from open_dialog(window, getattr(bpy.ops.analytic, name), name)
    with dialog:
        assert not dialogs.ANALYTIC_PT_exchange.poll(bpy.context)
        bpy.ops.file.cancel()
    yield


def test_blenders_gltf_dialogs_have_our_panel(window, tmp_path):
    add("capsule")
    path = tmp_path / "scene.gltf"
    options = {"filepath": str(path), "export_format": "GLTF_SEPARATE"}
    dialog = yield from open_dialog(window, bpy.ops.export_scene.gltf, "export glTF", **options)
    with dialog:
        assert dialogs.ANALYTIC_PT_exchange.poll(bpy.context)
        bpy.context.scene.analytic_exchange.gltf_colliders = True
        bpy.ops.file.execute()
    for _ in range(4):
        yield
    assert "KHR_implicit_shapes" in json.loads(path.read_text())["extensions"]
    dialog = yield from open_dialog(window, bpy.ops.import_scene.gltf, "import glTF")
    with dialog:
        assert dialogs.ANALYTIC_PT_exchange.poll(bpy.context)
        bpy.ops.file.cancel()
    yield


def test_what_blenders_usd_export_left_as_meshes_pops_up(window):
    before = yield from window.screenshot()
    yield from window.move_mouse((300, 300))
    usd_hook.notes.put(["'Tube' left as a mesh: its ends are open"])
    assert dialogs.show_notes() is None
    after = yield from window.screenshot("USD notes")
    assert (after != before).any()
    yield from window.press("ESC")
