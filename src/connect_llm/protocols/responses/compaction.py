"""Compaction: a last item `compaction_trigger` asks for one `compaction` item, which later stands for the history.

OpenAI's item is encrypted. Ours holds a summary that any upstream wrote, and any can read. Clients keep it for good,
so version 1 must always open; `docs/compaction.md` has the format.
"""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import At, Json
from ...ir.parts import Compaction, Text
from ...ir.reading import Reading, Shape
from ...ir.request import Message
from ...ir.roles import USER
from ...models import ModelRules, Vendor
from ...reasoning.envelope import decode_body, encode_body
from ...request.summary import SUMMARY_PROMPT
from .content_writer import new_item_id

_VERSION_1: Final = "CLLMsum1"
_ITEM: Final = Shape(("type", "id", "status", "encrypted_content", "created_by"))
_PREFACE: Final = "The conversation so far was compacted. Go on from this summary of it:\n\n"
_UNREADABLE: Final = "The conversation so far was compacted, and its summary is lost. Ask for whatever you need of it."


def ends_in_trigger(items: list[object]) -> bool:
    return bool(items) and isinstance(last := items[-1], dict) and last.get("type") == "compaction_trigger"


def write_compaction(summary: Compaction, response_id: str) -> Json:
    sealed = _VERSION_1 + encode_body(summary.text)
    return {"type": "compaction", "id": new_item_id("compaction", response_id, 0), "encrypted_content": sealed}


def _open(item: Json) -> str:
    """What the model is to read for the item. Empty unless it is ours and undamaged."""
    sealed = item.get("encrypted_content")
    if not (isinstance(sealed, str) and sealed.startswith(_VERSION_1)):
        return ""
    summary = decode_body(sealed.removeprefix(_VERSION_1))
    return _PREFACE + summary if summary else ""


def read_compaction(item: Json, at: At, reading: Reading) -> Message:
    """The items before it stay: Codex has dropped the rest itself, and keeps its instructions and the user's words."""
    reading.set_aside(item, _ITEM, at)
    text = _open(item)
    if not text:
        reading.set_aside_type("compaction", at, "responses_input_item_omitted")
    return Message(USER, [Text(text or _UNREADABLE)], at)


def open_in_place(item: Json) -> None:
    """In a copied request, where the upstream could not read an item of ours."""
    if text := _open(item):
        item.clear()
        item.update(_user_message(text))


def fit_compaction(body: Json, rules: ModelRules, job: Conversion) -> bool:
    """In a copied request, replace a trigger unless the model is OpenAI's. Returns whether it did."""
    items = body.get("input")
    if not (isinstance(items, list) and ends_in_trigger(items)) or rules.vendor is Vendor.OPENAI:
        return False
    items[-1] = _user_message(SUMMARY_PROMPT)
    if body.get("tools") or "tool_choice" in body:
        body["tool_choice"] = "none"
    if isinstance(text := body.get("text"), dict):
        text.pop("format", None)
    return True


def _user_message(text: str) -> Json:
    return {"type": "message", "role": "user", "content": [{"type": "input_text", "text": text}]}
