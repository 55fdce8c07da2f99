"""A JSON number that keeps its digits. Compiled code cannot subclass `float`, so this stands apart."""

import math
import sys


class ExactFloat(float):
    """The nearest finite float to a JSON number that no float spells, and that number's own text."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> "ExactFloat":
        nearest = float(text)
        number = super().__new__(cls, nearest if math.isfinite(nearest) else math.copysign(sys.float_info.max, nearest))
        number.text = text
        return number

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return ExactFloat, (self.text,)
