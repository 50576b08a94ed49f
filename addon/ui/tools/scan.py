"""The Scan operator."""

from contextlib import closing
from dataclasses import fields
from functools import partial
from math import inf, radians
from time import perf_counter
from typing import Annotated

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Event, Object

from ...blender.scanning.presets import PRESETS
from ...blender.scanning.settings import CHANNELS, CUSTOM, ELEVATION, STEPS, ScanSettings
from ...blender.tools.context import Context
from ..base_operator import BaseOperator
from ..bases import Outcome
from ..events import NAVIGATION
from ..properties import colliders_property
from ..selection import show_added
from ..wording import show_keys

SECONDS_A_TURN = 0.1
UNSAVED = {"SKIP_SAVE"}
PATH_OPTIONS = {"PATH_SUPPORTS_BLEND_RELATIVE"}
# A LiDAR model has its own, unless they are given.
OF_MODEL = ("steps", "max_distance")
# Blender shows the largest float as inf. A saved preset could not read a true one back.
LARGEST_FLOAT = 3.4028234663852886e38


def _follow_model(options: "ANALYTIC_OT_scan", context: Context) -> None:
    """In the dialog, a model fills in its fields."""
    if options.show_progress and (model := PRESETS.get(options.preset)):
        reach = model.max_distance / context.scene.unit_settings.scale_length
        options.steps = model.steps
        options.max_distance = reach if options.pattern == "LIDAR" else LARGEST_FLOAT


def _count(name: str, description: str, default: int, saved: bool = True) -> object:
    return IntProperty(
        name=name,
        description=description,
        default=default,
        soft_min=1,
        options={"ANIMATABLE" if saved else "SKIP_SAVE"},
    )


