"""Telling whether a copied stream is whole, by asking the reader that judges it on every other route."""

from collections.abc import Set
from contextlib import suppress
from typing import Final

from ..core.conversion import Conversion
from ..core.errors import ConversionError
from ..core.losses import Losses
from ..core.paths import Json
from ..ir.notes import Notes
from ..ir.reading import Reading
from ..ir.stream import Discarder
from ..protocols.base import WireProtocol
from ..stream.lifecycle import CUT_OFF, Lifecycle

_MOST_HELD: Final = 2**20  # bytes; once the reader holds more, it is shown only each event's ending
_ENDING_DEPTH: Final = 3  # an event, its choices, a choice


class Watcher:
    """Reads a stream into nothing, with a log of its own: what the reader drops or refuses is no concern of a copy."""

    def __init__(self, protocol: WireProtocol, notes: Notes, job: Conversion) -> None:
        reading = Reading(protocol.format, True, notes, job.values, Losses(job.route))
        writer = Discarder(job)
        writer.buffer.limit = min(writer.buffer.limit, _MOST_HELD)
        self.life = Lifecycle(reading, protocol.usage, None, writer, True)
        self.reader = protocol.stream_reader(self.life, reading)
        self._ending_keys = protocol.copying.ending_keys
        self._full = False

    def see(self, event: Json) -> None:
        """An event that the reader refuses is shown again with only its ending, which may still end the stream."""
        self.life.reading.aside.clear()
        if not self._full:
            try:
                self.reader.take_quietly(event)
                return
            except ConversionError:
                self._full = self.life.buffer.size > self.life.buffer.limit
        if self._full:
            self._empty_buffer()
        with suppress(ConversionError):
            self.reader.take(_ending_of(event, self._ending_keys, _ENDING_DEPTH))

    def close(self) -> None:
        self._empty_buffer()
        try:
            self.reader.close()
        except ConversionError:  # such as a token count that makes no sense
            if not self.life.is_whole():
                self.life.fail(CUT_OFF)

    def _empty_buffer(self) -> None:
        self.life.buffer.size, self.life.buffer.limit = 0, _MOST_HELD


def _ending_of(holder: Json, keys: Set[str], depth: int) -> Json:
    """An event's ending: the event with only the keys that can say that a stream is over."""
    ending = {key: value for key, value in holder.items() if key in keys} if depth else {}
    for key, value in ending.items():
        if isinstance(value, dict):
            ending[key] = _ending_of(value, keys, depth - 1)
        elif isinstance(value, list):
            ending[key] = [_ending_of(item, keys, depth - 1) for item in value if isinstance(item, dict)]
    return ending
