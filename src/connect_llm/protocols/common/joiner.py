"""Collecting a stream in its own format, with the fields that only that format or its vendor has."""

from abc import ABC, abstractmethod
from collections.abc import Container
from dataclasses import dataclass
from typing import Any, Final

from ...core.conversion import Conversion
from ...core.fields import is_absent
from ...core.jsontext import dumps, whole_characters
from ...core.paths import ROOT, Json
from ...ir.stream import Buffer

_OBJECT_COST: Final = 60  # against the buffer's limit: what a value takes beyond its text


@dataclass(slots=True)
class _Text:
    holder: Json
    key: Any
    pieces: list[str]


class Joiner(ABC):
    """Sees each event after the format's reader, which has checked it, and keeps what that reader has no place for."""

    def __init__(self, job: Conversion, buffer: Buffer) -> None:
        self.job = job
        self.buffer = buffer
        self.fields: Json = {}  # of the answer as a whole
        self.texts: dict[tuple[int, object], _Text] = {}  # by their holder's identity and their key

    @abstractmethod
    def feed(self, event: Json) -> None: ...

    @abstractmethod
    def restore(self, answer: Json) -> None:
        """Put what was kept into the answer that the reader and the writer made of the stream."""

    def complete(self, answer: Json) -> None:
        for text in self.texts.values():
            text.holder[text.key] = whole_characters("".join(text.pieces))
        add_missing(answer, self.fields)
        self.restore(answer)

    def kept(self, value: Any) -> Any:
        """A copy, counted against the buffer's limit."""
        copy = self.job.values.detach([value], ROOT)[0]
        self.buffer.hold(_OBJECT_COST + len(dumps(copy)))
        return copy

    def keep_fields(self, holder: Json, source: Json, skip: Container[str]) -> None:
        """Copy them into `holder`. Of a field that events repeat, the latest that says something counts."""
        for key, value in source.items():
            if key not in skip and (key not in holder or not (is_absent(value) or holder[key] == value)):
                self.buffer.hold(len(str(key)))
                holder[key] = self.kept(value)

    def append(self, holder: Json, key: object, piece: str) -> None:
        """For text that comes in pieces. `holder` gets it at the end."""
        text = self.texts.get((id(holder), key))
        if text is None:
            self.buffer.hold(len(str(key)))
            start = holder.setdefault(key, "")
            text = self.texts[id(holder), key] = _Text(holder, key, [start] if isinstance(start, str) else [])
        self.buffer.hold(_OBJECT_COST + len(piece))
        text.pieces.append(piece)

    def extend(self, holder: Json, key: object, items: list[Any]) -> None:
        if not isinstance(holder.get(key), list):
            holder[key] = []
        holder[key] += self.kept(items)


def add_missing(holder: Json, fields: Json) -> None:
    for key, value in fields.items():
        holder.setdefault(key, value)
