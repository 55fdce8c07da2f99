"""The short way on bytes: a repeat's text goes into the client's frame still escaped, and nothing is parsed."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from json.decoder import scanstring  # type: ignore[attr-defined]
from operator import itemgetter
from typing import Final

from ..core.errors import ConversionError
from ..core.paths import ROOT, Json
from ..core.result import ConversionResult
from ..protocols.base import WireProtocol
from ..protocols.common.framing import FrameWriter
from ..stream.lifecycle import Lifecycle
from ..stream.pattern import EventPattern, find_pattern, marker
from ..stream.reader import StreamReader
from ..stream.repeat import Repeat
from .same_format import StreamCopier

_PASTE_AFTER: Final = 6  # repeats; a paster takes about as many to pay for itself
_NUMBER: Final = -1  # the client's event number comes last among the values for a frame


class Paster:
    """Fills in the frame that the client would have had for a pattern's probe."""

    def __init__(
        self, repeat: Repeat, pattern: EventPattern, frame: bytes, numbers: Iterator[int] | None, writer: FrameWriter
    ) -> None:
        """An empty `frame` says that the client gets nothing for these events."""
        self.repeat = repeat
        self.latest = b""  # the last event that was pasted
        self._part = repeat.part
        self._pattern = pattern
        self._mend = writer.mend
        self._template = frame.replace(b"%", b"%%")
        places = {}  # of the markers that reached the frame, by their holes
        for hole in [*pattern.holes, _NUMBER]:
            digits = b"%d" % marker(hole)
            if digits in frame:
                places[hole] = frame.find(digits)
                self._template = self._template.replace(digits, b"%d" if hole == _NUMBER else b"%b")
        self._numbers = numbers if _NUMBER in places else None
        # From an event's values, those for the template, in its order.
        self._pick: Callable[[tuple[object, ...]], object] | None = None
        if places:
            self._pick = itemgetter(*sorted(places, key=places.__getitem__))

    def frame_for(self, event: bytes) -> bytes | None:
        """None if the event must be converted as any other, which is also how a fault in it gets reported."""
        pattern, part = self._pattern, self._part
        found = pattern.expression.fullmatch(event)
        if found is None:
            return None
        values = found.groups()
        if values[::2] != pattern.stretches:
            return None
        try:
            text = values[pattern.text_hole].decode()
            if "\\" in text:
                text = scanstring(text + '"', 0)[0]
            if not text or (part.doubt is not None and part.doubt.search(text)):
                return None
            part.grow(text)
        except (UnicodeDecodeError, ConversionError):
            return None
        self.latest = event
        if self._pick is None:
            return b""
        if self._numbers is not None:
            values += (next(self._numbers),)
        frame = self._template % self._pick(values)
        return frame if self._mend is None else self._mend(frame)


class Pasting:
    """Keeps a paster for one stream's run of repeats, while there is one."""

    def __init__(self, source: WireProtocol, reader: StreamReader, life: Lifecycle, writer: FrameWriter) -> None:
        self._source = source
        self.reader = reader
        self._writer = writer
        self._life = life
        self.paster: Paster | None = None

    def follow(self, event: bytes, repeat: Repeat, frame_of: Callable[[ConversionResult], bytes]) -> None:
        """Take note of an event of a run that was not pasted. `frame_of` frames one of the client's events."""
        if repeat.matches < _PASTE_AFTER or not self._writer.is_plain:
            self.paster = None
        elif repeat.matches == _PASTE_AFTER and (pattern := find_pattern(event, repeat)) is not None:
            probed = self._rehearse(repeat, pattern)
            frame = b"" if probed is None else frame_of(self._life.writer.job.result(probed, True, None))
            self.paster = Paster(repeat, pattern, frame, self._life.writer.numbers, self._writer)

    def _rehearse(self, repeat: Repeat, pattern: EventPattern) -> Json | None:
        """The event that the client would get for the probe."""
        if isinstance(self.reader, StreamCopier):
            return self.reader.edited(self._life.reading.values.parse(pattern.probe.decode(), ROOT))
        build = repeat.build
        return None if build is None else build(str(marker(pattern.text_hole)), marker(_NUMBER))

    def catch_up(self) -> None:
        """Each event's usage and number replace those before, so of the pasted events only the last need be read."""
        paster, is_copy = self.paster, isinstance(self.reader, StreamCopier)
        if paster is None or not paster.latest or not (is_copy or paster.repeat.has_usage):
            return
        latest, paster.latest = json.loads(paster.latest), b""
        if is_copy:
            self._life.writer.follow(latest)
        if paster.repeat.has_usage:
            with suppress(ConversionError):  # the counts stay as they were
                self._life.tally.count(self._source.answer_in(latest))
