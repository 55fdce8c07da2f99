"""Payloads that are copied and not read."""

from collections.abc import Iterator
from typing import Final

from ...calls.ids import shorten_tagged
from ...core.conversion import Conversion
from ...core.fields import dicts_in, mapping, object_at
from ...core.paths import ROOT, At, Json
from ...ir.parts import SIGNATURE
from ...models import ModelRules
from ...reasoning.envelope import Owner
from ...reasoning.slots import Slot, open_slots, without_objects
from ...request.limit import cap_in_place
from ..google_common.signatures import placeholder_for
from .hosted_parts import CODE_KEYS, disown
from .reasoning import config_key
from .spelling import CALL_KEYS, either, spellings
from .wire import ANSWER_TRAITS

ENDING_KEYS: Final = spellings("candidates", "index", "finishReason", "promptFeedback", "blockReason")
_SIGNATURE_KEYS: Final = spellings("thoughtSignature")
_KEYS_WITH_IDS: Final = spellings("functionCall", "functionResponse")


def adjust_request(body: Json, rules: ModelRules, job: Conversion) -> None:
    emptied = []
    for index, content in dicts_in(body, "contents"):
        slots = _restore_parts(content, ("contents", index), job)
        if slots and content.get("role") == "model" and (foreign := open_slots(slots, job)):
            _drop_reasoning(content, foreign, rules, job)
            if not content["parts"]:
                emptied.append(content)
    if emptied:
        body["contents"] = without_objects(body["contents"], emptied)
    if job.context.max_output_tokens is not None:
        key = config_key(body)
        config = body[key] = mapping(body, key, ROOT)
        cap_in_place(config, ("maxOutputTokens", "max_output_tokens"), key, job)


def answer_state(payload: Json) -> Iterator[Slot]:
    for _, candidate in dicts_in(payload, "candidates"):
        for index, part in dicts_in(object_at(candidate, "content"), "parts"):
            if not _SIGNATURE_KEYS.isdisjoint(part):
                yield _slot(part, ("parts", index))


def _slot(part: Json, at: At) -> Slot:
    owner = Owner.NEXT_TEXT if CALL_KEYS.isdisjoint(part) else Owner.NEXT_CALL
    key = either(part, "thoughtSignature", "thought_signature")
    return Slot(part, key, at, SIGNATURE, Owner.OWN_BLOCK if part.get("thought") else owner)


def _drop_reasoning(content: Json, foreign: list[Slot], rules: ModelRules, job: Conversion) -> None:
    """The thoughts beside another upstream's state are that upstream's too, and an empty text only carried it."""
    for slot in foreign:
        if slot.owner is Owner.NEXT_CALL and (placeholder := placeholder_for(slot.at, rules, job)):
            slot.holder[slot.key] = placeholder
    parts = [part for _, part in dicts_in(content, "parts")]
    content["parts"] = [part for part in parts if not part.get("thought") and part not in ({}, {"text": ""})]


def _restore_parts(content: Json, content_at: At, job: Conversion) -> list[Slot]:
    """Undo the code parts and the ids that we made for the client. Returns where the content has signatures."""
    slots = []
    for index, part in dicts_in(content, "parts"):
        at = (content_at, "parts", index)
        if not CODE_KEYS.isdisjoint(part):
            disown(part, at, job)
        for key in _KEYS_WITH_IDS.intersection(part):
            if isinstance(part[key], dict):
                shorten_tagged(part[key], "id", (at, key), ANSWER_TRAITS.ids, job)
        if not _SIGNATURE_KEYS.isdisjoint(part):
            slots.append(_slot(part, at))
    return slots
