"""Payloads that stay in this format, and so are copied and not read."""

from collections.abc import Iterator

from ...core.conversion import Conversion
from ...core.fields import dicts_in, mapping, object_at
from ...core.paths import ROOT, At, Json
from ...ir.notes import Notes
from ...ir.parts import SIGNATURE, StateKind
from ...ir.request import FittedRequest
from ...models import ModelRules
from ...reasoning.slots import Slot, open_slots, without_objects
from ...request.limit import cap_in_place
from ..common.claude_thinking import plan_again
from .reasoning import clear_reasoning, read_reasoning, thinking_type, write_reasoning
from .wire import MODEL_FIELDS, is_claude, request_traits


def adjust_request(body: Json, rules: ModelRules, job: Conversion) -> None:
    emptied, changed = [], False
    if job.context.max_output_tokens is not None:
        config = body["inferenceConfig"] = mapping(body, "inferenceConfig", ROOT)
        changed = cap_in_place(config, ("maxTokens",), "inferenceConfig", job)
    for index, message in dicts_in(body, "messages"):
        if _restore_message(message, ("messages", index), job):
            changed = True
            if all("cachePoint" in block for _, block in dicts_in(message, "content")):
                emptied.append(message)
    if emptied:
        body["messages"] = without_objects(body["messages"], emptied)
    if changed and thinking_type(object_at(body, MODEL_FIELDS)) == "enabled" and is_claude(rules):
        request = FittedRequest(MODEL_FIELDS, Notes(), "", request_traits(rules))
        plan_again(body, request, read_reasoning, clear_reasoning, write_reasoning, job)


def _restore_message(message: Json, at: At, job: Conversion) -> bool:
    """Open its envelopes. Returns whether it lost blocks."""
    blocks = dicts_in(message, "content")
    gone = [
        block
        for index, block in blocks
        if "reasoningContent" in block and open_slots(_slots(block, (at, "content", index)), job)
    ]
    if gone:  # another upstream wrote this message, so it may also have text that Bedrock refuses as blank
        gone += [block for _, block in blocks if isinstance(text := block.get("text"), str) and not text.strip()]
        message["content"] = without_objects(message["content"], gone)
    return bool(gone)


def answer_state(payload: Json) -> Iterator[Slot]:
    for _, block in dicts_in(object_at(object_at(payload, "output"), "message"), "content"):
        yield from _slots(block, ROOT)
    yield from _slots(object_at(object_at(payload, "contentBlockDelta"), "delta"), ROOT)


def _slots(block: Json, block_at: At) -> list[Slot]:
    """Of a block or a delta. Only a block has its signature within `reasoningText`."""
    content, at = object_at(block, "reasoningContent"), (block_at, "reasoningContent")
    if content.get("redactedContent"):
        return [Slot(content, "redactedContent", at, StateKind.REDACTED)]
    return [Slot(object_at(content, "reasoningText") or content, "signature", (at, "reasoningText"), SIGNATURE)]


def answer_in(payload: Json) -> Json:
    return object_at(payload, "metadata") or payload
