"""The table that says how each kind of shape is written and read."""

import numpy as np
import pytest
from pxr import Sdf, Usd

from analytic_primitives.addon.formats.scene_graph import IDENTITY, LocalShape, local_shapes
from analytic_primitives.addon.formats.time_samples import TimeSamples
from analytic_primitives.addon.formats.usd.shapes import GPRIM_TYPES, USD_KINDS
from analytic_primitives.addon.formats.usd.writing_shapes import author_shape, suits_collider
from analytic_primitives.addon.kinds.scaling import SCALE_TOLERANCE
from analytic_primitives.addon.kinds.table import KINDS
from support.scenes import EVERY_KIND


def test_every_kind_has_gprim_types_or_a_reason():
    assert USD_KINDS.keys() == set(KINDS)
    assert all(bool(row.types) != bool(row.why_mesh) for row in USD_KINDS.values())


@pytest.mark.parametrize("name", GPRIM_TYPES)
def test_each_type_has_the_attributes_that_usd_defines(name):
    definition = Usd.SchemaRegistry().FindConcretePrimDefinition(name)
    assert set(GPRIM_TYPES[name][0].size_names) <= set(definition.GetPropertyNames())


def test_an_unknown_code_raises():
    layer = Sdf.Layer.CreateAnonymous()
    spec = Sdf.PrimSpec(layer, "Shape", Sdf.SpecifierDef)
    with pytest.raises(ValueError, match="is not the code of a kind"):
        author_shape(spec, TimeSamples(LocalShape(len(KINDS), (1.0, 1.0, 1.0))))


@pytest.mark.parametrize(
    ("name", "scale", "suits"),
    [
        ("cylinder", (2, 2, 2 + SCALE_TOLERANCE), True),
        ("cylinder", (2, 2, 2 + 4 * SCALE_TOLERANCE), False),
        ("sphere", (-2, 2, 2), False),
        ("sphere", (0, 0, 0), False),
        ("box", (1, 100, 0.01), True),
    ],
)
def test_the_scales_that_a_collider_may_keep(name, scale, suits):
    shape = next(local_shapes(EVERY_KIND[name]))._replace(transform=IDENTITY)
    assert suits_collider(shape, np.diag([*scale, 1.0])) is suits