def _elevation(name: str, default: float) -> object:
    return FloatProperty(
        name=name,
        description="Above the sensor's XY plane",
        subtype="ANGLE",
        default=default,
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
            update=_follow_model,
        ),
    ]
    width: Annotated[int, _count("Width", "In pixels. By default the render's", 1920, saved=False)]
    height: Annotated[
        int, _count("Height", "In pixels. By default the render's", 1080, saved=False)
    ]
    preset: Annotated[
        str,
        EnumProperty(
            name="Model",
            items=[
                (CUSTOM, "Custom", "Evenly spread channels, or those of a file"),
                *(
                    (name, preset.label, "Its nominal beams and range")
                    for name, preset in PRESETS.items()
                ),
            ],
            update=_follow_model,
        ),
    ]
    beam_file: Annotated[
        str,
        StringProperty(
            name="Beam Table",
            description="A Velodyne .yml, an Ouster .json, a .csv of elevation and azimuth in"
            " degrees, or any directions as a .csv of x, y and z or a .npy",
            subtype="FILE_PATH",
            options=PATH_OPTIONS,
        ),
    ]
    channels: Annotated[
        int, _count("Channels", "Beams, spread evenly over the elevations", CHANNELS)
    ]
    steps: Annotated[int, _count("Steps", "Rays that each channel casts in one turn", STEPS)]
    elevation_min: Annotated[float, _elevation("Elevation Min", -ELEVATION)]
    elevation_max: Annotated[float, _elevation("Max", ELEVATION)]
    min_distance: Annotated[float, FloatProperty(name="Distance Min", unit="LENGTH", soft_min=0)]
    max_distance: Annotated[
        float, FloatProperty(name="Max", unit="LENGTH", soft_min=0, default=LARGEST_FLOAT)
    ]
    range_noise: Annotated[
        float,
        FloatProperty(
            name="Range Noise",
            description="The standard deviation of each distance's error",
            unit="LENGTH",
            soft_min=0,
            precision=3,
        ),
    ]
    dropout: Annotated[
        float,
        FloatProperty(
            name="Dropout",
            description="The share of rays that give no point",
            subtype="FACTOR",
            soft_min=0,
            soft_max=1,
        ),
    ]
    seed: Annotated[int, IntProperty(name="Seed", description="Of noise and dropout", soft_min=0)]
    frame_start: Annotated[int, IntProperty(name="Frame Start", options=UNSAVED)]
    frame_end: Annotated[int, IntProperty(name="End", options=UNSAVED)]
    frame_step: Annotated[int, _count("Step", "From one scanned frame to the next", 1)]
    filepath: Annotated[
        str,
        StringProperty(
            name="Save To",
            description="Write each frame to a .ply or .npz file, and make no object. # stands for"
            " the frame",
            subtype="FILE_PATH",
            options=UNSAVED | PATH_OPTIONS,
        ),
    ]
    separate: Annotated[
        bool, BoolProperty(name="Object per Frame", description="Make a cloud for each frame")
    ]
    ignore_carrier: Annotated[
        bool,
        BoolProperty(
            name="Ignore Carrier",
            description="Pass through what the sensor rides on, and all else that it carries",
            default=True,
        ),
    ]
    carrier: Annotated[
        str,
        StringProperty(
            name="Carrier",
            description="By default the sensor's topmost parent that has geometry or is animated",
            options=UNSAVED,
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
        if self.pattern == "CAMERA":
            rays = ["width height"]
        elif self.preset == CUSTOM:
            even = ["channels steps", "elevation_min elevation_max"]
            rays = ["preset", "beam_file", *(["steps"] if self.beam_file else even)]
        else:
            rays = ["preset", "steps"]
        for group in (
            *rays,
            "min_distance max_distance",
            "range_noise dropout seed",
            "frame_start frame_end frame_step",
            "filepath",
            "" if self.filepath else "separate",
            "colliders ignore_carrier",
        ):
            column = layout.column(align=True)
            for name in group.split():
                column.prop(self, name)
        column = layout.column()
        column.active = self.ignore_carrier
        column.prop_search(self, "carrier", context.scene, "objects")

    def run(self, context: Context) -> Outcome:
        from ...blender.scanning.outputs import Clouds, Files
        from ...blender.scanning.scan import Scan

        sensor = self._sensor(context)
        self._scan = scan = Scan(context, sensor, self._settings())
        self._output = (
            Files(self.filepath, len(scan.frames))
            if self.filepath
            else Clouds(scan, sensor, context.collection, self.separate)
        )
        self._steps, self._count = scan.steps(), 0
        if not self.show_progress:
            with closing(self._steps):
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
        sensor = self._sensor(context)
        if sensor.type == "CAMERA" and not any(
            map(self._is_given, ("pattern", "preset", "beam_file"))
        ):
            self.pattern = "CAMERA"  # The last scan's beams are remembered too.
        filled = self._settings().filled_in(sensor, context.scene)
        self.sensor = sensor.name
        for name in ("pattern", "width", "height", "frame_start", "frame_end", *OF_MODEL):
            setattr(self, name, getattr(filled, name))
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
        for share, frame in self._steps:
            if frame:
                self._count += len(frame.points["ray"])
                self._output.add(frame)
            if perf_counter() > until:
                show_keys(context, {"EVENT_ESC": "Cancel"}, progress=share)
                return True
        ignored = ", ".join(self._scan.ignored())
        if clouds := self._output.finish(ignored):
            show_added(context, clouds)
        note = f". Objects ignored: {ignored}" if ignored else ""
        self.report({"INFO"}, f"Scanned {self._count:,} points{note}")
        return False

    def _is_given(self, name: str) -> bool:
        """Not merely remembered from the last scan."""
        return bool(self.properties.is_property_set(name))

    def _settings(self) -> ScanSettings:
        names = {field.name for field in fields(ScanSettings)} & type(self).__annotations__.keys()
        is_held = partial(self.properties.is_property_set, ghost=False)  # given or remembered
        given = {name: getattr(self, name) for name in filter(is_held, names)}
        if self.preset != CUSTOM:
            given = {
                n: value for n, value in given.items() if n not in OF_MODEL or self._is_given(n)
            }
            if self.show_progress:  # The dialog hides it then.
                given.pop("beam_file", None)
        return ScanSettings(**given)

    def _sensor(self, context: Context) -> Object:
        from ...blender.scanning.outputs import SENSOR_PROPERTY

        scene, active = context.scene, context.view_layer.objects.active
        # After a scan, its cloud is active.
        if active and (name := active.get(SENSOR_PROPERTY)) is not None:
            active = scene.objects.get(str(name))
        sensor = scene.objects.get(self.sensor) if self.sensor else active or scene.camera
        if sensor is None:
            raise ValueError(f"sensor must name an object in the scene, not {self.sensor!r}")
        return sensor
