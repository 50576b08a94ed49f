"""The Scan operator."""

from math import inf, radians
from time import perf_counter
from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Event, Object

from ...blender.tools.context import Context
from ...blender.typed import mesh_data
from ..base_operator import BaseOperator
from ..bases import Outcome
from ..events import NAVIGATION
from ..properties import colliders_property
from ..selection import show_added
from ..wording import show_keys

SECONDS_A_TURN = 0.1
UNSAVED = {"SKIP_SAVE"}


def _count(name: str, description: str, default: int, saved: bool = True) -> object:
    return IntProperty(
        name=name,
        description=description,
        default=default,
        soft_min=1,
        options={"ANIMATABLE" if saved else "SKIP_SAVE"},
    )


def _elevation(name: str, degrees: float) -> object:
    return FloatProperty(
        name=name,
        description="Above the sensor's XY plane",
        subtype="ANGLE",
        default=radians(degrees),
        soft_min=radians(-90),
        soft_max=radians(90),
    )


class ANALYTIC_OT_scan(BaseOperator):
    """Make a labelled point cloud of what a camera, or a LiDAR on any object, sees"""

    bl_idname = "analytic.scan"
    bl_label = "Scan to Point Cloud"
    bl_options = {"UNDO", "PRESET"}

    sensor: Annotated[
        str,
        StringProperty(
            name="Sensor",
            description="By default the active object, or else the scene's camera",
            options=UNSAVED,
        ),
    ]
    pattern: Annotated[
        str,
        EnumProperty(
            name="Pattern",
            items=[
                ("CAMERA", "Camera", "A ray through each pixel of a camera"),
                ("LIDAR", "LiDAR", "A fan of channels that spins about the sensor's Z axis"),
            ],
            options=UNSAVED,
        ),
    ]
    width: Annotated[int, _count("Width", "In pixels. By default the render's", 1920, saved=False)]
    height: Annotated[
        int, _count("Height", "In pixels. By default the render's", 1080, saved=False)
    ]
    channels: Annotated[int, _count("Channels", "Beams, spread evenly over the elevations", 64)]
    steps: Annotated[int, _count("Steps", "Rays that each channel casts in one turn", 2048)]
    elevation_min: Annotated[float, _elevation("Elevation Min", -22.5)]
    elevation_max: Annotated[float, _elevation("Max", 22.5)]
    min_distance: Annotated[float, FloatProperty(name="Distance Min", unit="LENGTH", soft_min=0)]
    max_distance: Annotated[
        float, FloatProperty(name="Max", unit="LENGTH", soft_min=0, default=inf)
    ]
    frame_start: Annotated[int, IntProperty(name="Frame Start", options=UNSAVED)]
    frame_end: Annotated[int, IntProperty(name="End", options=UNSAVED)]
    frame_step: Annotated[int, _count("Step", "From one scanned frame to the next", 1)]
    separate: Annotated[
        bool, BoolProperty(name="Object per Frame", description="Make a cloud for each frame")
    ]
    ignore_carrier: Annotated[
        bool,
        BoolProperty(
            name="Ignore Carrier",
            description="Pass through the sensor's topmost parent and all that it carries",
            default=True,
        ),
    ]
    colliders: Annotated[bool, colliders_property()]
    show_progress: Annotated[bool, BoolProperty(options={"HIDDEN", "SKIP_SAVE"})]

    def invoke(self, context: Context, _event: Event) -> Outcome:
        return self.attempt(lambda: self._open_dialog(context))

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop_search(self, "sensor", context.scene, "objects")
        layout.row().prop(self, "pattern", expand=True)
        lidar = ["channels steps", "elevation_min elevation_max"]
        for group in (
            *(["width height"] if self.pattern == "CAMERA" else lidar),
            "min_distance max_distance",
            "frame_start frame_end frame_step",
            "separate ignore_carrier colliders",
        ):
            column = layout.column(align=True)
            for name in group.split():
                column.prop(self, name)

    def run(self, context: Context) -> Outcome:
        from ...blender.tools.scanning import Scan

        self._scan = Scan(context, self._fill_in(context), self)
        self._steps = self._scan.steps()
        if not self.show_progress:
            self._advance(context, inf)
            return {"FINISHED"}
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self.as_bpy)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Outcome:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH" if event.type.startswith(NAVIGATION) else "RUNNING_MODAL"}
        return self.attempt(lambda: self._take_turn(context))

    def cancel(self, context: Context) -> None:
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        context.workspace.status_text_set(None)

    def _open_dialog(self, context: Context) -> Outcome:
        self._fill_in(context)
        self.show_progress = True
        return context.window_manager.invoke_props_dialog(
            self.as_bpy, width=340, confirm_text="Scan"
        )

    def _take_turn(self, context: Context) -> Outcome:
        is_running = False
        try:
            is_running = self._advance(context, perf_counter() + SECONDS_A_TURN)
        finally:
            if not is_running:
                self.cancel(context)
        return {"RUNNING_MODAL" if is_running else "FINISHED"}

    def _advance(self, context: Context, until: float) -> bool:
        """False once the scan is done."""
        for share in self._steps:
            if perf_counter() > until:
                show_keys(context, {"EVENT_ESC": "Cancel"}, progress=share)
                return True
        clouds = self._scan.clouds()
        show_added(context, clouds)
        count = sum(len(mesh_data(obj).vertices) for obj in clouds)
        self.report({"INFO"}, f"Scanned {count:,} points")
        return False

    def _fill_in(self, context: Context) -> Object:
        """Gives what was not set its default from the scene, and returns the sensor."""
        from ...blender.tools.scanning import SENSOR_PROPERTY

        scene, is_set = context.scene, self.properties.is_property_set
        active = context.view_layer.objects.active
        # After a scan, its cloud is active.
        if active and (name := active.get(SENSOR_PROPERTY)) is not None:
            active = scene.objects.get(str(name))
        sensor = scene.objects.get(self.sensor) if self.sensor else active or scene.camera
        if sensor is None:
            raise ValueError(f"sensor must name an object in the scene, not {self.sensor!r}")
        share = scene.render.resolution_percentage / 100
        start = self.frame_start if is_set("frame_start") else scene.frame_current
        defaults = {
            "sensor": sensor.name,
            "pattern": "CAMERA" if sensor.type == "CAMERA" else "LIDAR",
            "width": max(int(scene.render.resolution_x * share), 1),
            "height": max(int(scene.render.resolution_y * share), 1),
            "frame_start": start,
            "frame_end": start,
        }
        for name, value in defaults.items():
            if not is_set(name):
                setattr(self, name, value)
        return sensor
