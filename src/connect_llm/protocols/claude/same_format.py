"""Payloads that stay in this format, and so are copied and not read."""

from collections.abc import Iterator

from ...calls.ids import shorten_tagged
from ...core.conversion import Conversion
from ...core.fields import dicts_in
from ...core.paths import ROOT, At, Json
from ...ir.notes import Notes
from ...ir.parts import SIGNATURE, StateKind
from ...ir.request import FittedRequest
from ...models import ModelRules
from ...reasoning.slots import Slot, open_slots, without_objects
from ...request.limit import cap_in_place
from ..common.claude_thinking import plan_again
from .hosted_writer import HOSTED_TYPES, disown
from .reasoning import clear_reasoning, read_reasoning, thinking_type, write_reasoning
from .wire import ANSWER_TRAITS, request_traits


def adjust_request(body: Json, rules: ModelRules, job: Conversion) -> None:
    emptied, changed = [], cap_in_place(body, ("max_tokens",), ROOT, job)
    for index, message in dicts_in(body, "messages"):
        if _restore_message(message, ("messages", index), job):
            changed = True
            if not message["content"]:
                emptied.append(message)
    if emptied:
        body["messages"] = without_objects(body["messages"], emptied)
    if changed and thinking_type(body) == "enabled":
        request = FittedRequest("thinking", Notes(), "", request_traits(rules))
        plan_again(body, request, read_reasoning, clear_reasoning, write_reasoning, job)
    if job.context.upstream_stream is not None:
        body["stream"] = job.context.upstream_stream


def _restore_message(message: Json, at: At, job: Conversion) -> bool:
    """Open its envelopes, and shorten the ids that we tagged. Returns whether it lost blocks."""
    blocks, slots = dicts_in(message, "content"), []
    for index, block in blocks:
        block_at = (at, "content", index)
        if "citations" in block or block.get("type") in HOSTED_TYPES:
            disown(block, block_at, job)
        if "id" in block or "tool_use_id" in block:
            shorten_tagged(block, "id" if "id" in block else "tool_use_id", block_at, ANSWER_TRAITS.ids, job)
        if slot := _slot(block, block_at):
            slots.append(slot)
    gone = [slot.holder for slot in open_slots(slots, job)] if slots else []
    if gone:  # another upstream wrote this message, so it may also have text that Claude refuses as blank
        gone += [block for _, block in blocks if isinstance(text := block.get("text"), str) and not text.strip()]
        message["content"] = without_objects(message["content"], gone)
    return bool(gone)


def answer_state(payload: Json) -> Iterator[Slot]:
    blocks = [block for _, block in dicts_in(answer_in(payload), "content")]
    for block in (*blocks, payload.get("content_block"), payload.get("delta")):
        if isinstance(block, dict) and (slot := _slot(block, ROOT)):
            yield slot


def _slot(block: Json, at: At) -> Slot | None:
    kind = block.get("type")
    if kind == "redacted_thinking":
        return Slot(block, "data", at, StateKind.REDACTED)
    return Slot(block, "signature", at, SIGNATURE) if kind in ("thinking", "signature_delta") else None


def answer_in(payload: Json) -> Json:
    message = payload.get("message")
    return message if isinstance(message, dict) else payload
