"""Google's JSON: a key may be in snake_case, and one object may stand for a list of it."""

import re
from collections.abc import Callable, Iterable, Mapping

from ...core import fields
from ...core.conversion import Conversion, is_absent
from ...core.paths import At, Json
from ...ir.request import Request
from ..common.layout import Layout, Reader


class Keys(frozenset[str]):
    """The known keys of one kind of object, in camelCase."""

    snake: dict[str, str]

    def __init__(self, keys: Iterable[str]) -> None:
        self.snake = {snake_case(key): key for key in self}

    def camel(self, holder: Json) -> Json:
        """The object with its known keys in camelCase. Unknown keys keep their spelling, for diagnostics."""
        if self.issuperset(holder):
            return holder
        return {self.snake.get(key, key): value for key, value in holder.items() if value is not None}


def snake_case(key: str) -> str:
    return re.sub("[A-Z]", lambda capital: f"_{capital[0].lower()}", key)


def either(holder: Json, camel: str, snake: str) -> str:
    """The spelling of a key that this object uses."""
    return snake if snake in holder and holder.get(camel) is None else camel


def each(holder: Json, key: str, at: At) -> list[tuple[Json, At]]:
    value = holder.get(key)
    if type(value) is list and len(value) == 1 and type(value[0]) is dict:
        return [(value[0], (at, key, 0))]
    return [(value, (at, key))] if isinstance(value, dict) else list(fields.mappings(holder, key, at))


def layout_of(
    makers: Mapping[str, Callable[[str], Reader]], read_apart: frozenset[str], codes: Json, defaults: Json, at: str = ""
) -> Layout:
    """A layout in both spellings. A maker is given one spelling of its key, and returns the reader for it."""
    readers = {snake_case(key): _unless_given(key, make(snake_case(key)), at) for key, make in makers.items()}
    readers |= {key: make(key) for key, make in makers.items()}
    return Layout(readers, read_apart, _in_both_spellings(codes), _in_both_spellings(defaults), at)


def _unless_given(camel: str, read_snake: Reader, at: str) -> Reader:
    snake = snake_case(camel)

    def read(holder: Json, request: Request, job: Conversion) -> None:
        if is_absent(holder.get(camel)):
            read_snake(holder, request, job)
        elif not is_absent(holder[snake]) and holder[snake] != holder[camel]:
            job.drop_field(at, snake)

    return read


def _in_both_spellings(keys: Json) -> Json:
    return {snake_case(key): value for key, value in keys.items()} | keys
