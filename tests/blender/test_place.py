"""Draw and Place, called from a script."""

import bpy
import numpy as np
import pytest
from mathutils import Euler, Vector

import analytic_primitives as ap
from support.scenes import add, add_cube, placement
from support.sets import select_only
from support.tools import active, add_floor, make_collider, shape_of, vertices_of

SLOPE = np.array([0.6, 0.0, 0.8])


def near(expected, error=2e-5):
    return pytest.approx(tuple(expected), abs=error)


@pytest.mark.parametrize("kind", ["CAPSULE", "CYLINDER", "CONE", "SPHERE"])
def test_a_drawn_shape_stands_on_its_start(kind):
    bpy.ops.analytic.draw(kind=kind, start=(1, 2, 3), normal=5 * SLOPE, radius=0.5, height=3)
    found, height = shape_of(active()), 1 if kind == "SPHERE" else 3
    assert found.kind == kind and found.size[0] == near((1, 1, height))
    assert found.center[0] == near(SLOPE * height / 2 + (1, 2, 3))
    assert kind == "SPHERE" or found.axes[0, :, 2] == near(SLOPE)


def test_boxes_go_from_a_corner_and_rods_from_point_to_point():
    bpy.ops.analytic.draw(kind="BOX", start=(1, 1, 0), width=2, depth=-4, height=-1)
    found = shape_of(active())
    assert (*found.center[0], *found.size[0]) == near((2, -1, -0.5, 2, 4, 1))
    bpy.ops.analytic.draw(kind="CONE", start=(0, 0, 0), end=5 * SLOPE, radius=2)
    assert ap.Primitive(active()).length == 5 and active().location[:] == near(2.5 * SLOPE)
    for settings, words in (
        ({"normal": (0, 0, 0)}, "normal must be finite and not zero"),
        ({"radius": -1}, "radius must be finite, not negative"),
        ({"height": np.nan}, "height must be finite"),
        ({"kind": "BOX", "end": (1, 0, 0)}, "kind must be one of CAPSULE"),
    ):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.analytic.draw(**settings)
    assert len(bpy.data.objects) == 2


def test_the_selection_slides_as_one_and_rests_on_its_exact_underside():
    post, cube = add(ap.capsule((0, 0, 1), (0, 0, 2), 0.5), segments=8), add_cube((0, 0, 3))
    child = make_collider(add(ap.sphere((0, 0, 0), 9)))
    child.parent = post
    select_only(post, cube, child)
    bpy.ops.analytic.slide(location=(5, 5, 5), normal=SLOPE, spin=1, offset=0.25)
    assert shape_of(post).center[0] == near(5 + 1.25 * SLOPE)
    assert shape_of(post).axes[0, :, 2] == near(SLOPE)
    assert cube.location[:] == near(5 + 2.75 * SLOPE) and child.location[:] == (0, 0, 0)
    assert cube.matrix_world.col[1].y == pytest.approx(np.cos(1))


def test_without_aligning_it_keeps_its_rotation_and_touches_the_plane():
    cube = add_cube((0, 0, 0))
    cube.rotation_euler, cube.scale = (0.1, 0.2, 7), (1, -2, 3)
    bpy.context.tool_settings.use_keyframe_insert_auto = True
    select_only(cube)
    bpy.ops.analytic.slide(location=(5, 5, 5), normal=SLOPE, align=False)
    assert ((vertices_of(cube) - 5) @ SLOPE).min() == pytest.approx(0, abs=1e-5)
    assert (*cube.rotation_euler, *cube.scale) == near((0.1, 0.2, 7, 1, -2, 3))
    assert cube.animation_data.action
    cube.lock_location[0], before = True, cube.location.copy()
    bpy.ops.analytic.slide(location=(9, 9, 5), normal=SLOPE, align=False)
    assert (cube.location - before)[:] == near((0, 4, 0))


def dropped(*objects, **settings):
    select_only(*objects)
    bpy.ops.analytic.drop(**settings)
    return [obj.location.z for obj in objects]


def test_a_ball_rests_on_a_ball_and_stays_when_dropped_again():
    add(ap.sphere((0, 0, 0), 2), segments=8)
    ball = add(ap.sphere((1.2, 0.9, 9), 1), segments=8)
    assert dropped(ball) == near([(9 - 1.5**2) ** 0.5])
    assert dropped(ball) == near([(9 - 1.5**2) ** 0.5])


