"""Sets that the released format 1 saved open whole."""

import json

import bpy
import numpy as np
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.set_upkeep.migration import is_old
from support.set_format_1_scene import RECORD, SAMPLE, record_of
from support.sets import select_only

pytestmark = pytest.mark.builds_groups


def assert_as_released():
    expected, found = json.loads(RECORD.read_text()), record_of(list(bpy.context.scene.objects))
    assert found.keys() == expected.keys()
    for name, rows in expected.items():
        np.testing.assert_allclose(found[name], rows, atol=1e-5, err_msg=name)


def bring(link):
    with bpy.data.libraries.load(str(SAMPLE), link=link) as (source, wanted):
        wanted.objects = source.objects
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)


def old_names():
    return {obj.name for obj in bpy.data.objects if is_old(obj)}


@pytest.mark.parametrize("way", ["open", "append", "make local", "enable later"])
def test_every_use_is_migrated_and_shows_what_it_showed(way, tmp_path):
    if way == "enable later":
        ap.unregister()
    if way in ("append", "make local"):
        bring(link=way == "make local")
    else:
        bpy.ops.wm.open_mainfile(filepath=str(SAMPLE))
    ap.register()
    if way == "make local":
        bpy.ops.object.make_local(type="ALL")
    assert_as_released()
    assert old_names() == {"edited group"}
    applied, twin = (bpy.data.objects[name] for name in ("applied", "linked duplicate"))
    assert applied.data == twin.data and len(applied.data.vertices) == 3
    assert applied.vertex_groups["weights"].weight(1) == 0.5
    assert ap.PrimitiveSet(applied).display == "INSTANCES"
    assert [vertex.select for vertex in applied.data.vertices] == [True, False, True]

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "again.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "again.blend"))
    assert_as_released()
    ap.PrimitiveSet(bpy.data.objects["edited group"]).keep([0])


@pytest.mark.parametrize("is_overridden", [False, True])
def test_linked_sets_stay_as_they_are_and_are_hit(is_overridden):
    bring(link=True)
    if is_overridden:
        bpy.data.objects["applied"].override_create(remap_local_usages=True)
    assert_as_released()
    assert len(old_names()) == len(bpy.context.scene.objects)
    assert len(ap.World.from_scene()) == sum(map(len, json.loads(RECORD.read_text()).values())) / 2
    select_only(bpy.context.scene.objects["joined"])
    with pytest.raises(ValueError, match="linked"):
        ap.PrimitiveSet(bpy.context.object).color = 1, 0, 0
