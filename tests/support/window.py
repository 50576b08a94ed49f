"""Drives the real window: sets views, sends events and takes screenshots."""

import io
import os
from contextlib import redirect_stderr
from pathlib import Path
from unittest.mock import patch

import bpy
import numpy as np
from mathutils import Vector
from PIL import Image, ImageGrab

import analytic_primitives as ap
from analytic_primitives.addon.blender.queries.view import View
from analytic_primitives.addon.drawing import viewport

# Blender's viewport anti-aliasing takes eight frames to settle.
SETTLING_FRAMES = 9
DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
KEYS = {" ": "SPACE", ".": "PERIOD", "-": "MINUS", "/": "SLASH"} | dict(
    zip("0123456789", DIGITS, strict=True)
)


def keep_picture(name, pixels):
    """Saves a picture to look at, if SCREENSHOTS names a folder."""
    if "SCREENSHOTS" in os.environ:
        image = Image.fromarray(np.round(pixels[::-1] * 255).astype(np.uint8))
        image.save(Path(os.environ["SCREENSHOTS"], f"{name}.png"))


def exact_drawing_off():
    """While this lasts, the draw handler draws nothing, and leaves Blender's stand-ins bare."""
    return patch.object(viewport, "draw", lambda *_: None)


class Window:
    @classmethod
    def fresh(cls):
        """An empty scene in one viewport that fills the window, with nothing over it."""
        preferences = bpy.context.preferences
        preferences.view.ui_scale, preferences.view.smooth_view = 1.0, 0
        preferences.view.filebrowser_display_type = "WINDOW"
        preferences.system.use_studio_light_edit = False
        preferences.system.viewport_aa = "8"
        bpy.ops.wm.read_homefile(use_empty=True)
        yield
        window = cls()
        with window.context():
            bpy.ops.screen.screen_full_area()
        yield
        space = window.space
        space.show_region_toolbar = space.show_region_tool_header = False
        space.show_region_header = space.show_gizmo = space.overlay.show_overlays = False
        bpy.context.scene.render.dither_intensity = 0
        window.look_at((0, 0, 0), (4, -6, 3))
        yield from window.move_mouse((5, 5))
        return window

    def checked(self, steps):
        """Blender only prints what a handler or a panel raises, so this fails the test for it."""
        with redirect_stderr(io.StringIO()) as errors:
            yield from steps
        assert "Traceback" not in errors.getvalue(), errors.getvalue()

    def __init__(self, number=0):
        self.number = number

    @property
    def window(self):
        return bpy.context.window_manager.windows[self.number]

    @property
    def area(self):
        areas = [area for area in self.window.screen.areas if area.type == "VIEW_3D"]
        return max(areas, key=lambda area: area.width * area.height)

    @property
    def regions(self):
        return [region for region in self.area.regions if region.type == "WINDOW"]

    @property
    def region(self):
        return self.regions[-1]

    @property
    def space(self):
        return self.area.spaces.active

    def context(self, region=None):
        return bpy.context.temp_override(
            window=self.window, area=self.area, region=region or self.region
        )

    def look_at(self, target, eye, projection="PERSP"):
        view, offset = self.space.region_3d, Vector(eye) - Vector(target)
        view.view_perspective, view.view_location = projection, target
        view.view_rotation, view.view_distance = offset.to_track_quat("Z", "Y"), offset.length

    def view(self, region=None):
        region = region or self.region
        return View.of_region(region, region.data)

    def pixel_of(self, point, region=None):
        region = region or self.region
        x, y, _, w = np.array(region.data.perspective_matrix) @ (*point, 1)
        return (x / w + 1) / 2 * region.width, (y / w + 1) / 2 * region.height

    def pick(self, point, region=None):
        """The name of what `ap.pick` finds where a world point is shown."""
        with self.context(region):
            hit = ap.pick(bpy.context, self.pixel_of(point, region))
        return hit and hit.object.name

    def redraw(self, frames=2):
        for _ in range(frames):
            self.area.tag_redraw()
            yield

    def screenshot(self, name=None, region=None):
        """The region as sRGB from 0 to 1, bottom row first."""
        is_smoothed = bpy.context.preferences.system.viewport_aa != "OFF"
        yield from self.redraw(SETTLING_FRAMES if is_smoothed else 3)
        screen = ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")
        region = region or self.region
        x, y = self.window.x + region.x, self.window.y + region.y
        pixels = np.asarray(screen)[::-1][y : y + region.height, x : x + region.width]
        if name:
            keep_picture(name, pixels / 255)
        return pixels / 255

    def event(self, kind, value, pixel=None, region=None, **modifiers):
        if pixel is not None:
            region = region or self.region
            self.mouse = {"x": region.x + int(pixel[0]), "y": region.y + int(pixel[1])}
        self.window.event_simulate(kind, value, **self.mouse, **modifiers)
        yield

    def move_mouse(self, pixel, region=None, **modifiers):
        yield from self.event("MOUSEMOVE", "NOTHING", pixel, region, **modifiers)
        yield

    def press(self, key, **modifiers):
        yield from self.event(key, "PRESS", **modifiers)
        modifiers.pop("unicode", None)
        yield from self.event(key, "RELEASE", **modifiers)
        yield

    def click(self, pixel, region=None, **modifiers):
        yield from self.move_mouse(pixel, region)
        yield from self.press("LEFTMOUSE", **modifiers)

    def drag(self, start, end, **modifiers):
        yield from self.move_mouse((start[0] + 1, start[1]))
        yield from self.move_mouse(start)
        yield from self.event("LEFTMOUSE", "PRESS")
        for share in (0.25, 0.5, 1.0):
            yield from self.move_mouse(np.add(start, np.subtract(end, start) * share), **modifiers)
        yield from self.event("LEFTMOUSE", "RELEASE", **modifiers)
        yield

    def drag_along(self, pixels):
        first = np.array(pixels[0])
        yield from self.move_mouse(first + 1)
        yield from self.move_mouse(first)
        yield from self.event("LEFTMOUSE", "PRESS")
        for pixel in (first + 0.2 * (pixels[1] - first), *pixels[1:]):
            yield from self.move_mouse(pixel)
        yield from self.event("LEFTMOUSE", "RELEASE")
        yield

    def search(self, text):
        """Runs a command through F3."""
        yield from self.press("F3")
        yield from self.type(text)

    def type(self, text, end="RET"):
        for letter in text:
            yield from self.press(KEYS.get(letter, letter.upper()), unicode=letter)
        yield from self.press(end)

    def use_tool(self, name):
        with self.context():
            assert bpy.ops.wm.tool_set_by_id(name=name) == {"FINISHED"}
        yield from self.redraw()

    def show_interface(self):
        space = self.space
        space.show_region_toolbar = space.show_region_header = True
        space.show_region_tool_header = space.overlay.show_overlays = True
        yield from self.redraw()

    def whole_screenshot(self, name):
        """With the headers and the status bar. It is only kept, to look at."""
        if "SCREENSHOTS" in os.environ:
            yield from self.redraw(SETTLING_FRAMES)
            screen = ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).convert("RGB")
            keep_picture(name, np.asarray(screen)[::-1] / 255)
