"""Blender's own operators, at random, on primitives and on twins that are plain meshes.

The twin of "P1" is "T1". Each operator runs on the twins first. On the primitives it pushes its
undo step itself, and so before any handler has seen what it did.
"""

import os
import random
from collections import Counter

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Vector

import analytic_primitives as ap
from analytic_primitives.addon.blender.bulk import read_or_zeros, write_attribute
from analytic_primitives.addon.geometry.affine_fit import moved
from support import twins
from support.scenes import EVERY_KIND, add, placement
from support.twins import assert_same_points, exact_shapes, select, surface, vertices_of

SEEDS = os.environ.get("TWIN_WALK_SEEDS", "1 2 3 4 41 52").split()
ROUNDS, MOST_PAIRS, MOST_EDITED, MOST_VERTICES = 3, 6, 2, 600
# Float32 roundings, after many steps of stretching.
TOLERANCE = 5e-5
BOUNDED = [name for name in EVERY_KIND if name != "infinite cylinder"]
STEPS = [
    *["add", "move", "apply", "slide", "update", "undo"] * 2,
    *("join", "separate_loose", "separate_selected", "set_origin", "shear", "duplicate", "alt_d"),
    *("link_data", "single_user", "edit_all", "edit_some", "add_modifier", "apply_modifier"),
    *("redo", "reload"),
]


class TEST_OT_undoable(bpy.types.Operator):
    """Stands for a field of the interface, which pushes its step before anything is evaluated."""

    bl_idname, bl_label, bl_options = "test.undoable", "Change", {"UNDO"}
    change = None

    def execute(self, _context):
        TEST_OT_undoable.change()
        return {"FINISHED"}


@pytest.fixture(autouse=True)
def undoable():
    bpy.utils.register_class(TEST_OT_undoable)
    yield
    bpy.utils.unregister_class(TEST_OT_undoable)


def push(change=lambda: None):
    TEST_OT_undoable.change = change
    bpy.ops.test.undoable("EXEC_DEFAULT", True)


def twin(obj):
    return bpy.data.objects["T" + obj.name[1:]]


def primitives():
    return [obj for obj in bpy.data.objects if obj.name[0] == "P"]


def twin_mesh(obj, matrix):
    """The tessellation of a primitive's inputs. It records what an unedited one looks like."""
    points, _, topology = twins.tessellation_of(obj)
    faces = [face.tolist() for face in np.split(topology.corners, topology.face_starts[1:])]
    mesh = bpy.data.meshes.new("Twin")
    mesh.from_pydata(moved(matrix, points).tolist(), [], faces)
    if np.linalg.det(matrix) < 0:
        mesh.flip_normals()
    write_attribute(mesh, "local", "FLOAT_VECTOR", points)
    write_attribute(mesh, "number", "INT", np.arange(len(points)))
    write_attribute(mesh, "corners", "INT", np.full(len(points), len(topology.corners)))
    return mesh


def fitted(points, placed):
    """The 4x4 matrix that takes points to others, or None."""
    rows = np.column_stack([points, np.ones(len(points))])
    matrix = np.linalg.lstsq(rows, placed, rcond=None)[0]
    is_close = np.abs(rows @ matrix - placed).max() <= TOLERANCE * np.abs(placed).max()
    return np.vstack([matrix.T, (0, 0, 0, 1)]) if is_close else None


def is_whole(obj):
    """Whether a primitive should still follow its parameters, to judge by its twin."""
    mesh = twin(obj).data
    if set(read_or_zeros(mesh, "corners", "INT")) != {len(mesh.loops)}:
        return False
    return fitted(read_or_zeros(mesh, "local", "FLOAT_VECTOR"), vertices_of(mesh)) is not None


def is_joined(obj):
    numbers = read_or_zeros(twin(obj).data, "number", "INT")
    return len(set(numbers)) < len(numbers)


