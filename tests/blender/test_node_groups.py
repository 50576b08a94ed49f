"""A node group that the user has edited is theirs. Unedited copies become one."""

import bpy
import pytest

import analytic_primitives as ap
from analytic_primitives.addon.blender.nodes.fingerprint import fingerprint
from analytic_primitives.addon.blender.nodes.subgroups import subgroups_of
from analytic_primitives.addon.blender.objects import node_group as primitives
from analytic_primitives.addon.blender.objects.stored_format import FORMAT_VERSION, GROUP_NAME
from analytic_primitives.addon.blender.sets import layout
from analytic_primitives.addon.blender.sets.nodes import groups as sets
from support.samples import SAMPLES
from support.scenes import add, add_cube, pass_through_group
from support.sets import select_only

pytestmark = [pytest.mark.builds_groups, pytest.mark.slow]

ROLES = (GROUP_NAME, layout.SET_GROUP, *layout.EMITTERS)


def our_group(role):
    return primitives.node_group() if role == GROUP_NAME else sets.node_group(role)


def add_user(role):
    """A new object, made as users make one, and its modifier that has this group."""
    if role == GROUP_NAME:
        return add("sphere").modifiers[0]
    if role == layout.SET_GROUP:
        return ap.add_set(ap.sphere((0, 0, 0), 1)).modifiers[0]
    select_only(cube := add_cube((0, 0, 0)))
    operators = bpy.ops.analytic
    (operators.set_from_points if role == layout.POINTS_GROUP else operators.set_from_edges)()
    return cube.modifiers[0]


def maths(group):
    return (node for node in group.nodes if node.bl_idname == "ShaderNodeMath")


def constant(group):
    return next(s for node in maths(group) for s in node.inputs if s.enabled and not s.is_linked)


def last_link(group):
    return next(link for link in group.links if link.to_node.type == "GROUP_OUTPUT")


def segments(group):
    inputs = (item for item in group.interface.items_tree if item.in_out == "INPUT")
    return next(item for item in inputs if item.socket_type in ("NodeSocketInt", "NodeSocketFloat"))


def bypass(group):
    source = next(node for node in group.nodes if node.type == "GROUP_INPUT")
    group.links.new(source.outputs[0], last_link(group).to_socket)


EDITS = {
    "new node": lambda group: group.nodes.new("GeometryNodeTransform"),
    "deleted node": lambda group: group.nodes.remove(next(maths(group))),
    "muted node": lambda group: setattr(next(maths(group)), "mute", True),
    "setting": lambda group: setattr(next(maths(group)), "use_clamp", True),
    "value": lambda group: setattr(constant(group), "default_value", 0.123),
    "driver": lambda group: constant(group).driver_add("default_value"),
    "link": bypass,
    "muted link": lambda group: setattr(last_link(group), "is_muted", True),
    "new input": lambda group: group.interface.new_socket("Mine"),
    "default": lambda group: setattr(segments(group), "default_value", 7),
    "default attribute": lambda group: setattr(segments(group), "default_attribute_name", "mine"),
}


def append(path, how="script"):
    before = set(bpy.data.objects)
    with bpy.data.libraries.load(str(path)) as (source, target):
        names = list(source.objects)
        target.objects = source.objects if how == "script" else []
    if how == "operator":
        bpy.ops.wm.append(directory=f"{path}/Object/", files=[{"name": name} for name in names])
    return [obj for obj in bpy.data.objects if obj not in before]


def groups_by_edit(objects):
    return {obj["edit"]: obj.modifiers[0].node_group for obj in objects}


@pytest.mark.parametrize("role", ROLES)
def test_appended_groups_that_were_edited_stay_and_are_not_taken(tmp_path, role):
    path, plain = tmp_path / "edited.blend", add_user(role)
    plain.id_data["edit"] = "none"
    for name, edit in EDITS.items():
        obj = plain.id_data.copy()
        obj["edit"], obj.modifiers[0].node_group = name, plain.node_group.copy()
        obj.modifiers[0].node_group.name = f"A {name}"  # These come first in the file.
        edit(obj.modifiers[0].node_group)
    bpy.data.libraries.write(str(path), set(bpy.data.objects))

    for is_ours_first, how in ((True, "operator"), (False, "script")):
        bpy.ops.wm.read_homefile(use_empty=True)
        ours = add_user(role).node_group if is_ours_first else None
        groups = groups_by_edit(append(path, how))
        assert add_user(role).node_group == groups.pop("none") == (ours or our_group(role))
        assert {name: group.name for name, group in groups.items()} == {n: f"A {n}" for n in EDITS}


