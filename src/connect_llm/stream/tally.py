"""A stream's usage. Events report it cumulatively, so each is laid over those before and nothing is summed."""

import marshal
from typing import Any, Final

from ..core.counts import Counts
from ..core.errors import invalid
from ..core.paths import Json
from ..core.usage import Usage, UsageFormat, overlay, record_of
from ..core.values import Values

_LONGEST_RECORD: Final = 2**16  # real ones are a few hundred bytes; one that kept growing would make this quadratic
_LARGEST_COUNT: Final = 2**29  # far above any real count; a larger number is measured with the rest


class Tally:
    def __init__(self, format: UsageFormat, values: Values) -> None:
        self._format = format
        self._values = values
        self.record: Json | None = None  # our own copy; results share it, so it is replaced and never changed
        self._checked: Counts | None = None
        self._checked_record: Json | None = None  # the record that those were read from

    def count(self, answer: Json) -> None:
        """Take the usage of an event, or of the object within it that holds usage, if it has any."""
        raw = self._format.find(answer)
        if raw:
            try:
                self.record = self._bounded_copy(raw) if self.record is None else self._merged(self.record, raw)
            except RecursionError:  # in comparing
                raise invalid("usage", "nested too deeply") from None

    def _merged(self, earlier: Json, raw: Json) -> Json:
        merged = earlier.copy()
        if self._format.outdated is not None:
            for voided in self._format.outdated(earlier, raw):
                merged.pop(voided, None)
        # Most events change some counts and repeat the rest, which needs neither a deep copy nor a check of the size.
        rest: Json = {}
        for key, value in raw.items():
            if key in merged and merged[key] == value:
                continue
            if type(value) is int and 0 < value < _LARGEST_COUNT and (key in merged or _has_room_for(key, merged)):
                merged[key] = value
            else:
                rest[key] = value
        return self._bounded_copy(overlay(merged, rest)) if rest else merged

    def _bounded_copy(self, usage: Json) -> Json:
        record = record_of(usage, self._values)
        if len(record) > _LONGEST_RECORD:
            raise invalid("usage", f"too large (the limit is {_LONGEST_RECORD} bytes)")
        copy: Json = marshal.loads(record)
        if not self._values.parsed and _is_endless(copy, len(record)):
            raise invalid("usage", "the value contains itself, or one object too many times")
        return copy

    def so_far(self) -> Usage:
        """For the host, so it never raises."""
        return self._format.read_record(self.record)

    def unchecked(self) -> Counts | None:
        """For a stream that has failed already."""
        return None if self.record is None else self._format.read_leniently(self.record)

    def checked(self) -> Counts | None:
        """For writing to a client, so a count that makes no sense raises."""
        if self.record is not None and self.record is not self._checked_record:
            self._checked, self._checked_record = self._format.read(self.record), self.record
        return self._checked


def _is_endless(usage: Json, size: int) -> bool:
    """Whether it has more objects than its record has bytes. Comparing two such can overflow Python 3.13's stack."""
    found: list[Any] = [usage]
    for holder in found:
        if len(found) > size:
            return True
        for item in holder.values() if type(holder) is dict else holder:
            if isinstance(item, (dict, list, tuple)):
                found.append(item)
    return False


def _has_room_for(key: object, usage: Json) -> bool:
    """Whether a new count is sure to leave the record small, so that it need not be measured."""
    return len(usage) < 32 and isinstance(key, str) and len(key) < 64
