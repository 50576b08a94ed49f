"""Reads a LiDAR's beams from the files that makers and users keep them in."""

import csv
import json
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..geometry.arrays import Float64Array

LARGEST_TEXT = 2**27
ELEVATION, AZIMUTH = "elev|vert|altitude", "azim|horiz"


class BeamTable(NamedTuple):
    """In radians. An offset is anticlockwise about Z."""

    elevations: Float64Array
    azimuth_offsets: Float64Array


def read_beams(path: Path) -> BeamTable | Float64Array:
    """A table of beams that spin, or else (N, 3) directions."""
    readers = {".yml": _velodyne, ".yaml": _velodyne, ".json": _ouster, ".csv": _columns}
    suffix = path.suffix.lower()
    try:
        if suffix == ".npy":
            return np.asarray(np.load(path), float)
        if suffix not in readers:
            raise ValueError(f"it must end in {', '.join(readers)} or .npy")
        if path.stat().st_size > LARGEST_TEXT:
            raise ValueError(f"it is over {LARGEST_TEXT >> 20} MB. Save the directions as .npy")
        return readers[suffix](path.read_text("utf-8-sig"))
    except OSError as error:
        raise ValueError(f"Cannot read {path.name!r}: {error.strerror}") from None
    except UnicodeError:
        raise ValueError(f"Cannot read {path.name!r}: it is not UTF-8 text") from None
    except (ValueError, TypeError, EOFError, csv.Error) as error:
        raise ValueError(f"Cannot read {path.name!r}: {error}") from None


def _velodyne(text: str) -> BeamTable:
    """The calibration of ROS's Velodyne driver. Blender has no YAML parser."""
    text = re.sub(r"#.*", "", text)
    elevations, offsets = (
        np.array(re.findall(rf"\b{key}[\"']?\s*:\s*[\"']?([^\s,}}\"']*)", text), float)
        for key in ("vert_correction", "rot_correction")
    )
    if not 0 < len(elevations) == len(offsets):
        raise ValueError("each laser must have a vert_correction and a rot_correction")
    stated = re.search(r"\bnum_lasers[\"']?\s*:\s*(\d+)", text)
    if stated and int(stated[1]) != len(elevations):
        raise ValueError(f"num_lasers is {stated[1]}, but it lists {len(elevations)}")
    return BeamTable(elevations, offsets)


def _ouster(text: str) -> BeamTable:
    metadata = json.loads(text)
    beams = metadata.get("beam_intrinsics", metadata) if isinstance(metadata, dict) else {}
    keys = "beam_altitude_angles", "beam_azimuth_angles"
    if not all(key in beams for key in keys):
        raise ValueError(f"it must have {' and '.join(keys)}")
    elevations, offsets = (np.radians(np.array(beams[key], float)) for key in keys)
    return BeamTable(elevations, -offsets)


def _columns(text: str) -> BeamTable | Float64Array:
    """Angles are in degrees, and azimuths run clockwise, as in makers' manuals."""
    lines = text.splitlines()
    for number, line in enumerate(lines):
        delimiter = max(",;\t", key=line.count)
        names = [name.strip().lower() for name in next(csv.reader([line], delimiter=delimiter), [])]
        if places := _wanted_columns(names):
            rows = enumerate(csv.reader(lines[number + 1 :], delimiter=delimiter), number + 2)
            filled = [(at, row) for at, row in rows if "".join(row).strip()]
            for at, row in filled:
                if "".join(row[len(names) :]).strip():
                    raise ValueError(f"line {at} has more cells than there are columns")
            table = np.array([[_number(row, p, at) for p in places] for at, row in filled])
            table = table.reshape(-1, len(places))
            if len(places) == 3:
                return table
            is_degrees = ["rad" not in names[place] for place in places]
            elevations, *offsets = np.where(is_degrees, np.radians(table), table).T
            return BeamTable(elevations, -offsets[0] if offsets else np.zeros(len(table)))
    raise ValueError("no line names the columns: elevation and azimuth, or x, y and z")


def _wanted_columns(names: list[str]) -> list[int]:
    if {"x", "y", "z"} <= set(names):
        return [names.index(axis) for axis in "xyz"]
    up, across = (
        [at for at, name in enumerate(names) if re.match(words, name)]
        for words in (ELEVATION, AZIMUTH)
    )
    if len(up) > 1 or len(across) > 1:
        raise ValueError(f"more than one column could be the same angle: {', '.join(names)}")
    others = [name for at, name in enumerate(names) if at not in (*up, *across)]
    if up and not across and any(re.search("offset|angle|deg|rot|yaw", name) for name in others):
        raise ValueError(f"name the column of azimuth offsets 'azimuth', among {', '.join(names)}")
    return up + across if up else []


def _number(row: list[str], place: int, line: int) -> float:
    cell = row[place] if place < len(row) else ""
    try:
        return float(
            cell.strip().removesuffix("°").replace("\N{MINUS SIGN}", "-").replace(",", ".")
        )
    except ValueError:
        raise ValueError(f"line {line} has {cell!r} where a number should be") from None