def twin_placement(obj):
    mesh = twin(obj).data
    points = twins.tessellation_of(obj).points
    assert len(points) == len(mesh.vertices)
    matrix = fitted(points[read_or_zeros(mesh, "number", "INT")], vertices_of(mesh))
    assert matrix is not None, "its parameters are not those of its mesh"
    return matrix


def assert_on_surface(shapes, points):
    """Each point is on one of the shapes, and no shape is without points."""
    gaps = np.abs([ap.World(shape).closest(points).distance for shape in shapes])
    limit = TOLERANCE * np.abs(points).max()
    assert gaps.min(axis=0).max() <= limit
    assert (gaps <= limit).sum(axis=1).min() >= len(points) // len(shapes)


class Walk:
    """Each step returns False if there is nothing for it to work on."""

    def __init__(self, seed, path):
        self.draw, self.path = random.Random(seed), str(path)
        self.done, self.seen, self.count = Counter(), Counter(), 0
        self.start_history()

    def start_history(self):
        bpy.ops.ed.undo_push(message="Start")
        self.history, self.place = [self.check()], 0

    def step(self, name):
        edited = sum(not is_whole(obj) for obj in primitives())
        if len(primitives()) > MOST_PAIRS or edited > MOST_EDITED:
            self.step_once("delete")
        self.step_once(name if primitives() else "add")

    def step_once(self, name):
        if getattr(self, name)() is False:
            return
        print(name, [obj.name for obj in bpy.context.selected_objects])
        self.done[name] += 1
        state = self.check()
        if name not in ("undo", "redo", "reload"):
            self.place += 1
            self.history[self.place :] = [state]
        assert state.keys() == self.history[self.place].keys()
        for key, (points, values) in self.history[self.place].items():
            assert_same_points(state[key][0], points, TOLERANCE)
            assert state[key][1].keys() == values.keys(), key
            for parameter, value in values.items():
                expected = value if isinstance(value, str | int) else pytest.approx(value, rel=1e-5)
                assert state[key][1][parameter] == expected, (key, parameter)

    def check(self):
        """Returns the surface and the parameters of each primitive."""
        state = {}
        assert len(bpy.data.objects) == 2 * len(primitives())
        for obj in primitives():
            points, plain, shapes = surface(obj), twin(obj), exact_shapes(obj)
            assert_same_points(points, surface(plain), TOLERANCE)
            bases = (twins.mesh_points(each.data, each.matrix_world) for each in (obj, plain))
            assert_same_points(*bases, TOLERANCE)
            if shapes is not None:
                vertices = vertices_of(twins.evaluated(plain).data)
                assert_on_surface(shapes, moved(np.array(plain.matrix_world), vertices))
            if is_whole(obj):
                twin_placement(obj)
                assert shapes is not None or len(obj.modifiers) > 1, obj.name
            self.seen[shapes is not None] += 1
            state[obj.name] = points, ap.Primitive(obj).values() if is_whole(obj) else {}
        return state

    def pick(self, is_fit=lambda _obj: True):
        fit = [obj for obj in primitives() if is_fit(obj)]
        return self.draw.choice(fit) if fit else None

    def vector(self, low, high):
        return [self.draw.uniform(low, high) for _ in range(3)]

    def both(self, objects, operator, **settings):
        if None in objects:
            return False
        for some, is_pushed in (([twin(obj) for obj in objects], False), (objects, True)):
            select(*some)
            assert operator("EXEC_DEFAULT", is_pushed, **settings) == {"FINISHED"}
        return True

    def in_edit_mode(self, obj, change):
        if obj is None:
            return False
        for each in (twin(obj), obj):
            select(each)
            bpy.ops.object.editmode_toggle()
            bpy.ops.mesh.select_all(action="DESELECT")
            change(bmesh.from_edit_mesh(each.data))
            bmesh.update_edit_mesh(each.data)
            bpy.ops.object.editmode_toggle("EXEC_DEFAULT", each == obj)
        return True

    def add(self):
        self.count += 1
        obj = add(
            self.draw.choice(BOUNDED), f"P{self.count}", segments=self.draw.choice([8, 9, 12])
        )
        plain = bpy.data.objects.new(f"T{self.count}", twin_mesh(obj, np.eye(4)))
        bpy.context.collection.objects.link(plain)
        plain.matrix_basis = obj.matrix_basis = placement(self.vector(-3, 3), self.vector(-3, 3))
        push()

    def delete(self):
        largest = max(primitives(), key=lambda obj: (not is_whole(obj), len(obj.data.vertices)))
        return self.both([largest], bpy.ops.object.delete)

    def move(self):
        obj, scale = self.pick(), self.vector(0.6, 1.6)
        scale = self.draw.choice([scale, [scale[0]] * 3, [scale[0], *scale[:2]]])
        scale[self.draw.randrange(3)] *= self.draw.choice([1, -1])
        location, rotation = self.vector(-3, 3), self.vector(-3, 3)
        for each in (obj, twin(obj)):
            each.location, each.rotation_euler, each.scale = location, rotation, scale
        push()

    def apply(self):
        parts = self.draw.choice([(0, 0, 1), (0, 1, 1), (1, 1, 1), (0, 1, 0), (1, 0, 0)])
        settings = dict(zip(("location", "rotation", "scale"), map(bool, parts), strict=True))
        obj = self.pick(lambda obj: obj.data.users == 1 and min(obj.scale) != 1) or self.pick()
        return self.both([obj], bpy.ops.object.transform_apply, isolate_users=True, **settings)

    def shear(self):
        obj = self.pick(lambda obj: obj.data.users == 1)
        if obj is None:
            return False
        for setting, value in (("rotation_euler", (0.4, 0.7, 0)), ("scale", (1.4, 0.8, 1))):
            for each in (obj, twin(obj)):
                setattr(each, setting, value)
            self.both(
                [obj], bpy.ops.object.transform_apply, location=False, rotation=True, scale=True
            )
            if setting != "scale":
                self.place += 1
                self.history[self.place :] = [self.check()]
        return True

    def set_origin(self):
        bpy.context.scene.cursor.location = self.vector(-3, 3)
        kind = self.draw.choice(["ORIGIN_CURSOR", "ORIGIN_GEOMETRY", "GEOMETRY_ORIGIN"])
        return self.both([self.pick()], bpy.ops.object.origin_set, type=kind)

    def resize(self, write):
        # A joined mesh's parameters would take effect once it is separated.
        obj = self.pick(lambda obj: not is_joined(obj))
        if obj is None:
            return False
        now, factor = ap.Primitive(obj).values(), self.draw.choice([0.7, 1.3])
        name = self.draw.choice(sorted(now.keys() - {"render_segments", "taper", "radius_top"}))
        if name == "kind":
            value = self.draw.choice(sorted({"BOX", "SPHERE", "CYLINDER"} - {now[name]}))
        elif name == "size":
            value = (now[name][0] * factor, *now[name][1:])
        elif name == "segments":
            value = 9 if now[name] == 8 else 8
        else:
            value = not now[name] if name == "caps" else now[name] * factor
        matrix = twin_placement(obj) if is_whole(obj) else None

        def change():
            write(obj, **{name: value})
            if matrix is not None:
                twin(obj).data = twin_mesh(obj, matrix)

        select(obj)
        return push(change)

    def slide(self):
        return self.resize(twins.slide)

    def update(self):
        return self.resize(lambda obj, **values: ap.Primitive(obj).update(**values))

    def duplicate(self):
        return self.both([self.pick()], bpy.ops.object.duplicate, linked=False)

    def alt_d(self):
        return self.both([self.pick()], bpy.ops.object.duplicate, linked=True)

    def pair(self):
        first = self.pick()
        return [first, self.pick(lambda obj: obj.data != first.data)]

    def link_data(self):
        return self.both(self.pair(), bpy.ops.object.make_links_data, type="OBDATA")

    def single_user(self):
        obj = self.pick(lambda obj: obj.data.users > 1)
        return self.both([obj], bpy.ops.object.make_single_user, obdata=True)

    def join(self):
        pair = self.pair()
        is_small = None not in pair and sum(len(obj.data.vertices) for obj in pair) < MOST_VERTICES
        return is_small and self.both(pair, bpy.ops.object.join)

    def pick_joined(self):
        return self.pick(lambda obj: is_joined(obj) and obj.data.users == 1)

    def separate_loose(self):
        obj = self.pick_joined()
        if obj is None:
            return False
        select(twin(obj))
        if bpy.ops.mesh.separate(type="LOOSE") != {"FINISHED"}:
            return False
        select(obj)
        bpy.ops.mesh.separate("EXEC_DEFAULT", True, type="LOOSE")
        return True

    def separate_selected(self):
        direction = Vector(self.vector(-1, 1))

        def separate(mesh):
            max(mesh.verts, key=lambda vertex: vertex.co.dot(direction)).select = True
            bpy.ops.mesh.select_linked()
            if not all(vertex.select for vertex in mesh.verts):
                bpy.ops.mesh.separate(type="SELECTED")

        return self.in_edit_mode(self.pick_joined(), separate)

    def edit_all(self):
        scale = self.draw.choice([self.vector(0.7, 1.4), [1.25] * 3, [1] * 3])
        matrix = placement(self.vector(-1, 1), self.vector(-1, 1), scale)
        return self.in_edit_mode(self.pick(), lambda mesh: mesh.transform(matrix))

    def edit_some(self):
        direction, deletes = Vector(self.vector(-1, 1)), self.draw.random() < 0.3

        def edit(mesh):
            ends = sorted(mesh.verts, key=lambda vertex: -vertex.co.dot(direction))
            if deletes and len(ends) > 12:
                mesh.verts.remove(ends[0])
            else:
                ends[0].co += 0.3 * direction

        def is_apart(obj):  # Of vertices in one place, each side might take another.
            return len(np.unique(vertices_of(obj.data).round(3), axis=0)) == len(obj.data.vertices)

        return self.in_edit_mode(self.pick(is_apart), edit)

    def add_modifier(self):
        obj = self.pick(lambda obj: not twin(obj).modifiers and len(obj.data.vertices) < 100)
        kind = self.draw.choice(["ARRAY", "MIRROR", "SUBSURF"])
        return self.both([obj], bpy.ops.object.modifier_add, type=kind)

    def apply_modifier(self):
        obj = self.pick(lambda obj: twin(obj).modifiers and obj.data.users == 1)
        name = obj and twin(obj).modifiers[0].name
        return self.both([obj], bpy.ops.object.modifier_apply, modifier=name)

    def undo(self):
        steps = min(self.place, self.draw.choice([1, 1, 2, 3]))
        for _ in range(steps):
            bpy.ops.ed.undo()
        self.place -= steps
        return steps > 0

    def redo(self):
        if self.place == len(self.history) - 1:
            self.step_once("undo")
        steps = self.draw.randint(1, 3)
        steps = min(steps, len(self.history) - 1 - self.place)
        for _ in range(steps):
            bpy.ops.ed.redo()
        self.place += steps
        return steps > 0

    def reload(self):
        before = self.history[self.place]
        bpy.ops.wm.save_as_mainfile(filepath=self.path)
        bpy.ops.wm.open_mainfile(filepath=self.path)
        self.start_history()
        self.history = [before]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [int(seed) for seed in SEEDS])
def test_primitives_and_plain_meshes_stay_alike(seed, tmp_path):
    walk = Walk(seed, tmp_path / "walk.blend")
    rounds = 0
    while rounds < ROUNDS or (walk.done.keys() < set(STEPS) | {"delete"} and rounds < 3 * ROUNDS):
        rounds += 1
        for name in walk.draw.sample(STEPS, len(STEPS)):
            walk.step(name)
    assert walk.done.keys() >= set(STEPS)
    assert walk.seen[True] > 0.4 * walk.seen.total() and walk.seen[False]
