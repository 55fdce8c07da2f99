"""Taking in a caller's JSON: parsing it or copying it, within the limits.

Everything in the IR is ours. Values that we parsed are ours already; values from a caller's dict are copied, and
the copy doubles as the check that they are JSON. The copy is quick and keeps no path. When it meets trouble, a
slower audit finds the place and the cause.
"""

import gc
from base64 import b64encode
from collections.abc import Callable
from typing import Any, Final, TypeVar

from .advice import RAISE_DEPTH, RAISE_PAYLOAD_SIZE
from .errors import ConversionError, invalid, wrong_type
from .exact import ExactFloat
from .fields import is_finite_float
from .jsontext import InexactNumberError, decode_exact, decode_plain, dumps, scan_plain
from .lookup import protocol_of
from .paths import ROOT, At, Json

Payload = Json | str | bytes
_Value = TypeVar("_Value")
MAX_DEPTH, MAX_BYTES = 200, 256 * 2**20  # the defaults of `Options`
# Every recursive walk is bounded by `max_depth`, since compiled code has no RecursionError to stop it. At two calls for
# each level, this many fit in Python's default stack, so the two builds refuse the same values.
_DEEPEST: Final = 400
ALLOWANCE: Final = 250_000  # containers copied between audits; more than this may be one object shared many times
_SPACE: Final = " \t\r\n\ufeff"


class NeedsAuditError(Exception):
    """A quick walk met something too deep, too big or not JSON."""


