"""Recognising the repeats of an event by their bytes, without parsing them.

An event is cut into stretches that stay as they are, and holes: its text, and the values that may vary. Where the holes
are is only a guess, until a probe, the event with a marker in each hole, has been parsed and found to be a repeat.
"""

import json
import os
import re
from operator import attrgetter
from typing import Final

from .repeat import Repeat

# What each kind of hole may hold. All of it is valid JSON, and safe to copy into a frame as it is.
_PLAIN: Final = rb'[^"\\\x00-\x1f\xc2\xe2]*+'
_SPECIAL: Final = (
    rb'\\["\\/bfnrt]|\\u(?![dD][89a-fA-F])[0-9a-fA-F]{4}'  # not half of a surrogate pair
    rb"|\xc2(?!\x85)|\xe2(?!\x80[\xa8\xa9])"  # nor what some SSE readers take for a line end
)
# A repeated group is slow to enter, hence the look ahead.
# `|(?!)` never matches. Without it, before Python 3.11.5, a possessive group keeps part of a repetition that failed.
_TEXT: Final = rb'%b(?:(?=")|(?:(?:%b)%b|(?!))++)' % (_PLAIN, _SPECIAL, _PLAIN)
_WORD: Final = rb"[ !#-\[\]-~]*+"  # printable ASCII that needs no escape
_COUNT: Final = rb"[1-9][0-9]{0,17}+"

# A whole number above 0 that is a JSON value by itself, or a member's value.
_COUNT_WITHIN: Final = re.compile(r'(?:^|(?<=":)|(?<=": ))[1-9][0-9]*+(?![.eE])')
_START: Final = attrgetter("start")
_MOST_HOLES: Final = 24
_FIRST_MARKER: Final = 10**17 + int.from_bytes(os.urandom(7))  # so that no id or name can be made to look like one
_value_at: Final = json.JSONDecoder().raw_decode


def marker(index: int) -> int:
    """Digits can stand in a string as well as for a number."""
    return _FIRST_MARKER + index


class Hole:
    def __init__(self, start: int, end: int, kind: bytes) -> None:
        self.start = start
        self.end = end
        self.kind = kind  # the expression for what it may hold


class EventPattern:
    """A match has the stretches as its even groups, which must equal `stretches`, and the holes as its odd ones."""

    def __init__(self, event: bytes, holes: list[Hole]) -> None:
        body = event.removesuffix(b"}").rstrip()  # Claude pads its events with spaces before the last brace
        self.holes = range(1, 2 * len(holes), 2)  # their indexes among the groups
        self.text_hole = 0
        stretches, expression, probe, start = [], b"", b"", 0
        for index, hole in zip(self.holes, holes, strict=True):
            stretches.append(stretch := body[start : hole.start])
            # Matching a stretch by its length alone is quicker, and lets many streams share one compiled expression.
            expression += b"(.{%d}+)(%b)" % (len(stretch), hole.kind)
            probe += b"%b%d" % (stretch, marker(index))
            start = hole.end
            if hole.kind is _TEXT:
                self.text_hole = index
        self.stretches = (*stretches, body[start:])
        self.expression = re.compile(b"(?s)%b(.{%d}+) *+}" % (expression, len(body[start:])))
        self.probe = b"%b%b}" % (probe, body[start:])


def find_pattern(event: bytes, repeat: Repeat) -> EventPattern | None:
    """The pattern of an event that is one of these repeats, if its bytes show it plainly."""
    try:
        holes = _holes(event.decode("latin-1"), repeat)  # in this encoding, offsets are those of the bytes
        if len(holes) > _MOST_HOLES or [hole.kind for hole in holes].count(_TEXT) != 1:
            return None
        pattern = EventPattern(event, holes)
        text = repeat.text_of(json.loads(pattern.probe.decode()))
    except (ValueError, RecursionError):
        return None
    return pattern if text == str(marker(pattern.text_hole)) else None


def _holes(event: str, repeat: Repeat) -> list[Hole]:
    """In the order in which they stand."""
    keys, holes = [repeat.key, *repeat.varying], []
    if repeat.dropped is not None:  # the event's own get no hole, since one may be how the server tells of an error
        keys += [dropped.key for dropped in repeat.dropped if dropped.holder_at]
    for key in keys:
        before, _, after = event.rpartition(f'"{key}":') if key == repeat.key else event.partition(f'"{key}":')
        if not (before and after):
            continue
        start = len(event) - len(after.lstrip())
        value, end = _value_at(event, start)
        if isinstance(value, str):
            holes.append(Hole(start + 1, end - 1, _TEXT if key == repeat.key else _WORD))
        else:
            for count in _COUNT_WITHIN.finditer(event[start:end]):
                holes.append(Hole(start + count.start(), start + count.end(), _COUNT))
    holes.sort(key=_START)
    return holes
