import re

import bpy
import numpy as np
import pytest
from checkout import ROOT

import analytic_primitives as ap
from support.scenes import add, add_camera, add_cube
from support.sets import select_only
from support.tools import active, add_empty, add_floor, attribute, make_collider

SMALL = {"channels": 5, "steps": 36}


def scan(**settings):
    assert bpy.ops.analytic.scan(**settings) == {"FINISHED"}
    return active()


def names_in(cloud):
    return np.array(cloud["object_names"])[attribute(cloud, "object_id").astype(int)]


def test_a_lidar_gives_distances_normals_and_labels():
    add_floor(100).pass_index = 7
    add(ap.sphere((0, 5, 1), 1), "Ball", segments=8).pass_index = 9
    ap.add_set(ap.box([(0, 0, 50), (-4, 0, 1)], 1), name="Set")
    select_only(add_empty("Lidar", (0, 0, 1), (0, 0, np.pi / 2)))
    cloud = scan(**SMALL)
    ray, distance, names = attribute(cloud, "ray"), attribute(cloud, "distance"), names_in(cloud)
    points, normals = attribute(cloud, "position"), attribute(cloud, "normal")
    assert np.linalg.norm(points - (0, 0, 1), axis=1) == pytest.approx(distance, rel=1e-6)
    assert distance[ray < 36] == pytest.approx([1 / np.sin(np.pi / 8)] * 36)
    assert distance[ray == 72] == pytest.approx(4) and names[ray == 72] == "Ball"
    assert normals[names == "Ball"] == pytest.approx(points[names == "Ball"] - (0, 5, 1), abs=1e-6)
    labels = zip(names, attribute(cloud, "pass_index"), attribute(cloud, "element"), strict=True)
    assert set(labels) == {("Floor", 7, -1), ("Ball", 9, -1), ("Set", 0, 1)}
    ranged = attribute(scan(min_distance=3, max_distance=4.5, **SMALL), "distance")
    assert 3 <= ranged.min() <= ranged.max() <= 4.5


def test_a_camera_takes_the_render_size_and_frames_keep_their_ids():
    scene, ball = bpy.context.scene, add(ap.sphere((0, 0, 0), 1), "Ball")
    early = add(ap.box((0, 0, 90), 1), "A Box")
    for frame in (1, 5):
        ball.location.z, early.hide_viewport = frame, frame > 1
        ball.keyframe_insert("location", frame=frame)
        early.keyframe_insert("hide_viewport", frame=frame)
    add_camera((0, 0, 10), (0, 0, 0))
    scene.render.resolution_x, scene.render.resolution_y = 18, 10
    scene.render.resolution_percentage = 50
    scene.frame_set(3, subframe=0.5)
    cloud = scan(frame_start=1, frame_end=5, frame_step=4)
    is_middle = attribute(cloud, "ray") == 22
    assert attribute(cloud, "distance")[is_middle] == pytest.approx([8, 4])
    assert attribute(cloud, "frame")[is_middle].tolist() == [1, 5]
    assert set(names_in(cloud)) == {"Ball"} and scene.frame_current_final == 3.5
    scan(sensor="Camera", frame_start=1, frame_end=2, separate=True)
    assert {obj.name for obj in bpy.context.selected_objects} == {
        "Camera Scan 0001",
        "Camera Scan 0002",
    }


def test_the_carrier_and_colliders_are_passed_unless_asked():
    car, lidar = add_cube((0, 0, 0), 2, "Car"), add_empty("Lidar", (0, 0, 0))
    lidar.parent = add(ap.sphere((0, 0, 0), 0.5), "Dome").parent = car
    make_collider(add(ap.sphere((0, 0, 0), 3), "Hitbox")), add(ap.sphere((0, 0, 0), 9), "Sky")
    for settings, seen in (
        ({}, "Sky"),
        ({"colliders": True}, "Hitbox"),
        ({"ignore_carrier": False}, "Dome"),
    ):
        cloud = scan(sensor="Lidar", **SMALL, **settings)
        assert set(names_in(cloud)) == {seen}
    assert (attribute(cloud, "normal") * attribute(cloud, "position")).sum(axis=1).max() < 0


def test_an_empty_scene_gives_an_empty_cloud_and_bad_input_gives_none():
    add_empty("Lidar", (0, 0, 0))
    for settings, words in (
        ({"sensor": "Nobody"}, "sensor must name an object"),
        ({"pattern": "CAMERA"}, "camera must be a camera object"),
        ({"channels": 0}, "channels must be at least 1"),
        ({"frame_start": 5, "frame_end": 4}, "frame_end must be at least"),
        ({"frame_step": 0}, "frame_step must be at least 1"),
        ({"elevation_max": 30}, "elevation_min and elevation_max must rise"),
        ({"min_distance": 2, "max_distance": 1}, "max_distance must be at least"),
        ({"frame_end": 100_000}, "rays is over the limit"),
    ):
        with pytest.raises(RuntimeError, match=words):
            scan(**{"sensor": "Lidar"} | settings)
    assert len(bpy.data.objects) == 1
    assert len(scan(sensor="Lidar", **SMALL).data.vertices) == 0


def test_ply_export_keeps_the_labels(tmp_path):
    add_floor(100), add_empty("Lidar", (0, 0, 1))
    cloud, path = scan(sensor="Lidar", **SMALL), tmp_path / "scan.ply"
    bpy.ops.wm.ply_export(filepath=str(path), export_selected_objects=True, ascii_format=True)
    header, rows = path.read_text().split("end_header\n")
    names = [line.split()[-1] for line in header.splitlines() if line.startswith("property")]
    columns = dict(zip(names, np.loadtxt(rows.splitlines()).T, strict=False))
    for name in ("distance", "object_id", "ray"):
        assert columns[name] == pytest.approx(attribute(cloud, name), rel=1e-5)
    assert (columns["normal_z"] == 1).all()


def test_the_guide_prints_what_it_says(tmp_path, monkeypatch, capsys):
    (code,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/scan.md").read_text(), re.S)
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    promised = re.findall(r"print\(.*\)  # (.*)", code)
    assert capsys.readouterr().out.splitlines()[-2:] == promised
    assert b"property float pass_index" in (tmp_path / "street.ply").read_bytes()
