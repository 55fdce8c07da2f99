"""The short way: events that differ from the last only in their text skip the reader.

Most of a stream is one more delta of the part that is open. After such a delta, the reader says where in the event its
text was, and which keys may vary without meaning anything. While further events are equal to that one in all else, the
reader would do nothing but add their text to the same part, so we do just that. Any other event takes the general way.
This makes recorded streams about a third faster. `pattern` recognises the same events by their bytes.
"""

from dataclasses import dataclass
from typing import Any

from ..core.deltas import DeltaTemplate
from ..core.jsontext import has_surrogate
from ..core.paths import ROOT, Json
from ..failures.reader import is_error
from ..ir.natives import lost_keys
from ..ir.reading import NativeFields, Reading
from ..ir.stream import LivePart


@dataclass(frozen=True, slots=True)
class DeltaShape:
    """Where a format's event holds its piece of text."""

    holder_at: tuple[str | int, ...]  # the steps from the event to the object that holds it
    key: str
    may_vary: frozenset[str] = frozenset()  # keys of the event itself that the reader ignores, such as padding
    has_usage: bool = False  # one of those is the usage so far, which we still count
    twin_at: tuple[str | int, ...] = ()  # the steps from the holder to a second place that has the same text


class _DroppedKey:
    """A key that the IR has no place for. Once its loss has been reported, its value no longer matters."""

    def __init__(self, holder_at: tuple[str | int, ...], holder: Json, key: Any) -> None:
        self.holder_at = holder_at
        self.holder = holder  # in the sample
        self.key = key

    def copy_from(self, event: Any) -> None:
        for step in self.holder_at:
            event = event[step]
        self.holder[self.key] = event[self.key]


class Repeat:
    """Recognises the events that repeat one sample."""

    def __init__(self, part: LivePart, event: Json, shape: DeltaShape, reading: Reading, is_spare: bool) -> None:
        """`is_spare` says that the event is ours and that nothing else will use it, so it can be the sample itself."""
        self.part = part
        self.holder_at = shape.holder_at
        self.key = shape.key
        self.has_usage = shape.has_usage
        self.varying = tuple(shape.may_vary.intersection(event))
        sample = event | dict.fromkeys(self.varying, "") if self.varying else event
        self.sample = sample if is_spare else reading.values.detach(sample, ROOT)
        self.holder = _object_at(self.sample, shape.holder_at)
        self.twin = _object_at(self.holder, shape.twin_at[:-1]) if shape.twin_at else None
        self.twin_key = shape.twin_at[-1] if shape.twin_at else ""
        self.dropped = _dropped_keys(event, self.sample, shape, reading) if reading.aside else None
        self.doubt = part.doubt
        self.build = None if part.withheld else part.build
        self.matches = 0
        self.template: DeltaTemplate | None = None  # for the target's events, once there have been a few

    def text_of(self, event: Json) -> str | None:
        """The event's text, if it is the sample with another.

        What may differ is first copied into the sample, so that one `==`, which runs in C, can compare all the rest.
        """
        found: Any = event
        try:
            for step in self.holder_at:
                found = found[step]
            found = self.holder[self.key] = found[self.key]
            if self.twin is not None:
                self.twin[self.twin_key] = found
            for key in self.varying:
                self.sample[key] = event[key]
            if self.dropped is not None:
                for dropped in self.dropped:
                    dropped.copy_from(event)
                if is_error(event):  # such a key may be how its server says so
                    return None
        except (LookupError, TypeError):  # the event has another shape
            return None
        if type(found) is not str or not found or event != self.sample:
            return None
        if self.doubt is not None and self.doubt.search(found):
            return None
        if not found.isascii() and has_surrogate(found):  # half a pair must wait for the other
            return None
        self.matches += 1
        return found


def _object_at(start: Any, steps: tuple[str | int, ...]) -> Json:
    for step in steps:
        start = start[step]
    found: Json = start
    return found


def _dropped_keys(event: Any, sample: Any, shape: DeltaShape, reading: Reading) -> list[_DroppedKey] | None:
    """Those that the reader has set aside on the way from the event to its text, such as a token's number."""
    set_aside = {id(aside.holder): aside for aside in reading.aside if isinstance(aside, NativeFields)}
    dropped = []
    for depth in range(len(shape.holder_at) + 1):
        if depth:
            event, sample = event[shape.holder_at[depth - 1]], sample[shape.holder_at[depth - 1]]
        if id(event) in set_aside:
            keys = lost_keys(set_aside[id(event)])
            dropped += [_DroppedKey(shape.holder_at[:depth], sample, key) for key in keys]
    return dropped or None
