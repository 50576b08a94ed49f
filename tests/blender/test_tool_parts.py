"""Parts of the scene tools that the window's tests reach only in passing."""

from types import SimpleNamespace

import bpy
import make_icons
import pytest

from analytic_primitives.addon.ui.tools.gestures.numeric_input import NumericInput
from analytic_primitives.addon.ui.tools.toolbar import OPERATORS


@pytest.mark.parametrize(
    ("keys", "units", "length"),
    [
        ("1,5-", {}, -1.5),
        ("2ft", {}, 0.6096),
        ("25", {"length_unit": "MILLIMETERS", "scale_length": 0.001}, 25),
        ("1/2", {"system": "IMPERIAL"}, 0.1524),
        ("3", {"system": "NONE"}, 3),
        ("3c", {}, None),
        ("1/0", {}, None),
        ("2*3", {}, 6),
        ("2*3-1", {"length_unit": "CENTIMETERS"}, 0.05),
        ("(1+2)/4", {}, 0.75),
        ("1m 20cm", {"scale_length": 2}, 0.6),
        ("-1m 20cm", {}, -1.2),
        ("5'3\"", {"system": "IMPERIAL"}, 1.6002),
        ("2", {"length_unit": "ADAPTIVE"}, 2),
        ("2", {"length_unit": "KILOMETERS"}, 2000),
        ("2", {"length_unit": "MICROMETERS", "scale_length": 1e-3}, 2e-3),
        ("2", {"system": "IMPERIAL", "length_unit": "MILES"}, 3218.688),
        ("2", {"system": "IMPERIAL", "length_unit": "INCHES"}, 0.0508),
        ("2", {"system": "IMPERIAL", "length_unit": "THOU"}, 5.08e-5),
        ("3", {"scale_length": 2, "system": "NONE"}, 3),
        ("3cm", {"system": "NONE"}, None),
        ("g", {}, None),
        ("2*", {}, None),
        ("(1", {}, None),
        ("1e30", {}, None),
    ],
)
def test_typed_lengths(capsys, keys, units, length):
    typed, settings = NumericInput(), bpy.context.scene.unit_settings
    for name, value in units.items():
        setattr(settings, name, value)
    for letter in keys:
        typed.take(SimpleNamespace(type="", value="PRESS", unicode=letter), settings)
    assert typed.lengths == [pytest.approx(length)]
    assert not capsys.readouterr().err


def test_the_icons_are_fresh():
    written = {path.stem: path.read_bytes() for path in make_icons.FOLDER.iterdir()}
    assert written == {name: make_icons.encoded(icon) for name, icon in make_icons.ICONS.items()}
    assert {f"analytic.{name}" for name in written} == set(OPERATORS)
