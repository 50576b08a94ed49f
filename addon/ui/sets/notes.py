"""Says in the viewport where a large set is not shown as a mesh would be."""

import bpy

from ...blender.objects.stored_format import file_has_sets
from ...blender.tools.context import current_context


def draw() -> None:
    if not file_has_sets():
        return
    from ...blender.queries.view import shows_materials
    from ...blender.set_upkeep.demand import notes
    from ..tools import painting

    context = current_context()
    space = context.space_data
    assert isinstance(space, bpy.types.SpaceView3D)
    if rows := notes[shows_materials(space)][:4]:
        top = (len(rows) + 0.5) * painting.line_height()
        painting.text(context.region.width / 2, top, rows, centered=True)
