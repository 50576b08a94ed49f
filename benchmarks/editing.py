"""Times adding, resizing and animating among thousands of primitives, beside an earlier commit.

python dev.py benchmark editing [--count 5000] [--against COMMIT]

The two run in turn, each in processes of its own, through the public names alone.
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter
from types import ModuleType

from releases import Figures, side_by_side

ROUNDS = 3
TARGETS = {"add_object": 2.0, "Add, and evaluate": 2.0}


def seconds(job: Callable[[int], object], repeats: int) -> float:
    times = []
    for number in range(repeats):
        start = perf_counter()
        job(number)
        times.append(perf_counter() - start)
    return median(times)


def measure(ap: ModuleType, count: int) -> Figures:
    import bpy
    import numpy as np

    scene, layer, random = bpy.context.scene, bpy.context.view_layer, np.random.default_rng(0)

    a, sizes = random.uniform(-20, 20, (count, 3)), random.uniform(0.1, 0.5, (count, 3))
    b, radii = a + random.normal(size=a.shape), sizes[:, 0]
    kinds = [ap.capsule(a, b, radii), ap.cylinder(a, b, radii), ap.cone(a, b, radii)]
    kinds += [ap.box(a, sizes), ap.sphere(a, radii)]
    shapes = [kinds[row % len(kinds)][row] for row in range(count)]
    bpy.data.objects.remove(ap.add_object(shapes[0]))
    start = perf_counter()
    objects = list(map(ap.add_object, shapes))
    times = {"add_object": (perf_counter() - start) / count}
    layer.update()
    times["Add, and evaluate"] = (perf_counter() - start) / count

    def show() -> None:
        """What a redraw needs: the evaluated scene, and the add-on's table of it."""
        ap.World.from_scene(include=[])

    dragged = ap.Primitive(objects[0])
    objects[0].select_set(True)
    owner, name = dragged.layout_property("radius")
    show()

    def by_script(step: int) -> None:
        dragged.radius = 0.3 + step / 1000
        show()

    def by_slider(step: int, finish: Callable[[], None] = show) -> None:
        if name.startswith("["):
            owner[name[2:-2]] = 0.6 + step / 1000
        else:
            setattr(owner, name, 0.6 + step / 1000)
        objects[0].update_tag(refresh={"DATA"})
        finish()

    def play(step: int) -> None:
        scene.frame_set(2 + step)
        show()

    times["Drag a handle, or set Primitive.radius"] = seconds(by_script, 200)
    times["Drag a slider"] = seconds(by_slider, 200)
    times["Drag a slider, with no query"] = seconds(partial(by_slider, finish=layer.update), 200)
    objects[0].select_set(False)
    for frame in (1, 100):
        for obj in objects:
            obj.location.z += 1
            obj.keyframe_insert("location", frame=frame)
    show()
    times["Play: every location keyed"] = seconds(play, 9)
    for frame, growth in ((1, 1.0), (100, 2.0)):
        for primitive in map(ap.Primitive, objects):
            size = "size" if primitive.kind == "BOX" else "radius"
            setattr(primitive, size, np.multiply(getattr(primitive, size), growth))
            primitive.keyframe_insert(size, frame=frame)
    show()
    times["Play: every size keyed too"] = seconds(play, 3)
    return times


def main() -> int:
    runs, against = side_by_side(measure, __doc__, 5000, ROUNDS)
    print(f"| Job | Now, ms | {against}, ms | Ratio | Target |")
    print("| --- | ---: | ---: | ---: | ---: |")
    missed = False
    for job in runs[0][0]:
        now, before = (median(run[side][job] for run in runs) for side in range(2))
        target = TARGETS.get(job, 1.0)
        missed |= now / before > target
        print(f"| {job} | {now * 1e3:.3g} | {before * 1e3:.3g} | {now / before:.2f} | {target:g} |")
    return missed


if __name__ == "__main__":
    sys.exit(main())
