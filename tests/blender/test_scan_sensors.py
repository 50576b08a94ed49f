"""Scan as a sensor: beams, noise, intensity, labels and files."""

import json
import tracemalloc

import bpy
import numpy as np
import pytest
from checkout import ROOT

import analytic_primitives as ap
from analytic_primitives.addon.blender.scanning import scan as scanning
from analytic_primitives.addon.blender.scanning.presets import PRESETS
from support.scenes import add, add_cube, instance_collection, link_new, scatter
from support.tools import active, add_floor, attribute

SAMPLES = ROOT.parent / "shared/samples"
SMALL = {"channels": 5, "steps": 36}


@pytest.fixture
def lidar():
    """In the middle of a ball, so that every ray has a point."""
    add(ap.sphere((0, 0, 0), 10), "Sky", segments=8)
    return link_new("Lidar")


def one_frame(sensor, **settings):
    (points,) = ap.scan(sensor, **settings)
    return points


def angles(points):
    """In degrees: the elevation and the azimuth of each."""
    x, y, z = points["position"].T.astype(float)
    return np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]).T


def material(color):
    made = bpy.data.materials.new("Paint")
    if made.node_tree:
        made.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = *color, 1
    else:
        made.diffuse_color = *color, 1
    return made


def test_a_beam_table_turns_each_channel_by_its_offset(lidar):
    table = {"elevations": np.radians([5, -10]), "azimuth_offsets": np.radians([2, -3])}
    points = one_frame(lidar, steps=3, **table)
    expected = [(-10, -3), (-10, 117), (-10, -123), (5, 2), (5, 122), (5, -118)]
    np.testing.assert_allclose(angles(points), expected, atol=1e-4)
    assert points["channel"].tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.skipif(not (SAMPLES / "VLP-32C.yml").exists(), reason="needs the sample files")
def test_the_vlp_32c_preset_is_its_calibration_file(lidar):
    bpy.ops.analytic.scan(sensor="Lidar", beam_file=str(SAMPLES / "VLP-32C.yml"), steps=8)
    from_file = attribute(active(), "position")
    np.testing.assert_allclose(
        one_frame(lidar, preset="VLP_32C", steps=8)["position"], from_file, atol=1e-4
    )
    np.testing.assert_allclose(angles({"position": from_file})[0], (-25, -1.4), atol=1e-3)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_brings_its_steps_and_its_range(name, lidar):
    preset = PRESETS[name]
    bpy.data.objects["Sky"].scale = (0.099 * preset.max_distance,) * 3
    bpy.ops.analytic.scan(sensor="Lidar", preset=name)
    assert len(active().data.vertices) == len(preset.elevations) * preset.steps
    assert len(preset.elevations) == int(name.split("_")[1].rstrip("CE"))
    bpy.data.objects["Sky"].scale *= 1.02
    assert not len(one_frame(lidar, preset=name, steps=4)["ray"])


def test_any_directions_turn_with_the_sensor(lidar, tmp_path):
    lidar.rotation_euler.z, lidar.scale = np.pi / 2, (3, 2, 1)
    np.save(tmp_path / "rays.npy", directions := [(2, 0, 0), (0, 0, -1)])
    bpy.ops.analytic.scan(sensor="Lidar", beam_file=str(tmp_path / "rays.npy"))
    for found in (
        one_frame(lidar, directions=directions)["position"],
        attribute(active(), "position"),
    ):
        np.testing.assert_allclose(found, [(0, 10, 0), (0, 0, -10)], atol=1e-5)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, -2, 1), (1, 1, -1)])
def test_a_mirrored_lidar_scans_the_mirror_image(scale, lidar):
    plain = one_frame(lidar, elevation_max=0.1, **SMALL)["position"]
    lidar.scale = scale
    mirrored = one_frame(lidar, elevation_max=0.1, **SMALL)["position"]
    np.testing.assert_allclose(mirrored, plain * np.sign(scale), atol=1e-5)