class Values:
    """Takes in the JSON of one conversion."""

    def __init__(self, max_depth: int = MAX_DEPTH, max_bytes: int = MAX_BYTES, source: str = "") -> None:
        self.source = source  # the payload's format, if it is known
        self.max_depth = max_depth if max_depth < _DEEPEST else _DEEPEST
        self.max_bytes = max_bytes
        self.parsed = False  # the current payload came as text, so its values are ours already
        self.exact = False  # an `ExactFloat` has been met, so output needs the slower JSON writer
        self.allowance = ALLOWANCE

    def load(self, payload: object) -> Json:
        """The payload as a dict, which is still the caller's unless `parsed` is now true."""
        if isinstance(payload, dict):
            self.parsed = False
            return payload
        value = self.load_any(payload)
        if not isinstance(value, dict):
            raise wrong_type(ROOT, "a JSON object", value)
        return value

    def load_any(self, payload: object) -> Any:
        if type(payload) is not str and not isinstance(payload, (bytes, str, bytearray)):
            raise wrong_type(ROOT, "a JSON object, as a dict, str or bytes", payload)
        if len(payload) > self.max_bytes:
            raise self._too_large(ROOT)
        self.parsed = True
        try:
            return self.parse(payload if isinstance(payload, str) else payload.decode(), ROOT)
        except ValueError as error:
            raise invalid(ROOT, f"malformed JSON: {error}") from None

    def parse(self, text: str, at: At) -> Any:
        """Raises ValueError for malformed text, and ConversionError past a limit."""
        try:
            value, end = scan_plain(text, 0)
        except (StopIteration, InexactNumberError, RecursionError):
            return self._parse_unusual(text.lstrip(_SPACE), at)
        if end > 2 * self.max_depth and _may_nest_deeper(value, text, self.max_depth):
            self._audit(value, at)
        return value if end == len(text) else _alone(value, text, end)

    def _parse_unusual(self, text: str, at: At) -> Any:
        """Text that starts with white space, holds an exact number, or cannot be parsed."""
        try:
            try:
                value, end = decode_plain(text)
            except InexactNumberError:
                value, end = decode_exact(text)
                self.exact = True
        except RecursionError:
            raise self._too_deep(at) from None
        if self.exact or _may_nest_deeper(value, text, self.max_depth):
            self._audit(value, at)
        return _alone(value, text, end)

    def own(self, value: _Value, at: At) -> _Value:
        """An object or array of the current payload, safe to put in a result."""
        return value if self.parsed else self.detach(value, at)

    def detach(self, value: _Value, at: At) -> _Value:
        """A copy of any object or array, whoever made it."""
        try:
            return self.copy(value, self.max_depth)  # type: ignore[no-any-return]
        except (NeedsAuditError, RecursionError):
            return self.after_audit(self.copy, value, at)

    def dumps(self, value: object) -> str:
        """One of our own values as JSON text, with every digit of its numbers."""
        return dumps(value, self.exact)

    def after_audit(self, walk: Callable[[_Value, int], _Value], value: _Value, at: At) -> _Value:
        """A quick walk gave up. Raise for what is wrong; if the value is only big, walk it again with room for it."""
        self.allowance = self._audit(value, at) + ALLOWANCE
        try:
            return walk(value, self.max_depth)
        except (NeedsAuditError, RecursionError):
            raise self._too_deep(at) from None

    def copy(self, value: Any, depth: int) -> Any:
        """Copy any value. It may nest `depth` levels, itself included."""
        if type(value) is dict or type(value) is list:
            self.allowance -= 1
            if depth <= 0 or self.allowance < 0:
                raise NeedsAuditError
            if type(value) is dict:
                copy = value.copy()
                for key, item in value.items():
                    if type(item) is not str and type(item) is not int and item is not None:
                        copy[key] = self.copy(item, depth - 1)
                return copy
            items = []
            for item in value:
                items.append(item if type(item) is str else self.copy(item, depth - 1))
            return items
        if value is None or isinstance(value, (int, str)):
            return value
        if is_finite_float(value):
            self.exact |= isinstance(value, ExactFloat)
            return value
        if isinstance(value, (dict, list, tuple)):
            return self.copy(dict(value) if isinstance(value, dict) else list(value), depth)
        if self._is_blob(value):
            return b64encode(value).decode()
        raise NeedsAuditError

    def _is_blob(self, value: object) -> bool:
        return isinstance(value, (bytes, bytearray)) and self.source != "" and protocol_of(self.source).has_blobs

    def _audit(self, value: Any, top: At) -> int:
        """Raise for whatever is wrong with the value, else give a lower bound on its length as JSON text."""
        sizes: dict[int, int | None] = {}  # by identity, so that a shared object is walked once

        def size_of(item: Any, at: At, depth: int) -> int:
            if isinstance(item, str) or self._is_blob(item):
                return len(item) + 2
            if item is None or isinstance(item, int) or is_finite_float(item):
                return 1
            if isinstance(item, float):
                raise invalid(at, "NaN and Infinity are not JSON numbers")
            if not isinstance(item, dict | list | tuple):
                raise wrong_type(at, "a JSON value", item)
            if id(item) not in sizes:
                if depth > self.max_depth:
                    raise self._too_deep(top)
                sizes[id(item)] = None
                size = 2
                for key, child in item.items() if isinstance(item, dict) else enumerate(item):
                    size += 1 + size_of(child, (at, key), depth + 1)
                sizes[id(item)] = size
            known = sizes[id(item)]
            if known is None:
                raise invalid(at, "the value contains itself")
            if known > self.max_bytes:
                raise self._too_large(top)
            return known

        try:
            return size_of(value, top, 1)
        except RecursionError:
            raise self._too_deep(top) from None

    def _too_deep(self, at: At) -> ConversionError:
        return invalid(at, f"nested too deeply (the limit is {self.max_depth})", RAISE_DEPTH)

    def _too_large(self, at: At) -> ConversionError:
        return invalid(at, f"too large (the limit is {self.max_bytes} bytes)", RAISE_PAYLOAD_SIZE)


def _alone(value: Any, text: str, end: int) -> Any:
    """The value that was parsed up to `end`, if only white space follows it."""
    if text[end:].strip(_SPACE):
        raise ValueError(f"extra data after character {end}")
    return value


def _may_nest_deeper(value: Any, text: str, depth: int) -> bool:
    """Whether a freshly parsed tree may pass `depth`.

    The parser has no depth limit of its own, and a walk in Python would cost more than the parsing. A fresh tree holds
    only dicts, lists and scalars, so `gc.get_referents` gives exactly the next level's values, and does it in C.
    """
    if len(text) < 1000 and text.count("{") + text.count("[") <= depth:
        return False
    level = [value]
    for _ in range(depth):
        level = gc.get_referents(*level)
        if not level:
            return False
    return True
