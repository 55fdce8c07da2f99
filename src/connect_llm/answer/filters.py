"""Edits of an answer's text. Each gives the same result however the text is cut up, and holds back little of it."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from enum import Enum, auto
from typing import Final

from ..core.jsontext import whole_characters
from ..schemas.wrapping import WRAPPER_KEY

_MOST_HELD: Final = 4096  # characters; text that is still in doubt past this goes to the client as it is
_JSON_START: Final = re.compile(
    r'\A\s*(?=\{|\[\s*[-\d{\["\]tfn])'  # at once,
    r'|```(?:json)?\s*(?=[{\["])'  # in a code fence,
    r'|(?=(?:\[\s*)?\{\s*")|\n(?=\[\s*["\d])',  # or after some words
    re.IGNORECASE,
)
# Up to the last character that such a start cannot go on from.
_RULED_OUT: Final = re.compile(r".*[^\s`json{\[]", re.IGNORECASE | re.DOTALL)
_WRAPPER_START: Final = re.compile(rf'\{{\s*"{WRAPPER_KEY}"\s*:\s*(?=\S)')
# `|(?!)` never matches. Without it, before Python 3.11.5, a possessive group keeps part of a repetition that failed.
_STRING_TEXT: Final = r'[^"\\]*+(?:\\.[^"\\]*+|(?!))*+'
# Each skips ahead, and captures the next quote, backslash or bracket that matters. The second skips whole strings.
_NEXT_IN_STRING: Final = re.compile(rf"{_STRING_TEXT}(.)", re.DOTALL)
_NEXT_OUTSIDE: Final = re.compile(rf'(?:[^"\\{{}}\[\]]++|"{_STRING_TEXT}"|(?!))*+(.)', re.DOTALL)
_PIECES: Final = re.compile(r'[",{\\]|[^",{\\]+')  # each character that `NullRemover` heeds, and the runs between
_SCALAR_END: Final = re.compile(r"[\s,}]")
_CLOSERS: Final = {"{": "}", "[": "]", '"': '"'}
_FINDS_CLOSER: Final = {closer: re.compile(re.escape(closer)) for closer in _CLOSERS.values()}
_FINDS_NOTHING: Final = re.compile("(?!)")


class TextFilter:
    def __init__(self) -> None:
        self.held = ""

    def push(self, text: str) -> str:
        """Take more text, and give what is now certain."""
        raise NotImplementedError

    def flush(self) -> str:
        """The text is over: give what was held back."""
        held, self.held = self.held, ""
        return held

    def doubt(self) -> re.Pattern[str] | None:
        """From now on, `push` leaves unchanged any text without this pattern. None if it may change any text."""
        return None


class StopCutter(TextFilter):
    """Ends the text before the stop sequence that is complete first, as a model would."""

    def __init__(self, stops: Iterable[str]) -> None:
        super().__init__()
        self.matched: str | None = None
        self._stops = sorted(stops)
        self._longest = max(map(len, self._stops), default=0)
        # It finds where one may start: its first two characters, or its first at the end of a text.
        self._opening = re.compile("|".join(rf"{re.escape(stop[:2])}|{re.escape(stop[0])}\Z" for stop in self._stops))

    def push(self, text: str) -> str:
        if self.matched is not None:
            return ""
        if not (self.held or self._opening.search(text)):
            return text
        text, self.held = self.held + text, ""
        if starts := {stop: start for stop in self._stops if (start := text.find(stop)) >= 0}:
            self.matched = min(starts, key=lambda stop: (starts[stop] + len(stop), starts[stop]))
            return text[: starts[self.matched]]
        for start in range(max(len(text) - self._longest + 1, 0), len(text)):
            if _begins_one(self._stops, text[start:]):
                self.held = text[start:]
                return text[:start]
        return text

    def doubt(self) -> re.Pattern[str] | None:
        return None if self.held or self.matched is not None else self._opening


class _Place(Enum):
    BEFORE = auto()
    IN_VALUE = auto()  # an object, an array or a string
    IN_SCALAR = auto()  # a number, a boolean or null
    AFTER = auto()
    IN_PROSE = auto()  # no JSON came


_BEFORE: Final = _Place.BEFORE
_IN_VALUE: Final = _Place.IN_VALUE
_IN_SCALAR: Final = _Place.IN_SCALAR
_AFTER: Final = _Place.AFTER
_IN_PROSE: Final = _Place.IN_PROSE


class JsonFinder(TextFilter):
    """Leaves one JSON value, without the words, the code fence or our wrapper around it. Text with none is kept."""

    def __init__(self, wrapped: bool) -> None:
        super().__init__()
        self.skipped = 0  # characters before the value
        self.dropped_words = False  # more went than white space, a fence and the wrapper
        self._wrapped = wrapped
        self._place = _BEFORE
        self._searched = 0  # the value does not start in this much of the held text
        self._closer = ""  # the character in which the value must end
        self._depth = 0
        self._in_string = False
        self._escaped_first = False  # the text so far ends in a backslash, which escapes the next character

    def push(self, text: str) -> str:
        if self._place is _BEFORE:
            text = self._from_start(text)
        if self._place is _BEFORE or self._place is _IN_PROSE:
            return text
        end = 0 if self._place is _AFTER else self._end_in(text)
        if end is None:
            return text
        self._place = _AFTER
        self._drop(text[end:])
        return text[:end]

    def doubt(self) -> re.Pattern[str] | None:
        if self._place is _IN_VALUE:
            return _FINDS_CLOSER[self._closer]
        return _FINDS_NOTHING if self._place is _IN_PROSE else None

    def discard(self) -> None:
        """The value comes by another way, so the words so far are no part of it."""
        self.skipped += len(self.held)
        self._drop(self.flush())

    def _from_start(self, text: str) -> str:
        searched = self._searched if self.held else 0
        text = self.flush() + text
        found = _JSON_START.search(text, searched, _MOST_HELD)
        start = None if found is None else self._past_wrapper(text, found.end())
        if found is not None and start is not None:
            self._closer = _CLOSERS.get(text[start], "")
            self._place = _IN_VALUE if self._closer else _IN_SCALAR
            self.skipped += start
            self._drop(text[: found.start()])
            return text[start:]
        if len(text) < _MOST_HELD:
            ruled_out = None if found else _RULED_OUT.match(text, searched)
            self.held, self._searched = text, ruled_out.end() if ruled_out else searched
            return ""
        self._place = _IN_PROSE
        return text

    def _past_wrapper(self, text: str, start: int) -> int | None:
        """None while it is too early to tell. A model that is not held to the schema may leave the wrapper out."""
        if not self._wrapped:
            return start
        if wrapper := _WRAPPER_START.match(text, start, _MOST_HELD):
            return wrapper.end()
        return None if f'{{"{WRAPPER_KEY}":'.startswith("".join(text[start:_MOST_HELD].split())) else start

    def _end_in(self, text: str) -> int | None:
        if self._place is _IN_SCALAR:
            return found.start() if (found := _SCALAR_END.search(text)) else None
        position = 1 if self._escaped_first else 0
        while position < len(text):
            ahead = _NEXT_IN_STRING if self._in_string or self._closer == '"' else _NEXT_OUTSIDE
            if (found := ahead.match(text, position)) is None:
                break
            mark, position = found[1], found.end()
            if mark == "\\":
                position += 1
            elif mark == '"':
                self._in_string = not self._in_string
            else:
                self._depth += 1 if mark in "{[" else -1
            if mark == self._closer and self._depth <= 0 and not self._in_string:
                return position
        self._escaped_first = position > len(text)
        return None

    def _drop(self, text: str) -> None:
        self.dropped_words |= bool(text.strip(" \t\r\n`}"))


class NullRemover(TextFilter):
    """Removes from JSON the members with these keys whose value is null. No key needs an escape."""

    def __init__(self, keys: Iterable[str]) -> None:
        super().__init__()
        self._members = sorted(f'"{key}":null' for key in keys)
        self._member: str | None = None  # what is held, less comma and spaces; None where no member can be starting
        self._is_first = False  # the open object has kept no member yet
        self._in_string = False
        self._escaped = False

    def push(self, text: str) -> str:
        certain: list[str] = []
        for piece in _PIECES.findall(text):
            if len(piece) > 1 and self._member is None:  # most of a string passes at once
                certain.append(piece)
                self._escaped = False
            else:
                for character in piece:
                    certain.append(self._take(character))
        return "".join(certain)

    def _take(self, character: str) -> str:
        was_in_string = self._in_string
        if character == '"' and not self._escaped:
            self._in_string = not was_in_string
        self._escaped = character == "\\" and not self._escaped
        if character == "," and not was_in_string:
            certain = self.flush() if self._member else ""
            self.held = "" if self._is_first else ","  # no comma may lead the first member that is kept
            self._member = ""
            return certain
        if self._member is not None and len(self.held) < _MOST_HELD:
            member = self._member + (character if was_in_string or not character.isspace() else "")
            if _begins_one(self._members, member):
                if not self._in_string and member.endswith(":null"):  # it is whole, and goes with its comma
                    self.held = self._member = ""
                else:
                    self.held, self._member = self.held + character, member
                return ""
        self._is_first = character == "{" and not was_in_string
        self._member = "" if self._is_first else None
        return self.flush() + character


class Unquoter(TextFilter):
    """Turns a JSON string into its text."""

    def __init__(self) -> None:
        super().__init__()
        self._gave_up = False

    def push(self, text: str) -> str:
        self.held += text
        self._gave_up |= len(self.held) > _MOST_HELD
        return self.flush() if self._gave_up else ""

    def flush(self) -> str:
        held = super().flush()
        if self._gave_up or not held.lstrip().startswith('"'):
            return held
        try:
            return whole_characters(json.loads(held))
        except ValueError:
            return held


def _begins_one(in_order: list[str], start: str) -> bool:
    """Whether any of the sorted texts begins with `start`."""
    place = bisect_left(in_order, start)
    return place < len(in_order) and in_order[place].startswith(start)
