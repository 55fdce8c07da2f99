"""AWS's binary event stream: https://smithy.io/2.0/aws/amazon-eventstream.html.

    frame = its length, its headers' length, CRC-32 of those (4 bytes each), headers, payload, CRC-32 of all before
    header = its name's length (1), name, type (1), value; a string has its length (2) first

Numbers are big-endian. Converse's payload is the inside of an event, whose name is in a header.
"""

import re
import struct
from binascii import crc32
from collections.abc import Callable, Iterator
from functools import lru_cache
from json.encoder import encode_basestring
from typing import Final, NamedTuple

from ...core.errors import ConversionError
from ...core.jsontext import dumps, to_utf8
from ...core.result import ConversionResult
from ...failures.report import exception_name
from .framing import FrameReader, FrameWriter, SseReader

_PRELUDE: Final = 12
_LENGTHS: Final = struct.Struct(">II")  # of a frame, and of its headers
_CHECKSUM: Final = 4
_LONGEST_HEADERS: Final = 2**17
_BYTES, _STRING = 6, 7
_VALUE_SIZES: Final = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # of the other types of header
_PADDING: Final = re.compile(rb',"p":"[A-Za-z0-9]*"\}\Z')  # hides a delta's length, and would make each one differ
_LONGEST_PADDING: Final = 100


class Frame(NamedTuple):
    name: str  # of the event or the exception
    payload: bytes
    failed: bool


def damaged() -> ConversionError:
    return ConversionError("a frame of the upstream's stream is damaged", status=502)


class AwsFrameReader(FrameReader):
    """`event_of` makes an event's JSON text of a frame, or nothing if the frame is to be passed over."""

    def __init__(self, limit: int, event_of: Callable[[Frame], bytes]) -> None:
        super().__init__(limit)
        self._event_of = event_of
        self._data = bytearray()  # from the start of the frame under way
        self._header_bytes = b""  # of the latest frame; a run of deltas has the same in each
        self._headers: dict[bytes, str] = {}

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        data = self._data
        data += chunk
        while len(data) >= _PRELUDE:
            length, headers_length = _LENGTHS.unpack_from(data)
            headers_end = _PRELUDE + headers_length
            if not _is_intact(bytes(data[:_PRELUDE])) or headers_end > min(length - _CHECKSUM, _LONGEST_HEADERS):
                raise damaged()
            if length - headers_end - _CHECKSUM > self.limit:
                raise self.too_large()
            if len(data) < length:
                return
            whole = bytes(data[:length])
            del data[:length]
            if not _is_intact(whole):
                raise damaged()
            if (header_bytes := whole[_PRELUDE:headers_end]) != self._header_bytes:
                self._header_bytes, self._headers = header_bytes, _read_headers(header_bytes)
            if event := self._event_of(_frame(self._headers, whole[headers_end:-_CHECKSUM])):
                yield event


def opens_frame(data: bytes) -> bool:
    return len(data) >= _PRELUDE and _is_intact(data[:_PRELUDE])


def _is_intact(checked: bytes) -> bool:
    return crc32(checked[:-_CHECKSUM]) == int.from_bytes(checked[-_CHECKSUM:])


def _read_headers(data: bytes) -> dict[bytes, str]:
    """Those that are strings."""
    headers, place = {}, 0
    while place < len(data):
        type_at = place + 1 + data[place]
        if type_at >= len(data):
            raise damaged()
        kind, start = data[type_at], type_at + 1
        if kind in (_BYTES, _STRING):
            start, size = start + 2, int.from_bytes(data[start : start + 2])
        elif kind in _VALUE_SIZES:
            size = _VALUE_SIZES[kind]
        else:
            raise damaged()
        if start + size > len(data):
            raise damaged()
        if kind == _STRING:
            headers[data[place + 1 : type_at]] = data[start : start + size].decode("utf-8", "replace")
        place = start + size
    return headers


def _frame(headers: dict[bytes, str], payload: bytes) -> Frame:
    kind = headers.get(b":message-type", "event")
    if kind == "event":
        return Frame(headers.get(b":event-type", ""), payload, False)
    if kind != "exception":  # an error that the service's model does not list has only headers
        payload = dumps({"message": headers.get(b":error-message", "")}).encode()
    name = headers.get(b":exception-type") or headers.get(b":error-code", "")
    return Frame(name if name.endswith("Exception") else "internalServerException", payload, True)


def named_event(frame: Frame) -> bytes:
    """The event as boto3 shapes it: `{name: payload}`."""
    payload = frame.payload or b"{}"
    if padding := _PADDING.search(payload, max(0, len(payload) - _LONGEST_PADDING)):
        payload = payload[: padding.start()] + b"}"
    return b"{%b:%b}" % (encode_basestring(frame.name).encode(), payload)


class FramesOrSse(SseReader):
    """Reads either. A frame starts with its length, which is below 32 MiB, so its first byte is 0 or 1, unlike text."""

    def __init__(self, limit: int, event_of: Callable[[Frame], bytes]) -> None:
        super().__init__(limit)
        self._event_of = event_of

    def _read_lines(self, chunk: bytes) -> Iterator[bytes]:
        if self._at_rest and chunk and chunk[0] < 2:
            self._other = AwsFrameReader(self.limit, self._event_of)
        return super()._read_lines(chunk)


class AwsFrameWriter(FrameWriter):
    """Takes events that are shaped as `named_event` gives them."""

    def __init__(self) -> None:
        super().__init__("application/vnd.amazon.eventstream", is_plain=True)
        self.mend = _with_length_and_checksums

    def event(self, result: ConversionResult) -> bytes:
        self.begun = True
        event = result.value
        if isinstance(event.get("__type"), str):  # the body of an HTTP error, which a proxy has put into the stream
            return _write_frame(event["__type"], True, result.json().encode())
        name = next(iter(event), "")
        if len(event) > 1:
            result.value = {name: event[name]}
        # Only the result knows whether its numbers are exact, so the payload is cut from its text, `{name:payload}`.
        inside = result.json()[len(dumps(name)) + 2 : -1]
        return _write_frame(name, bool(exception_name(result.value)), inside.encode())

    def end(self) -> bytes:
        return b""

    def keep_alive(self) -> bytes:
        """AWS's SDKs pass over an event that they do not know."""
        return _write_frame("ping", False, b"{}")


def _write_frame(name: str, failed: bool, payload: bytes) -> bytes:
    headers = _write_headers(name[:256], failed)
    blank = bytes(_CHECKSUM)
    return _with_length_and_checksums(_LENGTHS.pack(0, len(headers)) + blank + headers + payload + blank)


def _with_length_and_checksums(frame: bytes) -> bytes:
    """Whatever stood in their places is replaced."""
    lengths = len(frame).to_bytes(4) + frame[4:8]
    checked = lengths + crc32(lengths).to_bytes(4) + frame[_PRELUDE:-_CHECKSUM]
    return checked + crc32(checked).to_bytes(4)


@lru_cache(maxsize=32)
def _write_headers(name: str, failed: bool) -> bytes:
    kind = b"exception" if failed else b"event"
    headers = {b":%b-type" % kind: to_utf8(name), b":content-type": b"application/json", b":message-type": kind}
    return b"".join(
        bytes([len(key)]) + key + bytes([_STRING]) + len(value).to_bytes(2) + value for key, value in headers.items()
    )