@pytest.mark.parametrize("role", ROLES)
def test_a_group_that_is_edited_here_is_not_taken(tmp_path, role):
    path, edited = tmp_path / "plain.blend", add_user(role)
    bpy.data.libraries.write(str(path), {edited.id_data})
    bpy.context.view_layer.update()
    assert our_group(role) == edited.node_group
    EDITS["value"](edited.node_group)
    bpy.context.view_layer.update()
    new = add_user(role).node_group
    (appended,) = append(path)
    assert appended.modifiers[0].node_group == new != edited.node_group


@pytest.mark.parametrize("role", layout.GROUPS)
def test_an_edit_within_a_subgroup_counts(role):
    group = our_group(role)
    EDITS["new node"](next(iter(subgroups_of(group))))
    assert our_group(role) != group


def test_an_edited_group_that_nothing_uses_is_not_taken():
    group = our_group(GROUP_NAME)
    assert our_group(GROUP_NAME) == group
    EDITS["value"](group)
    assert add_user(GROUP_NAME).node_group != group


def test_groups_that_a_script_names_reach_it(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "plain.blend"), {add("sphere")})
    for path in (tmp_path / "plain.blend", SAMPLES / "format_1.blend"):
        with bpy.data.libraries.load(str(path)) as (source, target):
            target.objects, target.node_groups = source.objects, source.node_groups
        assert target.node_groups[0] in bpy.data.node_groups.values()


def test_an_edited_group_of_a_disabled_object_is_not_taken():
    modifier = add_user(GROUP_NAME)
    modifier.id_data.hide_viewport = True
    bpy.context.view_layer.update()
    assert our_group(GROUP_NAME) == modifier.node_group
    EDITS["value"](modifier.node_group)
    bpy.context.view_layer.update()
    assert add_user(GROUP_NAME).node_group != modifier.node_group


@pytest.mark.parametrize("sample", [f"format_{FORMAT_VERSION}", "set_format_1", "set_format_2"])
def test_unedited_groups_from_the_oldest_blender_merge(sample):
    append(SAMPLES / f"{sample}.blend")
    names = bpy.data.node_groups.keys()
    append(SAMPLES / f"{sample}.blend", "operator")
    assert bpy.data.node_groups.keys() == names
    for role in {GROUP_NAME, layout.SET_GROUP, layout.EDGES_GROUP}.intersection(names):
        assert our_group(role).name == role


@pytest.mark.parametrize("role", ROLES)
def test_every_setting_counts_and_the_layout_does_not(role):
    group = our_group(role)
    unedited, common = fingerprint(group), bpy.types.Node.bl_rna.properties
    for node in {node.bl_idname: node for node in group.nodes}.values():
        node.location, node.name, node.select = (1, 2), "Renamed", not node.select
    assert fingerprint(group) == unedited

    count = 0
    for node in {node.bl_idname: node for node in group.nodes}.values():
        owners = [(node, p) for p in node.bl_rna.properties if p.identifier not in common]
        menus = (s for s in node.inputs if s.type == "MENU" and not s.is_linked)
        changes = [(s, "default_value", "Exact") for s in menus if s.default_value == "Wildcard"]
        for owner, item in owners:
            name, value = item.identifier, getattr(owner, item.identifier)
            if item.type == "ENUM" and name in ("mode", "component", "count_mode", "pattern_mode"):
                other = next(key for key in item.enum_items.keys() if key != value)  # noqa: SIM118
                changes.append((owner, name, other))
            elif item.type == "BOOLEAN" and name != "is_active_output":
                changes.append((owner, name, not value))
        for owner, name, other in changes:
            before = fingerprint(group)
            setattr(owner, name, other)
            assert fingerprint(group) != before, (node.bl_idname, name)
            count += 1
    assert count


def test_edits_of_the_users_own_nodes_count():
    """Else two groups that were edited in different ways would be merged."""
    group, first, last = pass_through_group()
    kinds = (
        "ShaderNodeValue",
        "ShaderNodeValToRGB",
        "ShaderNodeFloatCurve",
        "GeometryNodeMeshCube",
    )
    value, ramp, curve, cube = map(group.nodes.new, kinds)
    join = group.nodes.new("GeometryNodeJoinGeometry")
    group.links.new(join.outputs[0], last.inputs[0])
    links = [group.links.new(node.outputs[0], join.inputs[0]) for node in (first, cube)]
    seen = {fingerprint(group)}
    edits = [
        lambda: setattr(value.outputs[0], "default_value", 3),
        lambda: setattr(ramp.color_ramp.elements[0], "position", 0.2),
        lambda: curve.mapping.curves[0].points.new(0.3, 0.8),
        lambda: links[0].swap_multi_input_sort_id(links[1]),
        lambda: group.links.new(join.outputs[0], join.inputs[0]),
    ]
    for count, edit in enumerate(edits, 2):
        edit()
        seen.add(fingerprint(group))
        assert len(seen) == count
