"""The stream IR: the methods that a stream encoder implements.

The lifecycle calls them in order: `start`; for each part `part_start`, any `delta`s and `part_end`; then `finish`.
`error` may come at any time and ends the stream. Calls may interleave with each other and with text.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from ..core.conversion import Conversion
from ..core.errors import ConversionError
from ..core.options import StreamOptions
from ..core.paths import ROOT, At, Json
from .parts import Annotations, Call, File, Opaque, State
from .response import Response

# The kinds of streamed part.
TEXT, REFUSAL, THOUGHT, SUMMARY, CALL = "text", "refusal", "thought", "summary", "call"


@dataclass(slots=True, eq=False)
class LivePart:
    """A part between its start and its end."""

    kind: str
    choice: int
    at: At = ROOT
    state: State | None = None
    chunks: list[str] | None = None  # its deltas, if anyone asked at its start that they be kept
    empty: bool = False  # it has only state, and takes no delta
    size: int = 0
    offset: int = 0  # the length of the choice's text before it
    slot: Any = None  # the encoder's own

    @property
    def text(self) -> str:
        if self.chunks and len(self.chunks) > 1:
            self.chunks[:] = ["".join(self.chunks)]
        return self.chunks[0] if self.chunks else ""


@dataclass(slots=True, eq=False, kw_only=True)
class LiveCall(LivePart):
    call: Call
    started: bool = False  # its name is known, so the sink has been told of it
    withheld: bool = False  # its arguments reach the encoder only when they are whole
    signed: bool = False  # its state has arrived
    ended: bool = False
    cut_off: bool = False
    parses: int = 0
    half: str = ""  # a high surrogate that waits for its partner


class Buffer:
    """Counts what one stream makes us hold."""

    __slots__ = ("limit", "room")

    def __init__(self, limit: int) -> None:
        self.limit = self.room = limit

    def take(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise ConversionError(
                f"the stream makes us hold too much (the limit is Options.max_stream_buffer_bytes, {self.limit})"
            )


class Sink(ABC):
    __slots__ = ()

    @property
    def delta_taker(self) -> "Sink":
        """A sink that only passes deltas on names the one behind it, which saves a call on every token."""
        return self

    @abstractmethod
    def start(self, response: Response) -> None:
        """`response` is the stream's own record: its usage grows, and its choices have no parts."""

    @abstractmethod
    def part_start(self, part: LivePart) -> None: ...

    @abstractmethod
    def delta(self, part: LivePart, text: str) -> None: ...

    @abstractmethod
    def part_end(self, part: LivePart) -> None: ...

    @abstractmethod
    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        """More is known about open text. Log probabilities belong to its latest delta."""

    @abstractmethod
    def whole(self, choice: int, part: File | Opaque) -> None:
        """A part that does not come in pieces."""

    @abstractmethod
    def finish(self, response: Response) -> None: ...

    @abstractmethod
    def error(self, response: Response) -> None:
        """Open parts are left open: closing them would tell the client that they are complete."""


class Encoder(Sink):
    """A sink that appends the target's events to `out`."""

    __slots__ = ("buffer", "include_usage", "job", "out")

    def __init__(self, job: Conversion, options: StreamOptions, buffer: Buffer, out: list[Json]) -> None:
        self.job = job
        self.include_usage = options.include_usage is not False
        self.buffer = buffer
        self.out = out

    def follow(self, event: Json) -> None:
        """Note an event that went to the client as it came, so that `error` can carry on from it."""