def test_noise_and_dropout_follow_their_seed(lidar, monkeypatch):
    options = {"channels": 20, "steps": 500, "range_noise": 0.05, "dropout": 0.25, "frame_end": 2}
    first, second = ap.scan(lidar, **options)
    errors = first["distance"] - 10
    assert (len(errors), errors.std(), errors.mean()) == (
        pytest.approx(7500, abs=150),
        pytest.approx(0.05, rel=0.03),
        pytest.approx(0, abs=0.002),
    )
    np.testing.assert_allclose(
        np.linalg.norm(first["position"], axis=1), first["distance"], rtol=1e-6
    )
    assert first["ray"].tolist() != second["ray"].tolist()
    monkeypatch.setattr(scanning, "FEWEST_A_STEP", 77)
    options["frame_start"] = 2
    np.testing.assert_array_equal(one_frame(lidar, **options)["position"], second["position"])
    assert one_frame(lidar, seed=1, **options)["ray"].tolist() != second["ray"].tolist()


def test_intensity_is_incidence_times_colour():
    floor = add_floor(100)
    floor.data.materials.append(material((0.5, 0.5, 0.5)))
    add(ap.sphere((5, 0, 1), 1), segments=8).color = 0, 1, 0, 1
    ap.add_set(ap.sphere([(0, 5, 1), (0, -5, 1)], 1), [(1, 0, 0), (0, 0, 1)])
    source = add_cube((0, 0, -9))
    source.data.materials.append(material((0.9, 0.9, 0.9)))
    source.data.materials.append(material((0.2, 0.2, 0.2)))
    source.data.polygons.foreach_set("material_index", [1] * 6)
    holder = link_new("Holder", bpy.data.meshes.new("Point"), (-5, 0, 10))
    holder.data.vertices.add(1)
    scatter(holder, source, False)
    holder.location.z = 1
    directions = [(0, 0, -1), (3, 0, -4), (1, 0, 0), (0, 1, 0), (0, -1, 0), (-1, 0, 0)]
    points = one_frame(link_new("Lidar", None, (0, 0, 1)), directions=directions)
    np.testing.assert_allclose(
        points["intensity"], [0.5, 0.4, 0.7152, 0.2126, 0.0722, 0.2], atol=1e-6
    )


def test_each_instance_keeps_an_id_of_its_own():
    holder = link_new("Holder", bpy.data.meshes.new("Row"))
    holder.data.from_pydata([(0, 0, 0), (3, 0, 0)], [], [])
    scatter(holder, source := add_cube((0, 50, 0), name="Source"), True)
    first = instance_collection([add(ap.sphere((0, 0, 0), 1), "Ball")], (6, 0, 0))
    second = link_new("Second", None, (9, 0, 0))
    second.instance_type, second.instance_collection = "COLLECTION", first.instance_collection
    first.driver_add("hide_viewport").driver.expression = "frame == 1"
    source.driver_add("scale", 2).driver.expression = "frame"
    directions = [(x + step, 0, -20) for x in (0, 3, 6, 9) for step in (0, 0.1)]
    one, two = ap.scan(link_new("Lidar", None, (0, 0, 20)), directions=directions, frame_end=2)
    assert one["instance_id"].tolist() == [0, 0, 1, 1, 2, 2]
    assert two["instance_id"].tolist() == [0, 0, 1, 1, 3, 3, 2, 2]
    assert two["object_names"][two["instancer_id"]][::2].tolist() == ["Holder"] * 2 + [
        "Instancer",
        "Second",
    ]


def test_the_first_frame_has_its_own_values(lidar):
    for frame, x in ((1, -4), (3, 4)):
        lidar.location.x = x
        lidar.keyframe_insert("location", frame=frame)
    frames = ap.scan(lidar, frame_start=1, frame_end=3, **SMALL)
    assert [points["sensor_matrix"][0, 3] for points in frames] == [-4, 0, 4]


def test_the_root_of_an_import_is_no_carrier_unless_it_is_named(lidar, capfd):
    root, car, wheel = link_new("Root"), link_new("Car"), add(ap.sphere((0, 0, 0), 1), "Wheel")
    bpy.data.objects["Sky"].parent = car.parent = root
    lidar.parent = wheel.parent = car

    def seen(**settings):
        bpy.ops.analytic.scan(sensor="Lidar", **SMALL, **settings)
        names = np.array(active()["object_names"])[attribute(active(), "object_id").astype(int)]
        return set(names), active()["ignored"]

    assert seen() == ({"Wheel"}, "")
    assert seen(carrier="Car") == ({"Sky"}, "1 with the carrier 'Car'")
    assert seen(carrier="Root") == (set(), "2 with the carrier 'Root'")
    car.keyframe_insert("location")
    assert seen() == ({"Sky"}, "1 with the carrier 'Car'")


