"""Prompt cache marks, in either spelling."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...ir.parts import CacheMark, MarkStyle
from ...ir.reading import Reading
from ...ir.request import Message, Request
from ...request.content import mark_last

CACHE_CONTROL, BREAKPOINT = MarkStyle.CACHE_CONTROL.value, MarkStyle.BREAKPOINT.value  # each style's key
_STYLES: Final = ((CACHE_CONTROL, MarkStyle.CACHE_CONTROL), (BREAKPOINT, MarkStyle.BREAKPOINT))
MARK_KEYS: Final = frozenset({CACHE_CONTROL, BREAKPOINT})
CACHE_CONTROL_LIFETIMES: Final = ("5m", "1h")


def read_mark(holder: Json, at: At, reading: Reading) -> CacheMark | None:
    for key, style in _STYLES:
        if holder.get(key) is not None:
            mark = CacheMark(style, fields.string(fields.mapping(holder, key, at), "ttl", (at, key)), (at, key))
            reading.marks.append(mark)
            return mark
    return None


def read_request_mark(payload: Json, request: Request, reading: Reading) -> None:
    """A mark on a whole request, as Claude and OpenRouter take it, stands for one on its last block."""
    mark_last_item(request, read_mark({CACHE_CONTROL: payload[CACHE_CONTROL]}, ROOT, reading))


def mark_last_item(request: Request, mark: CacheMark | None) -> None:
    last = request.items[-1] if request.items else None
    if isinstance(last, Message):
        mark_last(last.parts, mark)
    elif last is not None and last.cache is None:
        last.cache = mark


def write_mark(mark: CacheMark, holder: Json, key: str, lifetimes: tuple[str, ...], job: Conversion) -> None:
    """`lifetimes` are those that the target takes."""
    mark.written = True
    holder[key] = {"type": "ephemeral"} if key == CACHE_CONTROL else {"mode": "explicit"}
    if mark.ttl in lifetimes:
        holder[key]["ttl"] = mark.ttl
    elif mark.ttl:
        job.report_key("prompt_cache_control_omitted", mark.at, "ttl")
