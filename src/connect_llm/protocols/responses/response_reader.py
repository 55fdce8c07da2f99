"""Reading a response. It has one answer, whose status stands in for a finish reason."""

from dataclasses import replace
from typing import Final

from ...core import fields
from ...core.failure import Failure
from ...core.paths import ROOT, At, Json
from ...failures.reader import read_failure
from ...ir.parts import Native, Part, Text
from ...ir.reading import Reading, Shape
from ...ir.response import LENGTH, OTHER, STOP, UNFINISHED, Choice, Finish, Head, Response
from ..common.head import read_head
from ..openai_common.annotations import read_citations, read_logprobs
from ..openai_common.sources import add_sources
from ..openai_common.wire import SETTING_KEYS
from .content_reader import MESSAGE_SHAPE, attach_phase, read_call, read_content, read_other_item, read_thought
from .wire import ARGUMENT_KEYS, INCOMPLETE_REASONS, STORED_HISTORY_KEYS

_READ_KEYS: Final = ("id", "object", "created_at", "model", "status", "output", "usage", "error", "incomplete_details")
_ECHOED_KEYS: Final = (  # a response repeats its request, which the client has
    *SETTING_KEYS,
    *STORED_HISTORY_KEYS,
    *("instructions", "tools", "tool_choice", "text", "reasoning", "truncation", "background", "max_tool_calls"),
    *("max_output_tokens", "frequency_penalty", "presence_penalty", "image", "context_management"),
)
_BOOKKEEPING_KEYS: Final = (
    *("completed_at", "billing", "tool_usage", "content_filters", "output_text", "access_programs"),
    *("prompt_cache_diagnostics", "input_transformations", "storage_routing"),
)
_RESPONSE: Final = Shape((*_READ_KEYS, *_ECHOED_KEYS, *_BOOKKEEPING_KEYS, "citations"))
_WITHOUT_ANSWER: Final = ("failed", "cancelled", "queued", "in_progress")  # the last two come in background mode


def read_response(payload: Json, reading: Reading) -> Response:
    head = read_response_head(payload, ROOT)
    if payload.get("status") != "completed" and (failure := read_response_failure(payload, ROOT)):
        return Response(head, [], None, failure)
    choice, text_length = Choice([]), 0
    for index, given in enumerate(fields.required_array(payload, "output", ROOT)):
        at = ("output", index)
        item = given if type(given) is dict else fields.as_mapping(given, at)
        kind = item.get("type")
        if kind == "message":
            text_length = _read_message(item, text_length, at, choice, reading)
        elif kind == "reasoning":
            if thought := read_thought(item, at, reading):
                choice.parts.append(thought)
        elif (kind := fields.required_string(item, "type", at)) in ARGUMENT_KEYS:
            choice.parts.append(read_call(item, at, reading))
        else:
            choice.parts += read_other_item(kind, item, at, reading)
    if "citations" in payload:
        add_sources(payload, choice)
    choice.finish = read_finish(payload, ROOT, reading)
    return Response(head, [choice])


def _read_message(item: Json, offset: int, at: At, choice: Choice, reading: Reading) -> int:
    """`offset` is the length of the choice's text before this message. Returns the length after it."""
    reading.set_aside(item, MESSAGE_SHAPE, at)
    parts: list[Part] = []
    for index, part in enumerate(read_content(item, "content", at, reading)):
        if type(part) is Native:  # among an answer's parts it would pass for an item
            reading.aside.append(part)
            continue
        parts.append(part)
        if type(part) is Text:
            given = item["content"][index] if isinstance(item["content"], list) else None
            if isinstance(given, dict) and (given.get("annotations") or given.get("logprobs")):
                choice.citations += read_citations(given, offset, (at, "content", index), reading)
                choice.logprobs += read_logprobs(given, "logprobs", (at, "content", index))
            offset += len(part.text)
    if "phase" in item:
        attach_phase(item, parts, at, reading)
    choice.parts += parts
    return offset


def read_response_head(response: Json, at: At) -> Head:
    return read_head(response, "id", "model", "created_at", at)


def read_response_failure(response: Json, at: At) -> Failure | None:
    if response.get("error"):
        return replace(read_failure(response), at=(at, "error"))
    if response.get("status") in _WITHOUT_ANSWER:
        return replace(read_failure(f"The upstream response has status {response['status']}."), at=(at, "status"))
    return None


def read_finish(response: Json, at: At, reading: Reading) -> Finish:
    """It also sets aside the response's unknown keys, so it is for the final form alone."""
    reading.set_aside(response, _RESPONSE, at)
    status, status_at = fields.string(response, "status", at), (at, "status")
    if status == "completed" and _used_whole_limit(response, reading.notes.token_limit):
        return Finish(LENGTH, "", status_at)
    if status != "incomplete":
        return Finish(STOP if status in ("completed", "") else OTHER, status, status_at)
    details_at = (at, "incomplete_details")
    reason = fields.string(fields.mapping(response, "incomplete_details", at), "reason", details_at)
    return Finish(INCOMPLETE_REASONS.get(reason, UNFINISHED), reason or status, details_at)


def _used_whole_limit(response: Json, asked_limit: int) -> bool:
    """Ollama and llama.cpp call an answer completed even when the limit cut it off. Ollama echoes the limit."""
    if not (limit := response.get("max_output_tokens") or asked_limit):
        return False
    return isinstance(usage := response.get("usage"), dict) and usage.get("output_tokens") == limit
