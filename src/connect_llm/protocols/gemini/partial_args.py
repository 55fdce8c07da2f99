"""Vertex streams a call's arguments as scalars, each with a JSON path. This puts them together again.

See `PartialArg` in google-genai.
"""

import re
from typing import Any, Final, NamedTuple

from ...core import fields
from ...core.errors import invalid
from ...core.jsontext import whole_characters
from ...core.paths import At, Json
from ...ir.stream import Buffer
from .spelling import Keys

_PIECE: Final = Keys("jsonPath", "stringValue", "numberValue", "boolValue", "nullValue", "willContinue")
_STEP: Final = re.compile(r"""\.([^.\[]+)|\[(\d{1,9})\]|\['([^']*)'\]|\["([^"]*)"\]""")  # .key, [0], ['key'] or ["key"]
_UNSET: Final = object()  # in a new place, until the path's next step says whether it holds an object or an array
_PIECE_COST: Final = 60  # what a small object takes, against the buffer's limit


class _Place(NamedTuple):
    holder: Any  # an object or an array
    key: str | int


class PartialArguments:
    def __init__(self, arguments: Json, buffer: Buffer, max_depth: int) -> None:
        self._arguments = arguments
        self._buffer = buffer
        self._max_depth = max_depth
        self._strings: dict[str, list[str]] = {}  # by path; only a string may come in several pieces
        self._places: dict[str, _Place] = {}  # of those strings

    def add(self, piece: Json, at: At) -> None:
        piece = _PIECE.camel(piece)
        path, text = fields.required_string(piece, "jsonPath", at), fields.string(piece, "stringValue", at)
        if piece.get("stringValue") is None:
            place, number = self._make_room(path, at), fields.number(piece, "numberValue", at)
            place.holder[place.key] = fields.boolean(piece, "boolValue", at) if number is None else number
        elif path in self._strings:
            self._strings[path].append(text)
        else:
            self._places[path], self._strings[path] = self._make_room(path, at), [text]
        self._buffer.hold(_PIECE_COST + len(path) + len(text))

    def _make_room(self, path: str, at: At) -> _Place:
        """Follow a path, and make the objects and arrays on the way."""
        steps = _STEP.findall(path)
        keys = [int(index) if index else bare or single or double for bare, index, single, double in steps]
        if not 0 < len(keys) <= self._max_depth:
            raise invalid((at, "jsonPath"), "expected a JSON path within the nesting limit")
        place = _open(self._arguments, keys[0], at)
        for key in keys[1:]:
            place = _open(_value_at(place, [] if isinstance(key, int) else {}), key, at)
        _value_at(place, None)
        return place

    def whole(self) -> Json:
        for path, place in self._places.items():
            place.holder[place.key] = whole_characters("".join(self._strings[path]))
        return self._arguments


def _open(holder: object, key: str | int, at: At) -> _Place:
    """An array grows only by its next item, so that a large index cannot make us allocate."""
    if isinstance(holder, dict) and isinstance(key, str):
        holder.setdefault(key, _UNSET)
    elif not (isinstance(holder, list) and isinstance(key, int) and key <= len(holder)):
        raise invalid((at, "jsonPath"), "the path does not fit the arguments so far")
    elif key == len(holder):
        holder.append(_UNSET)
    return _Place(holder, key)


def _value_at(place: _Place, if_new: object) -> object:
    if place.holder[place.key] is _UNSET:
        place.holder[place.key] = if_new
    return place.holder[place.key]
