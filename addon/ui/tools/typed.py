"""Lengths typed during a drag, such as 2, -0.5, 3/4 or 15cm."""

import re
from typing import Any

METERS = {
    **{"km": 1e3, "m": 1.0, "cm": 1e-2, "mm": 1e-3, "um": 1e-6},
    **{"mi": 1609.344, "ft": 0.3048, "in": 0.0254, "thou": 2.54e-5},
}
SYMBOLS = {
    **{"KILOMETERS": "km", "CENTIMETERS": "cm", "MILLIMETERS": "mm", "MICROMETERS": "um"},
    **{"MILES": "mi", "INCHES": "in", "THOU": "thou"},
}
NUMBER = r"\d{1,12}(?:\.\d*)?|\.\d+"
LENGTH = re.compile(rf"(-?)({NUMBER})(?:/({NUMBER}))? ?({'|'.join(METERS)})?")


class Typed:
    """A text for each of a stage's values. Tab goes on to the next."""

    def __init__(self, count: int = 1) -> None:
        self.texts, self.place = [""] * count, 0

    def take(self, event: Any) -> None:
        if event.value != "PRESS":
            return
        text, letter = self.texts[self.place], event.unicode.replace(",", ".")
        if event.type == "TAB":
            self.place = (self.place + 1) % len(self.texts)
        elif event.type == "BACK_SPACE":
            self.texts[self.place] = text[:-1]
        elif letter == "-":
            self.texts[self.place] = text[1:] if text.startswith("-") else "-" + text
        elif letter and (text or letter in "0123456789.") and letter.isprintable():
            self.texts[self.place] = text + letter

    def length(self, place: int, units: Any) -> float | None:
        """In Blender units, or None if what is typed is not yet a length."""
        match = LENGTH.fullmatch(self.texts[place])
        if not match or (match[3] and not float(match[3])):
            return None
        value = float(match[1] + match[2]) / float(match[3] or 1)
        if units.system == "NONE":
            return None if match[4] else value
        usual = SYMBOLS.get(units.length_unit, "ft" if units.system == "IMPERIAL" else "m")
        return value * METERS[match[4] or usual] / units.scale_length
