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
from typing import Final

from ...core.errors import ConversionError
from ...core.jsontext import dumps, to_utf8
from ...core.result import ConversionResult
from ...failures.report import exception_name
from .framing import FrameReader, FrameWriter, SseReader

_PRELUDE: Final = 12
_PRELUDE_FIELDS: Final = struct.Struct(">III")
_LENGTHS: Final = 8  # the start of the prelude, which its checksum covers
_CHECKSUM: Final = 4
_LONGEST_HEADERS: Final = 2**17
_BYTES: Final = 6
_STRING: Final = 7
_VALUE_SIZES: Final = {0: 0, 1: 0, 2: 1, 3: 2, 4: 4, 5: 8, 8: 8, 9: 16}  # of the other types of header
_PADDING: Final = re.compile(rb',"p":"[A-Za-z0-9]*"\}\Z')  # hides a delta's length, and would make each one differ
_LONGEST_PADDING: Final = 100


class Frame:
    """A run of deltas has the same headers in each frame, so one object serves the run, and only `payload` changes."""

    def __init__(self, header_bytes: bytes) -> None:
        headers = _read_headers(header_bytes)
        kind = headers.get(b":message-type", "event")
        self.header_bytes = header_bytes
        self.payload = b""
        self.failed = kind != "event"
        self.name = headers.get(b":event-type", "")  # of the event or the exception
        if self.failed:
            name = headers.get(b":exception-type") or headers.get(b":error-code", "")
            self.name = name if name.endswith("Exception") else "internalServerException"
        self.quoted_name = encode_basestring(self.name).encode()
        self.implied_payload = b""  # an error that the service's model does not list has only headers
        if kind not in ("event", "exception"):
            self.implied_payload = dumps({"message": headers.get(b":error-message", "")}).encode()


def damaged() -> ConversionError:
    return ConversionError("a frame of the upstream's stream is damaged", status=502)


class AwsFrameReader(FrameReader):
    """`event_of` makes an event's JSON text of a frame, or nothing if the frame is to be passed over."""

    def __init__(self, limit: int, event_of: Callable[[Frame], bytes]) -> None:
        super().__init__(limit)
        self._event_of = event_of
        self._frame = Frame(b"")  # the latest
        self._held = bytearray()  # the start of a frame whose end has not come
        self._awaited = 0  # how long that must grow before there is more to read

    def feed(self, chunk: bytes) -> Iterator[bytes]:
        if self._held:
            self._held += chunk
            if len(self._held) < self._awaited:
                return
            chunk, self._held = bytes(self._held), bytearray()
        start, size = 0, len(chunk)
        while start < size:
            if start + _PRELUDE > size:
                self._held, self._awaited = bytearray(chunk[start:]), _PRELUDE
                return
            length, headers_length, checksum = _PRELUDE_FIELDS.unpack_from(chunk, start)
            headers_end, payload_end = _PRELUDE + headers_length, length - _CHECKSUM
            if crc32(chunk[start : start + _LENGTHS]) != checksum:
                raise damaged()
            if headers_end > payload_end or headers_end > _LONGEST_HEADERS:
                raise damaged()
            if payload_end - headers_end > self.limit:
                raise self.too_large()
            whole = chunk[start : start + length]
            if len(whole) < length:
                self._held, self._awaited = bytearray(whole), length
                return
            if crc32(whole[:payload_end]).to_bytes(_CHECKSUM) != whole[payload_end:]:
                raise damaged()
            frame, header_bytes = self._frame, whole[_PRELUDE:headers_end]
            if header_bytes != frame.header_bytes:
                frame = self._frame = Frame(header_bytes)
            frame.payload = frame.implied_payload or whole[headers_end:payload_end]
            if event := self._event_of(frame):
                yield event
            start += length


def opens_frame(data: bytes) -> bool:
    return crc32(data[:_LENGTHS]).to_bytes(_CHECKSUM) == data[_LENGTHS:_PRELUDE]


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


def named_event(frame: Frame) -> bytes:
    """The event as boto3 shapes it: `{name: payload}`."""
    payload = frame.payload or b"{}"
    if padding := _PADDING.search(payload, len(payload) - _LONGEST_PADDING):
        payload = payload[: padding.start()] + b"}"
    return b"{%b:%b}" % (frame.quoted_name, payload)


class FramesOrSse(SseReader):
    """Reads either. A frame starts with its length, which is below 32 MiB, so its first byte is 0 or 1, unlike text."""

    def __init__(self, limit: int, event_of: Callable[[Frame], bytes]) -> None:
        super().__init__(limit)
        self._event_of = event_of

    def _read_lines(self, chunk: bytes) -> Iterator[bytes]:
        if self._at_rest and chunk and chunk[0] < 2:
            self._other, self._at_rest = AwsFrameReader(self.limit, self._event_of), False
        return super()._read_lines(chunk) if self._other is None else iter(self._other.feed(chunk))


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
    return _with_length_and_checksums(_PRELUDE_FIELDS.pack(0, len(headers), 0) + headers + payload + bytes(_CHECKSUM))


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
