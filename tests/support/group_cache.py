"""Builds each of our node groups once, and then appends it. A build outlasts most tests."""

import bpy
import pytest

from analytic_primitives.addon.blender.objects import node_group
from analytic_primitives.addon.blender.sets.nodes import groups

_saved = {}


@pytest.fixture(autouse=True)
def cached_groups(request, monkeypatch, tmp_path_factory):
    if request.node.get_closest_marker("builds_groups"):
        return
    for module in (node_group, groups):
        monkeypatch.setattr(module, "_build_group", _cached(module._build_group, tmp_path_factory))


def _cached(build, tmp_path_factory):
    def build_or_append(*role):
        if role not in _saved:
            group, path = build(*role), str(tmp_path_factory.mktemp("groups") / "group.blend")
            bpy.data.libraries.write(path, {group})
            _saved[role] = path, group.name
            return group
        path, name = _saved[role]
        libraries = set(bpy.data.libraries)
        with bpy.data.libraries.load(path) as (_, wanted):
            wanted.node_groups = [name]
        bpy.data.batch_remove(set(bpy.data.libraries) - libraries)
        (group,) = wanted.node_groups
        group.use_extra_user = False
        return group

    return build_or_append
