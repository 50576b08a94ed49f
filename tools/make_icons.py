"""Writes the toolbar's icons, which Blender takes as coloured triangles on a 255 x 255 grid."""

from collections.abc import Iterator
from itertools import pairwise
from math import cos, hypot, radians, sin
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "addon/ui/tools/icons"
# Blender's own habit: green adds, purple moves, and the rest is grey.
GREEN, DARK_GREEN = (148, 229, 174, 255), (96, 170, 122, 255)
PURPLE, LIGHT, GREY = (206, 178, 232, 255), (229, 229, 229, 255), (140, 140, 140, 255)

Point = tuple[float, float]
Part = tuple[list[Point], tuple[int, ...]]  # a convex polygon and its colour


def arc(x: float, y: float, width: float, height: float, start: int, stop: int) -> list[Point]:
    angles = map(radians, range(start, stop + 1, 15))
    return [(x + width * cos(angle), y + height * sin(angle)) for angle in angles]


def disc(x: float, y: float, radius: float) -> list[Point]:
    return arc(x, y, radius, radius, 0, 345)


def capsule(a: Point, b: Point, radius: float, heading: int) -> list[Point]:
    top = arc(*b, radius, radius, heading - 90, heading + 90)
    return top + arc(*a, radius, radius, heading + 90, heading + 270)


def line(points: list[Point], color: tuple[int, ...]) -> Iterator[Part]:
    for (x, y), (u, v) in pairwise(points):
        scale = 5 / hypot(u - x, v - y)
        dx, dy = (y - v) * scale, (u - x) * scale
        yield [(x - dx, y - dy), (u - dx, v - dy), (u + dx, v + dy), (x + dx, y + dy)], color


def cross(x: float, y: float, reach: float) -> list[Part]:
    across, up = [(x - reach, y), (x + reach, y)], [(x, y - reach), (x, y + reach)]
    return [*line(across, LIGHT), *line(up, LIGHT)]


GROUND = [*line([(30, 36), (226, 36)], LIGHT), *cross(48, 204, 24)]
ICONS: dict[str, list[Part]] = {
    "pick": [
        (capsule((80, 110), (150, 180), 50, 45), GREY),
        ([(126, 146), (126, 34), (156, 64)], LIGHT),
        ([(126, 146), (156, 64), (204, 66)], LIGHT),
    ],
    "capsule": [(capsule((140, 98), (140, 178), 50, 90), GREEN), *GROUND],
    "cylinder": [
        ([*arc(146, 72, 58, 24, 180, 360), (204, 190), (88, 190)], DARK_GREEN),
        (arc(146, 190, 58, 24, 0, 345), GREEN),
        *GROUND,
    ],
    "cone": [([*arc(140, 72, 72, 24, 180, 360), (140, 222)], GREEN), *GROUND],
    "box": [
        ([(70, 48), (180, 48), (180, 158), (70, 158)], GREEN),
        ([(70, 158), (180, 158), (220, 198), (110, 198)], DARK_GREEN),
        ([(180, 48), (220, 88), (220, 198), (180, 158)], DARK_GREEN),
        *GROUND,
    ],
    "sphere": [(disc(144, 122, 74), GREEN), *GROUND],
    "slide": [
        (arc(100, 30, 80, 80, 0, 180), GREY),
        (capsule((150, 136), (180, 188), 34, 60), PURPLE),
        *line(arc(100, 30, 124, 124, 90, 120), LIGHT),
        ([(20, 124), (58, 124), (38, 162)], LIGHT),
    ],
    "cursor": [
        (arc(128, 30, 100, 100, 0, 180), GREY),
        *line(arc(128, 140, 44, 44, 0, 360), (255, 150, 150, 255)),
        *cross(128, 140, 78),
    ],
    "measure": [
        (capsule((128, 90), (128, 166), 54, 90), GREY),
        *line([(20, 128), (236, 128)], LIGHT),
        (disc(74, 128, 17), LIGHT),
        (disc(182, 128, 17), LIGHT),
    ],
}


def encoded(parts: list[Part]) -> bytes:
    corners, colors = bytearray(), bytearray()
    for (first, *rest), color in parts:
        for pair in pairwise(rest):
            corners.extend(round(part) for point in (first, *pair) for part in point)
            colors.extend(color * 3)
    return b"VCO\0\xff\xff\0\0" + corners + colors


if __name__ == "__main__":
    for name, icon in ICONS.items():
        (FOLDER / f"{name}.dat").write_bytes(encoded(icon))
