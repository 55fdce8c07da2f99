"""Safety settings. Both of Google's formats have the same ones, and the IR has generateContent's words for them."""

from collections.abc import Iterable
from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Request

PREFIX: Final = "HARM_CATEGORY_"
_KEYS: Final = ("category", "type", "threshold", "method")  # Interactions calls the category `type`
_ENTRY: Final = Shape(_KEYS, code="safety_settings_omitted")


def read_safety(entries: Iterable[tuple[Json, At]], at: At, request: Request, reading: Reading) -> None:
    settings: list[Json] = []
    for entry, where in entries:
        reading.set_aside(entry, _ENTRY, where)
        words = {key: word.upper() for key in _KEYS if (word := fields.string(entry, key, where))}
        kind = words.pop("type", "")
        settings.append({"category": PREFIX + kind} | words)
    if settings:
        request.settings["safety"] = Given(settings, at)
