"""Payloads that are copied and not read: where they keep reasoning state, and what a request needs changed."""

from collections.abc import Iterator
from typing import Final

from ...calls.ids import shorten_tagged
from ...core.conversion import Conversion
from ...core.fields import dicts_in
from ...core.paths import ROOT, At, Json
from ...ir.parts import SIGNATURE, StateKind
from ...models import ModelRules
from ...reasoning.envelope import TAG, Owner, unpack_id
from ...reasoning.slots import Slot, open_slots
from ...request.limit import cap_in_place
from .details import is_signed
from .wire import ANSWER_TRAITS

# `x_groq` may hold an error, and `message` and `code` are those of one.
ENDING_KEYS: Final = frozenset({"choices", "index", "finish_reason", "error", "x_groq", "message", "code"})


def adjust_request(body: Json, rules: ModelRules, job: Conversion) -> None:
    for index, message in dicts_in(body, "messages"):
        if "tool_calls" in message or "tool_call_id" in message:
            _restore_ids(message, ("messages", index), job)
        if message.get("role") == "assistant" and open_slots(_slots(message, ("messages", index)), job):
            _drop_reasoning(message)
    cap_in_place(body, ("max_completion_tokens", "max_tokens"), ROOT, job)
    if job.context.upstream_stream is not None:
        _set_stream(body, job.context.upstream_stream)


def _set_stream(body: Json, stream: bool) -> None:
    if not stream:
        body.pop("stream_options", None)  # OpenAI refuses them without a stream
    elif not body.get("stream"):  # the stream will be collected, and the client expects a response to have usage
        body["stream_options"] = {"include_usage": True}
    body["stream"] = stream


def answer_state(payload: Json) -> Iterator[Slot]:
    for _, choice in dicts_in(payload, "choices"):
        for key in ("message", "delta"):
            if isinstance(choice.get(key), dict):
                yield from _slots(choice[key], ROOT)


def _slots(message: Json, at: At) -> Iterator[Slot]:
    for index, entry in dicts_in(message, "reasoning_details"):
        yield Slot(entry, "signature", (at, "reasoning_details", index), SIGNATURE)
        yield Slot(entry, "data", (at, "reasoning_details", index), StateKind.ENCRYPTED)
    if "extra_content" in message:
        yield from _signature_slots(message, at, Owner.NEXT_TEXT)
    for index, call in dicts_in(message, "tool_calls"):
        if "extra_content" in call:
            yield from _signature_slots(call, (at, "tool_calls", index), Owner.NEXT_CALL)


def _signature_slots(holder: Json, at: At, owner: Owner) -> Iterator[Slot]:
    extra = holder["extra_content"]
    for vendor, fields in extra.items() if isinstance(extra, dict) else ():
        if isinstance(fields, dict):
            yield Slot(fields, "thought_signature", (at, "extra_content", vendor), SIGNATURE, owner)


def _drop_reasoning(message: Json) -> None:
    """The text that was shown beside another upstream's state is that upstream's too."""
    message.pop("reasoning_content", None)
    message.pop("reasoning", None)
    if signed := [entry for _, entry in dicts_in(message, "reasoning_details") if is_signed(entry)]:
        message["reasoning_details"] = signed
    else:
        message.pop("reasoning_details", None)
    for holder in (message, *(call for _, call in dicts_in(message, "tool_calls"))):
        if isinstance(extra := holder.get("extra_content"), dict) and not any(extra.values()):
            del holder["extra_content"]


def _restore_ids(message: Json, at: At, job: Conversion) -> None:
    _restore_id(message, "tool_call_id", at, job)
    packed = []  # an envelope in an id was issued in another format, so opening it only reports its loss
    for index, call in dicts_in(message, "tool_calls"):
        where = (at, "tool_calls", index)
        if envelope := _restore_id(call, "id", where, job):
            packed.append(Slot({"id": envelope}, "id", where, StateKind.ENVELOPE))
    if open_slots(packed, job):
        _drop_reasoning(message)


def _restore_id(holder: Json, key: str, at: At, job: Conversion) -> str:
    """Returns the envelope that was packed into it, if any."""
    id, envelope = holder.get(key), ""
    if isinstance(id, str) and TAG in id:
        holder[key], envelope = unpack_id(id)
    shorten_tagged(holder, key, at, ANSWER_TRAITS.ids, job)
    return envelope
