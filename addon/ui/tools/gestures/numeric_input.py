"""Lengths typed during a drag, such as -0.5, 2*3 or 1m 20cm. Blender's own parser reads them."""

from contextlib import redirect_stderr
from io import StringIO

import bpy
from bpy.types import Event, UnitSettings

from ....geometry.limits import MAX_MAGNITUDE

FIRST_CHARACTERS = "0123456789.("
# As in Blender's transforms, minus flips the sign of a plain value, and subtracts in an expression.
EXPRESSION_CHARACTERS = frozenset("*+( ")
# A typed length is added to a position, and their sum must be a valid coordinate.
MAX_LENGTH = MAX_MAGNITUDE / 2


class NumericInput:
    """A text for each of a stage's values. Tab goes on to the next."""

    def __init__(self, count: int = 1) -> None:
        self.texts, self.active = [""] * count, 0
        # In Blender units. None where the text is empty, half typed or bad.
        self.lengths: list[float | None] = [None] * count

    def is_invalid(self, index: int) -> bool:
        return bool(self.texts[index]) and self.lengths[index] is None

    def take(self, event: Event, units: UnitSettings) -> None:
        if event.value != "PRESS":
            return
        if event.type == "TAB":
            self.active = (self.active + 1) % len(self.texts)
        elif (text := _edited(self.texts[self.active], event)) != self.texts[self.active]:
            self.texts[self.active], self.lengths[self.active] = text, parse_length(text, units)


def parse_length(text: str, units: UnitSettings) -> float | None:
    """In Blender units, or None. A bare number is in the scene's unit of length."""
    if not text:
        return None
    has_units = units.system != "NONE"
    default_unit = f"1 {units.length_unit.lower()}" if has_units else None
    try:
        with redirect_stderr(StringIO()):  # The parser prints a traceback for half-typed text.
            length = bpy.utils.units.to_value(
                units.system, "LENGTH", text, str_ref_unit=default_unit
            )
    except ValueError:
        return None
    length /= units.scale_length if has_units else 1.0
    return length if abs(length) <= MAX_LENGTH else None


def _edited(text: str, event: Event) -> str:
    character = event.unicode.replace(",", ".")
    if event.type == "BACK_SPACE":
        return text[:-1]
    if character == "-" and EXPRESSION_CHARACTERS.isdisjoint(text):
        return text[1:] if text.startswith("-") else "-" + text
    is_taken = character.isprintable() and (text or character in FIRST_CHARACTERS)
    return text + character if is_taken else text
