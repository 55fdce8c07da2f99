"""Stream deltas that came as JSON text, and will most likely leave as text too, with no dict in between."""

from collections.abc import Callable, Iterator
from json.encoder import encode_basestring
from typing import Any

from .paths import Json
from .result import ConversionResult, Snapshot, new_result

Builder = Callable[[str, int | None], Json]  # a delta's event, from its text and its number, or None for the next
_TEXT, _NUMBER = "\0", 7**20


class DeltaTemplate:
    """The JSON text around a delta, cut from a sample event. A builder puts nothing from a payload after the text."""

    __slots__ = ("after_number", "after_text", "before_text", "build", "numbers", "sample")

    def __init__(self, build: Builder, numbers: Iterator[int] | None, snapshot: Snapshot) -> None:
        self.numbers = numbers
        self.build = build
        self.sample = build(_TEXT, _NUMBER)
        whole = new_result(self.sample, snapshot).json()
        self.before_text, _, rest = whole.rpartition(encode_basestring(_TEXT))
        self.after_text, _, self.after_number = rest.partition(str(_NUMBER))

    def result(self, text: str, snapshot: Snapshot) -> ConversionResult:
        result = _Delta()
        result._snapshot = snapshot
        result._source = (self, text, None if self.numbers is None else next(self.numbers))
        return result


class _Delta(ConversionResult):
    __slots__ = ("_source", "_value")
    _source: tuple[DeltaTemplate, str, int | None] | None  # until `value` is touched, after which that is the truth
    _value: Json

    @property
    def value(self) -> Json:
        if self._source is not None:
            template, text, number = self._source
            self.value = template.build(text, number)
        return self._value

    @value.setter
    def value(self, value: Json) -> None:
        self._value, self._source = value, None

    def json(self) -> str:
        if self._source is None:
            return super().json()
        template, text, number = self._source
        if number is None:
            return f"{template.before_text}{encode_basestring(text)}{template.after_text}"
        return f"{template.before_text}{encode_basestring(text)}{template.after_text}{number}{template.after_number}"

    def _outline(self) -> Json:
        return self._value if self._source is None else self._source[0].sample

    def __reduce__(self) -> tuple[Any, ...]:
        return new_result, (self.value, self._snapshot)
