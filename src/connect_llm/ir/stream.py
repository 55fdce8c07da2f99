"""The stream IR: parts that are still arriving, and the methods by which a writer hears of them.

A writer is called in this order: `start`; for each part, its start, its deltas and its end; then `finish`. At most one
text is open at a time, but calls may interleave with each other and with text. `fail` may come at any moment, and
nothing follows it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Final

from ..core.advice import RAISE_BUFFER_SIZE
from ..core.conversion import Conversion
from ..core.deltas import Builder
from ..core.errors import ConversionError
from ..core.failure import Failure
from ..core.paths import Json
from .parts import Call, Citation, Logprob, Refusal, Text, Thought, Whole
from .response import Choice, Response
from .utf8 import Utf8Places

_MOST_LOOSE: Final = 64  # kept deltas, before they are joined: a string costs some fifty bytes beyond its text
_OPENS_OBJECT: Final = re.compile(r"\A\{")  # such a fragment may be all of a call's arguments over again
PART_COST: Final = 200  # what any held object counts beside its text, so that empty ones cannot pile up unseen


class Buffer:
    """Counts what one stream makes us hold, against the host's limit."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0

    def hold(self, size: int) -> None:
        self.size += size
        if self.size > self.limit:
            problem = f"the stream makes us hold too much (the limit is {self.limit} bytes)"
            raise ConversionError(problem, advice=RAISE_BUFFER_SIZE)

    def release(self, size: int) -> None:
        self.size -= size


class LivePart:
    """A part between its start and its end."""

    def __init__(self, choice: int, buffer: Buffer) -> None:
        self.choice = choice
        self.buffer = buffer
        self.size = 0  # of its deltas so far
        self.kept: list[str] | None = None  # its deltas, if someone will need the whole
        self.joined = 0  # how many of the first of those are joins of many
        self.places: Utf8Places | None = None  # set at its start by whoever will count its text in bytes
        self.withheld = False  # its deltas are only kept, and do not reach the writer one by one
        self.build: Builder | None = None  # the writer sets it once each delta is simply one more event
        self.doubt: re.Pattern[str] | None = None  # a delta in which this is found must take the general way
        # If a sink stands between it and the writer's part, this gives the part that can take its next repeats.
        self.bypass: Callable[[LivePart], LivePart | None] | None = None

    def keep(self) -> None:
        """Keep the deltas from now on. Asked at the part's start, it makes `text` whole at its end."""
        self.kept = self.kept or []

    def grow(self, text: str) -> None:
        self.size += len(text)
        if self.places is not None and (held := self.places.add(text)):
            self.buffer.hold(held)
        kept = self.kept
        if kept is not None:
            self.buffer.hold(len(text))
            kept.append(text)
            if len(kept) - self.joined >= _MOST_LOOSE:
                kept[self.joined :] = ["".join(kept[self.joined :])]
                self.joined += 1

    def text(self) -> str:
        return "".join(self.kept or ())

    def latest(self, size: int) -> str:
        """The end of the kept text, in a time that depends on `size` alone."""
        pieces = []
        for piece in reversed(self.kept or []):
            if size <= 0:
                break
            pieces.append(piece[-size:])
            size -= len(piece)
        return "".join(reversed(pieces))


class LiveText(LivePart):
    """Text, a refusal or reasoning. `part` has all but the text, which comes in deltas."""

    def __init__(self, choice: int, buffer: Buffer, part: Text | Refusal | Thought, offset: int, empty: bool) -> None:
        super().__init__(choice, buffer)
        self.part = part
        self.offset = offset  # its place in the choice's text, as citations count
        self.empty = empty  # it only carries state, and no delta will come


class LiveCall(LivePart):
    """A call. Its arguments come in deltas, and stand whole in `call` at its end."""

    def __init__(self, choice: int, buffer: Buffer, call: Call) -> None:
        super().__init__(choice, buffer)
        self.keep()
        self.doubt = _OPENS_OBJECT
        self.call = call
        self.cut_off = False  # the upstream gave it up, or ran out of tokens


class PartSink(ABC):
    """Takes the parts of a stream, in order."""

    @abstractmethod
    def start_text(self, live: LiveText) -> None: ...

    @abstractmethod
    def end_text(self, live: LiveText) -> None:
        """By now a reasoning block has its state."""

    @abstractmethod
    def start_call(self, live: LiveCall) -> None: ...

    @abstractmethod
    def end_call(self, live: LiveCall) -> None: ...

    @abstractmethod
    def delta(self, live: LivePart, text: str) -> None: ...

    @abstractmethod
    def whole(self, choice: int, part: Whole) -> None:
        """No text is open when such a part comes."""

    @abstractmethod
    def cite(self, choice: int, citation: Citation) -> None:
        """Its span is text that has been written, in a part that is open or has ended."""

    @abstractmethod
    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        """They belong to the open text's latest delta."""

    def end_choice(self, choice: Choice) -> Failure | None:
        """All its parts are over. Returns why the answer is void, if it is."""
        return None


class StreamWriter(PartSink):
    """Takes a stream, and appends the target's events to `out`."""

    def __init__(self, job: Conversion) -> None:
        self.job = job
        self.buffer = Buffer(job.options.max_stream_buffer_bytes)
        self.include_usage = True  # in a format where usage is optional
        self.numbers: Iterator[int] | None = None  # for its events, in a format that numbers them
        self.opens_with_usage = False  # its first event has the usage so far, so `start` must be given that
        self.out: list[Json] = []

    @abstractmethod
    def start(self, response: Response) -> None:
        """`response` has its head, and no choices yet."""

    def delta(self, live: LivePart, text: str) -> None:
        if live.build is not None:
            self.out.append(live.build(text, None))

    @abstractmethod
    def finish(self, response: Response) -> None:
        """Now `response` has its usage and its choices, each with its finish but without its parts."""

    @abstractmethod
    def fail(self, response: Response, failure: Failure) -> None:
        """Open parts are left open: closing them would tell the client that they are complete."""

    def follow(self, event: Json) -> None:
        """Note an event that went to the client as it came, so that `fail` can carry on from it."""

    def hold_logprobs(self, logprobs: list[Logprob]) -> None:
        self.buffer.hold(sum(PART_COST * (1 + len(entry.alternatives)) + len(entry.token) for entry in logprobs))


class Discarder(StreamWriter):
    """Writes nothing. It serves a stream that is only watched, and is the base of sinks that want only whole parts."""

    def start(self, response: Response) -> None: ...

    def start_text(self, live: LiveText) -> None:
        live.withheld = True

    def end_text(self, live: LiveText) -> None: ...

    def start_call(self, live: LiveCall) -> None:
        live.withheld = True

    def end_call(self, live: LiveCall) -> None: ...

    def whole(self, choice: int, part: Whole) -> None: ...

    def cite(self, choice: int, citation: Citation) -> None: ...

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None: ...

    def finish(self, response: Response) -> None: ...

    def fail(self, response: Response, failure: Failure) -> None: ...
