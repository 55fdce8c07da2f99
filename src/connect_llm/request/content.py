"""Fitting the parts of a message, or of a tool's result, to what the target takes in that place."""

import re
from typing import Final

from ..core.conversion import Conversion
from ..core.errors import invalid
from ..ir.hosted_work import as_markdown
from ..ir.natives import report_native
from ..ir.parts import (
    CacheMark,
    Call,
    Compaction,
    File,
    FileKind,
    HostedCall,
    HostedResult,
    Native,
    Part,
    Refusal,
    Text,
    Thought,
)
from ..ir.request import FittedRequest, Message, Result, Round, Turn
from ..ir.roles import ASSISTANT, TOOL, USER, Role
from ..ir.traits import RequestTraits
from .media import fit_file

ATTACHMENTS: Final = "Attachments of tool call "  # heads the media that has left a result
_SAYS_ERROR: Final = re.compile(r"error\b|<tool_use_error>", re.IGNORECASE)  # the tag is Claude Code's


def without_natives(items: list[Message | Result], job: Conversion) -> list[Message | Result]:
    """Drop the parts that mean something only to the provider that wrote them. A message that had nothing else goes."""
    kept: list[Message | Result] = []
    for item in items:
        if isinstance(item, Message) and item.parts:
            parts, item.parts = item.parts, []
            for part in parts:
                if not isinstance(part, Native):
                    item.parts.append(part)
                    continue
                report_native(part, job)
                if part.state is not None:  # it may be an envelope, so it stays for `Restorer`
                    item.parts.append(Text("", None, part.state))
            if not item.parts:
                continue
        kept.append(item)
    return kept


def fit_message(message: Message, traits: RequestTraits, job: Conversion) -> list[Call]:
    """Returns its calls. Most messages hold only what every target takes, and are left as they are."""
    calls: list[Call] = []
    fits = True
    for part in message.parts:
        if type(part) is Text:
            if not part.text or part.text.isspace():
                fits = False
        elif message.role is not ASSISTANT:
            fits = False
        elif type(part) is Call:
            calls.append(part)
        elif type(part) is not Thought or part is message.parts[-1]:
            fits = False
    if not fits:
        message.parts = fit_parts(message.parts, message.role, traits, job)
    return calls


def fit_result(result: Result, traits: RequestTraits, job: Conversion) -> bool:
    """True if it holds media that `move_media` must take out."""
    if result.is_error and not traits.error_flag:
        _say_error(result, job)
    if isinstance(result.content, str):
        return False
    if text := _lone_text(result.content):
        result.content = text
        return False
    parts = fit_parts(result.content, TOOL, traits, job)
    _set_content(result, parts)
    if not traits.result_detail:
        for part in parts:
            if isinstance(part, File) and part.detail not in ("", "auto") and not _must_move(part, result, traits):
                job.report("unsupported_request_field", part.detail_at, "detail has no equivalent in a tool's result")
    must_move = any(_must_move(part, result, traits) for part in parts)
    if must_move:
        job.report("tool_result_media_moved", result.at, "a result's media follows it in a user message")
    return must_move


def _lone_text(parts: list[Part]) -> str:
    """Empty unless they are one text with no cache mark, which every format takes as a string."""
    only = parts[0] if len(parts) == 1 else None
    return only.text if type(only) is Text and only.cache is None else ""


def _set_content(result: Result, parts: list[Part]) -> None:
    result.content = _lone_text(parts) or parts or ""


def _say_error(result: Result, job: Conversion) -> None:
    job.report("tool_result_error_flag_omitted", result.at, "a result's error flag became a word")
    parts = result.make_editable()
    first = parts[0] if parts else None
    if not isinstance(first, Text):
        parts.insert(0, Text("Error"))
    elif not _SAYS_ERROR.match(first.text):
        first.text = f"Error: {first.text}" if first.text else "Error"


def _must_move(part: Part, result: Result, traits: RequestTraits) -> bool:
    may_hold_media = traits.error_media or not result.is_error
    return isinstance(part, File) and not (may_hold_media and traits.takes_file(part, TOOL))


def move_media(request: FittedRequest) -> None:
    """Put media that a result cannot hold in a user message after the results. The calls have their final ids."""
    turns: list[Turn] = []
    for turn in request.turns:
        turns.append(turn)
        if isinstance(turn, Round):
            moved: list[Part] = []
            for call, result in zip(turn.calls, turn.results, strict=True):
                parts = result.parts
                if leaving := [part for part in parts if _must_move(part, result, request.traits)]:
                    moved += [Text(f"{ATTACHMENTS}{call.id or call.name}:"), *leaving]
                    _set_content(result, [part for part in parts if not _must_move(part, result, request.traits)])
            if moved:
                turns.append(Message(USER, moved, turn.message.at))
    request.turns = turns


def fit_parts(parts: list[Part], role: Role, traits: RequestTraits, job: Conversion) -> list[Part]:
    kept: list[Part] = []
    spaces: list[str] = []  # blank text that the target refuses alone, and that may be all that keeps two texts apart
    for part in parts:
        fitted = part if type(part) is Text else _fit_part(part, role, traits, job)
        if type(fitted) is Text:
            if fitted.state is None and (not fitted.text or (not traits.blank_text and fitted.text.isspace())):
                spaces.append(fitted.text)
                mark_last(kept, fitted.cache)
                continue
            if spaces and kept and type(kept[-1]) is Text:
                kept[-1].text += "".join(spaces)
        elif type(fitted) is File and fitted.name and not traits.file_names and fitted.kind is FileKind.DOCUMENT:
            job.report("content_as_text", fitted.at, "a file's name became text before the file")
            kept.append(Text(f"{fitted.name}:"))
        if fitted is not None:
            spaces.clear()
            kept.append(fitted)
    while not traits.dangling_reasoning and kept and type(kept[-1]) is Thought:
        job.report("encrypted_reasoning_omitted", kept[-1].at, "reasoning needs the item that followed it")
        kept.pop()
    return kept


def mark_last(parts: list[Part], mark: CacheMark | None) -> None:
    """Put a mark that has no part of its own on the part that ends at the same place."""
    if mark is not None and parts:
        last = parts[-1]
        if isinstance(last, (Text, File, Call)) and last.cache is None:
            last.cache = mark


def _fit_part(part: Part, role: Role, traits: RequestTraits, job: Conversion) -> Part | None:
    if type(part) is File:
        return fit_file(part, USER if role is TOOL else role, traits, job)
    if type(part) is Native:
        report_native(part, job)
        return None
    if type(part) is HostedCall or type(part) is HostedResult:  # only now, since envelopes do not count this text
        job.report("content_as_text", part.at, "the earlier work of a hosted tool became text")
        told = as_markdown(part)
        return Text(told, None, part.state) if told or part.state else None
    if type(part) is Compaction and part.state is None:  # within a result, where it replaces no history
        job.report("content_as_text", part.at, "a compaction summary became text")
        return Text(part.text, part.cache)
    if type(part) is Refusal and not (traits.refusals and role is ASSISTANT):
        job.report("refusal_as_text", part.at, "a refusal became text")
        return Text(part.text)
    if role is not ASSISTANT:
        if type(part) is Call:
            raise invalid(part.at, "only the assistant can call a tool")
        if type(part) is Thought:
            job.report("unsupported_content_block", part.at, "only the assistant can hold reasoning")
            return None
    return part
