"""How a stream's events lie in its bytes: as server-sent events, or as JSON values one after another.

A reader takes the body as the network cuts it, and gives each event's JSON text. It looks at a byte a fixed number of
times, however small the chunks, and holds only the event that is under way. A writer does the reverse for a client.
"""

import re
from abc import ABC, abstractmethod
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator
from typing import Final

from ...core.errors import ConversionError
from ...core.result import ConversionResult

DONE: Final = b"[DONE]"  # Chat's end marker, which servers of other formats borrow
_OPENS_JSON: Final = re.compile(rb"(?:\xef\xbb\xbf)?[ \t]{0,8}[\[{]")
# An empty alternative matches a third faster than an optional group.
_ONE_FRAME: Final = re.compile(rb"(?:event: [a-z_.]++\r?+\n|)data: (\{.*\})\r?+\n\r?+\n", re.DOTALL)
_CR, _LF = ord("\r"), ord("\n")
_BETWEEN_VALUES: Final = re.compile(rb"[\s,\[\]]*")
_BRACE_OR_QUOTE: Final = re.compile(rb'[{}"]')
_STRING_TEXT: Final = re.compile(rb'(?:[^"\\]++|\\.)*+', re.DOTALL)


class FrameReader(ABC):
    """Raises ConversionError for broken framing or an event past `limit` bytes, after giving the events before it."""

    __slots__ = ("limit",)

    def __init__(self, limit: int) -> None:
        self.limit = limit

    @abstractmethod
    def feed(self, chunk: bytes) -> Iterable[bytes]:
        """The events that this chunk completes."""

    def rest(self) -> bytes:
        """At the body's end: an event that lacks only its closing delimiter, or else was cut. Empty for none."""
        return b""

    def too_large(self) -> ConversionError:
        return ConversionError(f"an event of the upstream's stream is longer than {self.limit} bytes", status=502)


class SseReader(FrameReader):
    """Follows https://html.spec.whatwg.org/multipage/server-sent-events.html#event-stream-interpretation.

    From a line that opens a JSON value on, the body is read as JSON. That is how Gemini sends an error in mid-stream,
    and its whole stream when `alt=sse` is lost on the way.
    """

    __slots__ = ("_after_cr", "_at_rest", "_data", "_line", "_other", "_size")

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._line = bytearray()  # the start of a line whose end has not come
        self._after_cr = False  # the last chunk ended in CR, so a leading LF belongs to that line's end
        self._data: list[bytes] = []  # the data lines of the event under way
        self._size = 0  # of those lines, each with a line end
        self._other: FrameReader | None = None  # it reads the rest of a body that has turned out not to be SSE
        self._at_rest = True  # between frames

    def feed(self, chunk: bytes) -> Iterable[bytes]:
        # A live stream mostly comes a frame at a time, and then there are no lines to keep track of.
        if self._at_rest and len(chunk) <= self.limit and (frame := _ONE_FRAME.fullmatch(chunk)):
            event = frame[1]
            if _LF not in event and _CR not in event:
                return (event,)
        return self._read_lines(chunk)

    def _read_lines(self, chunk: bytes) -> Iterator[bytes]:
        self._at_rest = False
        if self._other is not None:
            yield from self._other.feed(chunk)
            return
        lines = self._whole_lines(chunk)
        for index, line in enumerate(lines):
            if not line:
                if event := self._take_event():
                    yield event
            elif line.startswith(b"data: "):
                self._add_data(line[6:])
            elif _OPENS_JSON.match(line):
                yield from self._turn_to_json(b"\n".join([*lines[index:], self._line]))
                return
            else:
                self._read_field(line)
        if self._line:
            if _OPENS_JSON.match(self._line):
                yield from self._turn_to_json(bytes(self._line))
            elif self._size + len(self._line) > self.limit + len(b"data: "):
                raise self.too_large()
        else:
            self._at_rest = not self._data and not self._after_cr

    def rest(self) -> bytes:
        if self._at_rest:
            return b""
        self._read_field(bytes(self._line))
        return self._take_event()

    def _whole_lines(self, chunk: bytes) -> list[bytes]:
        lines = chunk.splitlines()  # bytes split only at CR and LF, whereas text would also split at U+2028
        if not lines:
            return lines
        if self._after_cr and chunk.startswith(b"\n"):
            del lines[0]
        self._after_cr = chunk.endswith(b"\r")
        unfinished = b"" if chunk.endswith((b"\n", b"\r")) else lines.pop()
        if self._line and lines:
            lines[0] = bytes(self._line + lines[0])
            self._line.clear()
        self._line += unfinished
        return lines

    def _read_field(self, line: bytes) -> None:
        """Comments and the fields `event`, `id` and `retry` say nothing that the data does not."""
        name, _, value = line.removeprefix(BOM_UTF8).partition(b":")
        if name == b"data":
            self._add_data(value.removeprefix(b" "))
        elif name == b"error":  # older llama.cpp servers send their errors in a field of this name
            self._add_data(b'{"error":%b}' % value)

    def _add_data(self, value: bytes) -> None:
        if self._size + len(value) > self.limit:
            raise self.too_large()
        self._size += len(value) + 1
        self._data.append(value)

    def _take_event(self) -> bytes:
        event = b"\n".join(self._data).strip()
        self._data.clear()
        self._size = 0
        return event

    def _turn_to_json(self, start: bytes) -> Iterator[bytes]:
        self._line.clear()
        self._other = JsonReader(self.limit)
        if event := self._take_event():
            yield event
        yield from self._other.feed(start.removeprefix(BOM_UTF8))


