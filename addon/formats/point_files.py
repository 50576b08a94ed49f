"""Writes labelled points as PLY or NPZ."""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

SUFFIXES = (".ply", ".npz")
# The names under which PLY's readers look for vectors.
PLY_VECTORS = {"position": ("x", "y", "z"), "normal": ("nx", "ny", "nz")}
PLY_TYPES = {"f": "float", "i": "int"}

Arrays = Mapping[str, NDArray[np.generic]]


def write_points(path: Path, columns: Arrays, notes: Arrays) -> None:
    """`columns` have a row for each point. The file is replaced only once the new one is whole."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            whole = Path(folder, f"points{path.suffix.lower()}")
            if whole.suffix == ".npz":
                np.savez(whole, **columns, **notes)  # type: ignore[arg-type]
            else:
                _write_ply(whole, columns, notes)
            whole.replace(path)
    except OSError as error:
        raise ValueError(f"Cannot write {str(path)!r}: {error.strerror}") from None


def _write_ply(path: Path, columns: Arrays, notes: Arrays) -> None:
    fields = {
        part: values
        for name, column in columns.items()
        for part, values in zip(PLY_VECTORS.get(name, [name]), np.atleast_2d(column.T), strict=True)
    }
    rows = np.rec.fromarrays(list(fields.values()))
    # A short line for each row of a note, since readers have small buffers. JSON keeps it ASCII.
    comments = [
        f"comment {name} {json.dumps(row)}" for name, note in notes.items() for row in note.tolist()
    ]
    properties = [
        f"property {PLY_TYPES[values.dtype.kind]} {name}" for name, values in fields.items()
    ]
    header = ["ply", "format binary_little_endian 1.0", *comments, f"element vertex {len(rows)}"]
    with path.open("wb") as file:
        file.write("\n".join([*header, *properties, "end_header", ""]).encode())
        rows.tofile(file)
