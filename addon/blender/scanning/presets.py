"""The nominal beams of some common LiDARs. A unit's own calibration differs a little."""

from typing import NamedTuple


class Preset(NamedTuple):
    label: str
    elevations: tuple[float, ...]  # in degrees
    steps: int  # at ten turns a second
    max_distance: float  # in metres
    azimuth_offsets: tuple[float, ...] = (0.0,)  # in degrees, anticlockwise


def _evenly(low: float, high: float, count: int) -> tuple[float, ...]:
    return tuple(low + (high - low) * step / (count - 1) for step in range(count))


# fmt: off
_VLP_32C_ELEVATIONS = (
    -25, -15.639, -11.31, -8.843, -7.254, -6.148, -5.333, -4.667, -4, -3.667, -3.333, -3, -2.667,
    -2.333, -2, -1.667, -1.333, -1, -0.667, -0.333, 0, 0.333, 0.667, 1, 1.333, 1.667, 2.333, 3.333,
    4.667, 7, 10.333, 15,
)
# fmt: on
_VLP_32C_OFFSETS = (-1.4, 1.4) * 3 + (-4.2, -1.4, 1.4, 4.2) * 5 + (-1.4, 1.4) * 3

PRESETS = {
    "VLP_16": Preset("Velodyne VLP-16", _evenly(-15, 15, 16), 1800, 100),
    "VLP_32C": Preset("Velodyne VLP-32C", _VLP_32C_ELEVATIONS, 1800, 200, _VLP_32C_OFFSETS),
    "HDL_32E": Preset("Velodyne HDL-32E", _evenly(-30.67, 10.67, 32), 2170, 100),
    "OS0_128": Preset("Ouster OS0-128", _evenly(-45, 45, 128), 1024, 50),
    "OS1_64": Preset("Ouster OS1-64", _evenly(-22.5, 22.5, 64), 1024, 120),
    "OS2_128": Preset("Ouster OS2-128", _evenly(-11.25, 11.25, 128), 1024, 240),
}