class JsonReader(FrameReader):
    """JSON objects, bare or as the items of an array. It only finds where each ends; parsing checks the rest."""

    __slots__ = ("_depth", "_in_string", "_position", "_text")

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._text = bytearray()  # from the start of the object under way
        self._position = 0  # how far it has been scanned
        self._depth = 0  # the braces that are open there
        self._in_string = False

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        self._text += chunk
        while self._find_start() and self._find_end():
            if self._position > self.limit:
                raise self.too_large()
            event = bytes(self._text[: self._position])
            del self._text[: self._position]
            self._position = 0
            yield event
        if len(self._text) > self.limit:
            raise self.too_large()

    def _find_start(self) -> bool:
        if self._position == 0:
            del self._text[: _end_of(_BETWEEN_VALUES, self._text, 0)]
            if self._text and not self._text.startswith(b"{"):
                raise ConversionError("the upstream's stream holds something other than JSON objects", status=502)
        return bool(self._text)

    def _find_end(self) -> bool:
        text = self._text
        while True:
            if self._in_string:
                self._position = _end_of(_STRING_TEXT, text, self._position)
                if not text.startswith(b'"', self._position):  # the chunk ends here, perhaps inside an escape
                    return False
                self._position += 1
            mark = _BRACE_OR_QUOTE.search(text, self._position)
            self._position = mark.end() if mark else len(text)
            self._in_string = mark is not None and mark[0] == b'"'
            if mark is None:
                return False
            if not self._in_string:
                self._depth += 1 if mark[0] == b"{" else -1
                if self._depth == 0:
                    return True


def _end_of(run: re.Pattern[bytes], text: bytearray, start: int) -> int:
    found = run.match(text, start)
    return found.end() if found else start


class FrameWriter(ABC):
    """Frames one client's stream."""

    __slots__ = ("begun", "content_type", "is_plain", "mend")

    def __init__(self, content_type: str, *, is_plain: bool = False) -> None:
        self.content_type = content_type
        self.is_plain = is_plain  # it only frames an event, so one frame can be a model for others
        self.mend: Callable[[bytes], bytes] | None = None  # puts right a frame whose event has been changed
        self.begun = False  # an event has been written

    @abstractmethod
    def event(self, result: ConversionResult) -> bytes: ...

    @abstractmethod
    def end(self) -> bytes:
        """What follows the last event."""

    @abstractmethod
    def keep_alive(self) -> bytes:
        """Bytes that the client reads past, to be sent between events."""


class SseWriter(FrameWriter):
    """`first_filler` stands in for `filler` until the first event, for clients that insist on how a stream opens."""

    __slots__ = ("_end", "_filler", "_first_filler")

    def __init__(self, *, filler: bytes, first_filler: bytes = b"", end: bytes = b"") -> None:
        super().__init__("text/event-stream; charset=utf-8", is_plain=True)
        self._filler = filler
        self._first_filler = first_filler or filler
        self._end = end

    def event(self, result: ConversionResult) -> bytes:
        self.begun = True
        return result.sse()

    def end(self) -> bytes:
        return self._end

    def keep_alive(self) -> bytes:
        return self._filler if self.begun else self._first_filler


class ArrayWriter(FrameWriter):
    """One JSON array, an item at a time."""

    __slots__ = ()

    def __init__(self) -> None:
        super().__init__("application/json", is_plain=True)

    def event(self, result: ConversionResult) -> bytes:
        before = b",\r\n" if self.begun else b"["
        self.begun = True
        return before + result.json().encode()

    def end(self) -> bytes:
        return b"]" if self.begun else b"[]"

    def keep_alive(self) -> bytes:
        return b"\n"