def test_frames_are_written_as_ply_that_blender_reads_and_as_npz(lidar, tmp_path):
    bpy.data.objects["Sky"].name = name = 'Ciel "é"\nend_header'
    options = {"frame_start": 9, "frame_end": 10, "range_noise": 0.125, **SMALL}
    expected = list(ap.scan(lidar, **options))
    for path in ("new/a_##.ply", "b.npz"):
        bpy.ops.analytic.scan(sensor="Lidar", filepath=str(tmp_path / path), **options)
    written = sorted(
        str(p.relative_to(tmp_path).as_posix()) for p in tmp_path.rglob("*") if p.is_file()
    )
    assert written == ["b0009.npz", "b0010.npz", "new/a_09.ply", "new/a_10.ply"]
    assert len(bpy.data.objects) == 2 and bpy.context.scene.frame_current == 1
    with np.load(tmp_path / "b0010.npz") as arrays:
        assert arrays.keys() == expected[1].keys()
        for key, column in expected[1].items():
            np.testing.assert_array_equal(arrays[key], column)
    bpy.ops.wm.ply_import(filepath=str(tmp_path / "new/a_09.ply"))
    for key in ("position", "distance", "intensity", "object_id", "instance_id", "ray"):
        np.testing.assert_array_equal(attribute(active(), key), expected[0][key])
    lines = (tmp_path / "new/a_09.ply").read_bytes().split(b"\n")
    assert [
        json.loads(line.split(b" ", 2)[2])
        for line in lines
        if line.startswith(b"comment object_names")
    ] == [name, "Lidar"]


@pytest.mark.slow
def test_writing_files_takes_no_more_memory_for_more_frames(lidar, tmp_path):
    def peak(count):
        tracemalloc.start()
        path = str(tmp_path / "#.npz")
        bpy.ops.analytic.scan(sensor="Lidar", channels=16, filepath=path, frame_end=count)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)
    assert peak(60) < 1.5 * peak(15)  # Keeping the frames would make it four times as much.


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"dropout": 1.5}, "dropout must be from 0 to 1"),
        ({"range_noise": -1}, "range_noise must be finite, not negative"),
        ({"seed": -1}, "seed must be at least 0"),
        ({"carrier": "Nobody"}, "carrier must name an object"),
        ({"beam_file": "missing.csv"}, "Cannot read 'missing.csv': No such file"),
        ({"beam_file": "a.csv", "preset": "VLP_16"}, "give only one of preset, beam_file"),
        ({"filepath": "scan.las"}, "filepath must end in .ply or .npz"),
        ({"filepath": "//scan.ply"}, "relative to a file that is not saved"),
        ({"filepath": f"{__file__}/scan.ply"}, "Cannot write"),
    ],
)
def test_bad_options_are_refused_and_change_nothing(settings, words, lidar):
    bpy.context.scene.frame_set(7)
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.analytic.scan(sensor="Lidar", frame_start=1, frame_end=2, **SMALL, **settings)
    assert len(bpy.data.objects) == 2 and bpy.context.scene.frame_current == 7


def test_bad_arguments_are_refused_at_the_call(lidar):
    for settings, words in (
        ({"elevations": [-15, 15]}, "elevations must be within pi/2 radians of zero, but row 0"),
        ({"elevations": [0, 1], "azimuth_offsets": [0, 1, 2]}, "an azimuth offset for each"),
        (
            {"directions": [(1, 0, 0), (0, 0, 0)]},
            "directions must be finite and not zero, but row 1",
        ),
        ({"preset": "VLP"}, "preset must be one of VLP_16"),
        ({"steps": 1.5}, "steps must be a whole number"),
    ):
        with pytest.raises(ValueError, match=words):
            ap.scan(lidar, **settings)
    with pytest.raises(TypeError, match="no option 'noise'"):
        ap.scan(lidar, noise=1)
