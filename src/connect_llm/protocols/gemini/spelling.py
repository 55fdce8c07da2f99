"""Google's JSON: a key may be in camelCase or snake_case, and one object may stand for a list of it.

Its servers take all of these and its own examples mix them: https://protobuf.dev/programming-guides/json/.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.reading import Reading, Shape
from ...ir.request import Request
from ..common.layout import KeyReader, Layout

ReaderMaker = Callable[[str], KeyReader]  # given one spelling of a key, it returns the reader for that spelling
_NOTHING: Final[Json] = {}
_CODES: Final = {  # keys of a request, or of its config, that have a diagnostic of their own
    "continuationToken": "continuation_token_omitted",
    "mediaProcessing": "media_processing_omitted",
}


class Keys:
    """A `Shape` whose keys may also come in snake_case."""

    def __init__(self, *known: str, codes: Json = _NOTHING, defaults: Json = _NOTHING) -> None:
        self.known = frozenset(known)
        self._shape = Shape(known, codes=codes, defaults=defaults)
        self._camel: Json = {snake_case(key): key for key in (*known, *codes)}

    def camel(self, holder: Json) -> Json:
        """The object with its known keys in camelCase. Unknown keys keep their spelling, for diagnostics."""
        if self.known.issuperset(holder):
            return holder
        return {self._camel.get(key, key): value for key, value in holder.items() if value is not None}

    def read(self, given: object, at: At, reading: Reading) -> Json:
        """The same for a value that must be an object, with its unknown keys set aside."""
        holder = given if type(given) is dict else fields.as_mapping(given, at)
        if not self.known.issuperset(holder):
            holder = self.camel(holder)
            reading.set_aside(holder, self._shape, at)
        return holder


def snake_case(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def spellings(*keys: str) -> frozenset[str]:
    return frozenset({*keys, *map(snake_case, keys)})


CALL_KEYS: Final = spellings("functionCall")
MEDIA_KEYS: Final = spellings("inlineData", "fileData")


def either(holder: Json, camel: str, snake: str) -> str:
    """The spelling of a key that this object uses."""
    return snake if snake in holder and holder.get(camel) is None else camel


def each(holder: Json, key: str, at: At) -> Iterable[tuple[Json, At]]:
    """The objects of a repeated field, each with its place."""
    value = holder.get(key)
    return [(value, (at, key))] if isinstance(value, dict) else fields.mappings(holder, key, at)


def layout_of(makers: Mapping[str, ReaderMaker], read_apart: Iterable[str], defaults: Json, at: str = "") -> Layout:
    """A layout that takes both spellings. Where an object has both, camelCase counts."""
    readers = {snake_case(key): _unless_given(key, make(snake_case(key)), at) for key, make in makers.items()}
    readers |= {key: make(key) for key, make in makers.items()}
    return Layout(readers, read_apart=read_apart, codes=_spelt_twice(_CODES), defaults=_spelt_twice(defaults), at=at)


def _unless_given(camel: str, read_snake: KeyReader, at: str) -> KeyReader:
    snake = snake_case(camel)

    def read(holder: Json, request: Request, reading: Reading) -> None:
        if fields.is_absent(holder.get(camel)):
            read_snake(holder, request, reading)
        elif not fields.is_absent(holder[snake]) and holder[snake] != holder[camel]:
            reading.set_aside_key(snake, at)

    return read


def _spelt_twice(table: Json) -> Json:
    return {spelling: value for key, value in table.items() for spelling in spellings(key)}
