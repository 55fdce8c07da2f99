"""Token counts."""

import json
import marshal
from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Final, NamedTuple

from .counts import USES, Counts
from .errors import ConversionError, invalid
from .format import Format
from .jsontext import dumps
from .lookup import protocol_of
from .paths import ROOT, Json
from .values import MAX_DEPTH, Values


class Usage(NamedTuple):
    """Token counts in one convention: input includes cache reads and writes, and output includes reasoning.

    `source` is the upstream's format and `raw` a detached copy of its usage object, vendor fields included. The last
    three count the uses of the provider's own tools, which are billed apart.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0
    cached_tokens: int = 0
    reasoning_tokens: int = 0
    cache_write_tokens: int = 0
    cache_write_5m_tokens: int = 0
    cache_write_1h_tokens: int = 0
    cache_write_30m_tokens: int = 0
    cache_write_12h_tokens: int = 0
    source: Format | None = None
    raw: Json | None = None
    web_searches: int = 0
    web_fetches: int = 0
    code_runs: int = 0

    @staticmethod
    def empty() -> "Usage":
        """No usage: all counts are 0 and `reported` is false."""
        return NO_USAGE

    @staticmethod
    def from_payload(format: Format | str, response: object) -> "Usage":
        """The usage of a response, or of a stream event that carries one."""
        protocol = protocol_of(format)
        raw = protocol.usage.find(protocol.answer_in(Values().load(response)))
        return _usage_of(protocol.usage.read(_detached(raw))) if raw else NO_USAGE

    @property
    def reported(self) -> bool:
        """Whether the upstream sent usage. An unknown count is not zero."""
        return self.source is not None

    @property
    def billed(self) -> "Usage":
        """The usage summed over every pass that the upstream ran for this answer (Claude's `iterations`)."""
        try:
            passes = protocol_of(self.source).usage.billed_passes(self.raw) if self.source and self.raw else None
        except ConversionError:  # the answer has been sent, so this is no time to raise
            passes = None
        if not passes:
            return self
        totals: Json = {name: sum(getattr(usage, name) for usage in passes) for name in _COUNTS}
        return self._replace(**totals)

    def merge_non_zero(self, later: "Usage") -> "Usage":
        """Overlay later usage, in which a 0 or a null replaces nothing. Usage of another source replaces this."""
        if later.source is None or later.raw is None:
            return self._with_counts(later, (*_COUNTS, *USES))
        if later.source != self.source or self.raw is None:
            return later
        merged = _usage_of(protocol_of(later.source).usage.read(_detached(overlay(self.raw, later.raw))))
        return merged._with_counts(self, USES)._with_counts(later, USES)

    def _with_counts(self, later: "Usage", names: tuple[str, ...]) -> "Usage":
        return self._replace(**{name: getattr(later, name) or getattr(self, name) for name in names})

    def to_dict(self, target: Format | str) -> Json:
        """The usage object of `target`; for the source's own format, a copy of `raw`."""
        counts = Counts(None, None, 0, 0, 0, 0, 0)
        for name, value in zip(self._fields, self, strict=True):
            setattr(counts, name, value)
        counts.total_tokens = self.total_tokens or self.input_tokens + self.output_tokens
        return protocol_of(target).usage.object_for(counts)

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in zip(self._fields, self, strict=True) if value and name != "raw")
        return f"Usage({', '.join(shown)})"


NO_USAGE: Final = Usage()
_COUNTS: Final = [name for name in Usage._fields if name not in ("source", "raw") and name not in USES]
_values_of: Final = attrgetter(*Usage._fields)

# An upstream's usage object, kept for whoever asks later. Most hosts never do, so it is not read until then. It is
# marshalled, which is the quickest copy, or else a copy that nothing changes.
Record = Json | bytes | None


@dataclass(frozen=True, slots=True, kw_only=True)
class UsageFormat:
    """How one format counts tokens."""

    format: Format
    find: Callable[[Json], Json]  # an answer's usage object, empty if it has none
    read: Callable[[Json], Counts]
    write: Callable[[Counts], Json]
    billed_passes: Callable[[Json], list[Counts]] = lambda raw: []  # if the upstream ran several for one answer
    outdated: Callable[[Json, Json], list[str]] | None = None  # the keys of a stream's usage that a later one voids

    def object_for(self, usage: Counts) -> Json:
        """Usage that came in this format stays as it came, with its vendor's fields."""
        return _detached(usage.raw) if usage.source is self.format and usage.raw is not None else self.write(usage)

    def read_leniently(self, raw: Json) -> Counts:
        """For callers that cannot raise: counts that make no sense are 0 here, and still there in `raw`."""
        try:
            return self.read(raw)
        except ConversionError:
            return Counts(self.format, raw, 0, 0, 0, 0, 0)

    def read_record(self, record: Record) -> Usage:
        if record is None:
            return NO_USAGE
        raw = marshal.loads(record if isinstance(record, bytes) else marshal.dumps(record))
        return _usage_of(self.read_leniently(raw))


def _usage_of(counts: Counts) -> Usage:
    return Usage._make(_values_of(counts))


def overlay(earlier: Json, later: Json, depth: int = MAX_DEPTH) -> Json:
    """Streams repeat usage cumulatively, so the last real value of each field counts."""
    if depth <= 0:
        raise invalid("usage", "nested too deeply")
    merged = earlier.copy()
    for key, value in later.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = overlay(merged[key], value, depth - 1)
        elif value or merged.get(key) is None:
            merged[key] = value
    return merged


def _detached(raw: Json) -> Json:
    return Values().detach(raw, ROOT)


def record_of(raw: Json, values: Values) -> bytes:
    try:
        return marshal.dumps(raw)
    except ValueError:  # a subclass, such as an exact number
        return marshal.dumps(json.loads(dumps(values.detach(raw, "usage"))))