@pytest.mark.parametrize(
    ("below", "top"),
    [
        (ap.cone((0.31, 0.17, 0), (0.31, 0.17, 1), 0.002), 1),
        (ap.capsule((-5, 0.013, 1), (5, 0.013, 1), 0.001), 1.001),
        (ap.box((1.49, 0, 0.5), 1), 1),
        (ap.box((1.5, 0, 0.5), 1), 0),
    ],
    ids=["a needle", "a wire", "a ledge", "a neighbour"],
)
def test_a_face_meets_what_is_thinner_than_any_grid(below, top):
    add_floor(), add(below)
    assert dropped(add_cube((0, 0, 5), 2)) == near([top + 1], 1e-4)


def test_an_edge_rests_across_an_edge():
    add(ap.box((0, 0, 0), (9, 1, 1), Euler((np.pi / 4, 0, 0))))
    beam = add(ap.box((0.13, 0.41, 5), (1, 7, 1), Euler((0, np.pi / 4, 0.4))))
    assert dropped(beam) == near([2**0.5], 2e-4)


def test_rims_and_corners_rest_on_a_sloping_mesh():
    add_floor(rotation=(0, np.arctan2(0.6, 0.8), 0))
    can, cube = add(ap.cylinder((0, 0, 5), (0, 0, 7), 1), segments=8), add_cube((0, 4, 6))
    cube.rotation_euler = (0.3, 0.4, 0.5)
    assert dropped(can, cube)[0] == pytest.approx(1.75, abs=2e-5)
    assert (vertices_of(cube) @ SLOPE).min() == pytest.approx(0, abs=2e-5)
    assert dropped(can, align=True) == near([1.25])
    assert shape_of(can).axes[0, :, 2] == near(SLOPE)


def test_objects_stack_rise_out_of_the_floor_and_pass_colliders():
    add_floor(), make_collider(add(ap.box((0, 0, 1), 2)))
    top, bottom, sunk = add_cube((0.2, 0, 9)), add_cube((0, 0, 4)), add_cube((5, 0, 0))
    beyond = add_cube((50, 0, 3))
    assert dropped(top, bottom, sunk, beyond) == near([1.5, 0.5, 0.5, 3])
    top.location.z = 9
    assert dropped(top, colliders=True) == near([2.5])


def test_sets_fall_and_are_landed_on_in_any_direction():
    ap.add_set(ap.box([(5, 0, 0), (9, 0, 0)], 2))
    balls = ap.add_set(ap.sphere([(0, 0, 0), (1, 0.5, 0)], 0.25))
    dropped(balls, direction=(3, 0, 0))
    assert balls.location[:] == near((2.75, 0, 0))
    with pytest.raises(RuntimeError, match="direction must be finite and not zero"):
        dropped(balls, direction=(0, 0, 0))


@pytest.mark.parametrize(
    ("snap", "height", "expected"),
    [
        ("SURFACE", 1, (0.75, 0, 1)),
        ("AXIS", 1, (0, 0, 1)),
        ("END", 1, (0, 0, 0)),
        ("TIP", 1, (0, 0, 4)),
        ("AUTO", 2, (0, 0, 2)),
        ("AUTO", 3.8, (0, 0, 4)),
    ],
)
def test_the_cursor_snaps_to_an_element_of_a_set(snap, height, expected):
    matrix = placement((1, 2, 3), (0.2, 0.3, 0.4))
    shapes = ap.concatenate([ap.sphere((0, 9, 0), 1), ap.cone((0, 0, 0), (0, 0, 4), 1)])
    ap.add_set(shapes).matrix_world = matrix
    ray = {"origin": matrix @ Vector((9, 0, height)), "direction": -matrix.col[0].xyz}
    bpy.ops.analytic.cursor(**ray, snap=snap)
    cursor = bpy.context.scene.cursor
    assert cursor.location[:] == near(matrix @ Vector(expected))
    if snap == "SURFACE":
        normal = matrix.to_3x3() @ Vector((4, 0, 1)).normalized()
        assert Euler(cursor.rotation_euler).to_matrix().col[2][:] == near(normal)


def test_the_cursor_passes_colliders_to_a_mesh_and_refuses_a_miss():
    add_floor(), make_collider(add(ap.box((0, 0, 1), 2)))
    bpy.ops.analytic.cursor(origin=(0.5, 0, 9), snap="TIP")
    with pytest.raises(RuntimeError, match="meets no surface"):
        bpy.ops.analytic.cursor(origin=(50, 0, 9))
    assert bpy.context.scene.cursor.location[:] == near((0.5, 0, 0))
