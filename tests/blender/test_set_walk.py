"""Blender's own edits, at random. An element that one does not touch must stay as it was.

Each element has a serial number, by which a model in NumPy follows it through the world.
"""

import os

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import analytic_primitives as ap
from support.scenes import placement
from support.sets import edit, mixed_shapes, select_only, set_input, shown

SEEDS = os.environ.get("SET_WALK_SEEDS", "1 2 3 4").split()
STEPS = [
    *["move_object", "apply", "join", "undo_redo"] * 2,
    *("add", "set_origin", "move_some", "delete_some", "duplicate_some", "separate_some"),
    *("duplicate_object", "merge", "mirror", "weld", "keep", "convert_large", "reload", "sort"),
]
ROUNDS, MOST_ELEMENTS = 3, 150
# Float32 roundings, as a share of the largest coordinate, after many steps of stretching.
TOLERANCE = 1e-4


def rows_of(obj):
    """(N, 3, 6): the world matrix of each element, and then its extent and its colour."""
    elements = shown(obj)
    shapes = elements.shapes.transformed(np.array(obj.matrix_world))
    others = np.stack([shapes.extents, elements.color[:, :3]], axis=2)
    return np.concatenate([shapes.matrix[:, :3], others], axis=2)


class Walk:
    def __init__(self, seed, folder):
        self.random, self.folder = np.random.default_rng(seed), folder
        self.model, self.count = {}, 0

    def serials(self, obj):
        return shown(obj).attributes["serial"].tolist()

    def check(self, step):
        found = {}
        for obj in bpy.data.objects:
            found |= dict(zip(self.serials(obj), rows_of(obj), strict=True))
        assert sorted(found) == sorted(self.model), step
        scale = max(np.abs(rows).max() for rows in self.model.values())
        for serial, rows in found.items():
            np.testing.assert_allclose(
                rows, self.model[serial], atol=TOLERANCE * scale, err_msg=step
            )

    def some_object(self):
        obj = bpy.data.objects[int(self.random.integers(len(bpy.data.objects)))]
        select_only(obj)
        return obj

    def some_rows(self, obj):
        """Never all."""
        count = len(obj.data.vertices)
        return np.sort(self.random.permutation(count)[: self.random.integers(count)]).tolist()

    def some_matrix(self):
        scale = self.random.uniform(0.7, 1.4, 3) * self.random.choice([1, 1, -1], 3)
        return placement(self.random.uniform(-3, 3, 3), self.random.uniform(0, 6, 3), scale)

    def transform(self, serials, matrix):
        for serial in serials:
            rows = self.model[serial] = self.model[serial].copy()
            rows[:, :4] = np.array(matrix)[:3] @ np.vstack([rows[:, :4], (0, 0, 0, 1)])

    def renumber(self, obj, rows):
        """Gives copies serial numbers of their own."""
        serials = ap.PrimitiveSet(obj).attributes["serial"].copy()
        for row in rows:
            self.count += 1
            self.model[self.count], serials[row] = self.model[serials[row]], self.count
        ap.PrimitiveSet(obj).attributes["serial"] = serials
        return serials[list(rows)].tolist()

    def add(self):
        count = int(self.random.choice([1, 2, 9]))
        shapes = mixed_shapes(9, side=3 * (count > 1), seed=self.random.integers(999))[:count]
        serials = np.arange(count) + self.count + 1
        obj = ap.add_set(shapes, self.random.random((count, 3)), attributes={"serial": serials})
        self.model |= dict(zip(serials.tolist(), rows_of(obj), strict=True))
        self.count += count

    def move_object(self):
        obj = self.some_object()
        before, obj.matrix_basis = obj.matrix_world.copy(), self.some_matrix()
        bpy.context.view_layer.update()
        self.transform(self.serials(obj), np.array(obj.matrix_world) @ np.linalg.inv(before))

    def apply(self):
        self.move_object()
        bpy.ops.ed.undo_push()
        parts = (
            self.random.choice([(1, 1, 1), (0, 0, 1), (1, 0, 0), (0, 1, 1)]).astype(bool).tolist()
        )
        bpy.ops.object.transform_apply(
            "EXEC_DEFAULT", True, **dict(zip(("location", "rotation", "scale"), parts, strict=True))
        )
        self.step_back_and_forth()

    def join(self):
        self.add()
        self.move_object()
        objects = [
            bpy.data.objects[int(n)] for n in self.random.permutation(len(bpy.data.objects))[:3]
        ]
        select_only(*objects)
        bpy.ops.ed.undo_push()
        bpy.ops.object.join("EXEC_DEFAULT", True)
        self.step_back_and_forth()

    def step_back_and_forth(self):
        """For an operator that leaves every element where it was in the world."""
        for step in (bpy.ops.ed.undo, bpy.ops.ed.redo)[: self.random.integers(3)]:
            self.check(f"before {step}")
            step()

    def undo_redo(self):
        bpy.ops.ed.undo_push()
        before = dict(self.model)
        self.move_object()
        bpy.ops.ed.undo_push()
        bpy.ops.ed.undo()
        self.model = before

    def set_origin(self):
        self.some_object()
        bpy.ops.object.origin_set(type=self.random.choice(["ORIGIN_GEOMETRY", "ORIGIN_CURSOR"]))

    def move_some(self):
        obj, step = self.some_object(), self.random.uniform(-2, 2, 3)
        rows, serials = self.some_rows(obj), self.serials(obj)
        edit(obj, rows, lambda: bpy.ops.transform.translate(value=step))
        self.transform([serials[row] for row in rows], Matrix.Translation(step))

    def delete_some(self):
        obj = self.some_object()
        rows, serials = self.some_rows(obj), self.serials(obj)
        edit(obj, rows, lambda: bpy.ops.mesh.delete(type="VERT"))
        for row in rows:
            del self.model[serials[row]]

    def duplicate_some(self):
        obj, step = self.some_object(), self.random.uniform(1, 2, 3)
        rows, count = self.some_rows(obj), len(obj.data.vertices)
        edit(obj, rows, lambda: (bpy.ops.mesh.duplicate(), bpy.ops.transform.translate(value=step)))
        self.transform(
            self.renumber(obj, range(count, count + len(rows))), Matrix.Translation(step)
        )

    def separate_some(self):
        obj = self.some_object()
        if rows := self.some_rows(obj):
            edit(obj, rows, lambda: bpy.ops.mesh.separate(type="SELECTED"))

    def duplicate_object(self):
        self.some_object()
        bpy.ops.object.duplicate()
        obj = bpy.context.object
        self.renumber(obj, range(len(obj.data.vertices)))
        obj.location.x += 1.5
        self.transform(self.serials(obj), Matrix.Translation((1.5, 0, 0)))

    def is_spread(self, obj):
        """Merging is meant to take elements that share a centre."""
        centers = ap.PrimitiveSet(obj).center
        distances = np.linalg.norm(centers[:, None] - centers, axis=2)
        return (distances < 0.01).sum() == len(centers)

    def merge(self):
        if self.is_spread(obj := self.some_object()):
            edit(obj, range(len(obj.data.vertices)), bpy.ops.mesh.remove_doubles)

    def weld(self):
        if self.is_spread(obj := self.some_object()):
            obj.modifiers.new("Weld", "WELD")
            self.check("with Weld")
            bpy.ops.object.modifier_apply(modifier="Weld")

    def sort(self):
        obj = self.some_object()
        edit(
            obj,
            range(len(obj.data.vertices)),
            lambda: bpy.ops.mesh.sort_elements(type="RANDOMIZE", elements={"VERT"}),
        )

    def mirror(self):
        obj = self.some_object()
        count, world = len(obj.data.vertices), obj.matrix_world.copy()
        obj.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False
        bpy.ops.object.modifier_apply(modifier="Mirror")
        mirror = np.array(world) @ np.diag((-1, 1, 1, 1)) @ np.linalg.inv(world)
        self.transform(self.renumber(obj, range(count, 2 * count)), mirror)

    def keep(self):
        obj = self.some_object()
        rows, serials = self.some_rows(obj), self.serials(obj)
        ap.PrimitiveSet(obj).keep(np.setdiff1d(np.arange(len(serials)), rows)[::-1].astype(int))
        for row in rows:
            del self.model[serials[row]]

    def convert_large(self):
        set_input(self.some_object(), mesh_limit=0)
        bpy.ops.object.convert(target="MESH")

    def reload(self):
        path = str(self.folder / "walk.blend")
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.slow
def test_no_edit_changes_an_element_that_it_does_not_touch(seed, tmp_path):
    walk = Walk(int(seed), tmp_path)
    walk.add()
    for _ in range(ROUNDS):
        for step in walk.random.permutation(STEPS):
            is_growth = step.startswith(("duplicate", "mirror"))
            getattr(walk, "keep" if is_growth and len(walk.model) > MOST_ELEMENTS else step)()
            walk.check(step)
