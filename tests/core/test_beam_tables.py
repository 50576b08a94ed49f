import json

import numpy as np
import pytest

from analytic_primitives.addon.formats.beam_tables import read_beams

# In degrees. The azimuths are clockwise, as makers give them.
ELEVATIONS, AZIMUTHS = [-25.0, 1.5], [1.4, -4.2]
(UP_0, UP_1), (TURN_0, TURN_1) = np.radians(ELEVATIONS).tolist(), (-np.radians(AZIMUTHS)).tolist()
OUSTER = {"beam_altitude_angles": ELEVATIONS, "beam_azimuth_angles": AZIMUTHS}
FILES = {
    "block.yml": f"# rot_correction: 9\nlasers:\n  - laser_id: 0\n    rot_correction: {TURN_0}\n"
    f"    vert_correction: {UP_0}  # low\n"
    f"  - vert_correction: {UP_1}\n    rot_correction: {TURN_1}\n",
    "flow.YAML": f"lasers:\n- {{rot_correction: {TURN_0}, vert_correction: {UP_0},\n"
    f"  vert_offset_correction: 0.1}}\n"
    f"- {{rot_correction: {TURN_1}, vert_correction: {UP_1}}}\nnum_lasers: 2",
    "flat.json": json.dumps(OUSTER),
    "nested.json": json.dumps({"beam_intrinsics": OUSTER}),
    "plain.csv": "Channel,Elevation,Azimuth\n1,-25,1.4\n2,1.5,-4.2\n",
    "spreadsheet.csv": "\ufeffMy sensor;;\r\n;;\r\nAzimuth offset (°);Elevation (°);\r\n"
    "1,4;-25;\r\n;;\r\n-4,2;1,5;\r\n",
    "typed.csv": '"vertical angle"\thorizontal angle\n \N{MINUS SIGN}25°\t+1.4°\n1.5\t-4.2',
    "radians.csv": f"elevation_rad,azimuth_rad\n{UP_0},{-TURN_0}\n{UP_1},{-TURN_1}",
}


@pytest.mark.parametrize("name", FILES)
def test_each_form_gives_the_same_beams(name, tmp_path):
    (tmp_path / name).write_bytes(FILES[name].encode())
    np.testing.assert_allclose(read_beams(tmp_path / name), [(UP_0, UP_1), (TURN_0, TURN_1)])


def test_directions(tmp_path):
    (tmp_path / "rays.csv").write_text("z,x,y\n3,1,2\n")
    assert read_beams(tmp_path / "rays.csv").tolist() == [[1, 2, 3]]


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.txt", b"1", "must end in .yml"),
        ("a.csv", b"1,2\n3,4", "no line names the columns"),
        ("a.csv", b"elevation,azimuth\n1,2\n3,n/a", "line 3 has 'n/a' where a number"),
        ("a.csv", b"elevation,azimuth\n1,5,2,5", "line 2 has more cells than"),
        ("a.csv", b"elevation,offset\n1,2", "name the column of azimuth offsets"),
        ("a.csv", "elevation\n1".encode("utf-16"), "not UTF-8"),
        ("a.yml", b"lasers:\n- vert_correction: 1", "each laser must have"),
        ("a.yml", b"num_lasers: 2\nvert_correction: 1\nrot_correction: 0", "num_lasers is 2"),
        ("a.json", b"[1]", "must have beam_altitude_angles"),
        ("a.json", b"{", "Expecting property name"),
        ("a.npy", b"", "No data left"),
    ],
)
def test_a_fault_is_named(name, data, words, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(ValueError, match=f"Cannot read '{name}': .*{words}"):
        read_beams(tmp_path / name)
