"""Reading content, and the model's steps, which requests, responses and streams share."""

from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_url
from ...ir.media_types import UNKNOWN
from ...ir.parts import SIGNATURE, Call, File, Part, State, Text
from ...ir.reading import Reading, Shape
from ..google_common.signatures import PLACEHOLDERS
from .hosted import read_hosted
from .wire import CONTENT_TYPES, MEDIA_KINDS

MESSAGE: Final = Shape({"type", "content"}, codes={"error": "response_content_omitted"})
_HISTORY_TEXT: Final = Shape({"type", "text"}, codes={"annotations": "citations_omitted"})
_ANSWER_TEXT: Final = Shape({"type", "text", "annotations"})
_FILE: Final = Shape(
    {"type", "data", "uri", "mime_type", "name", "resolution", "sample_rate", "rate"},
    codes={"processing": "media_processing_omitted", "annotations": "citations_omitted"},
    defaults={"channels": 1},
)
_THOUGHT: Final = Shape({"type", "summary", "signature"})
_CALL: Final = Shape({"type", "id", "name", "arguments", "signature"})
_RAW_AUDIO: Final = ("audio/l16", "audio/pcm")  # with no header, so the type must say the rate


def items_of(holder: Json, key: str, at: At) -> list[tuple[Json, At]]:
    """A list of content, with each item's place. A string stands for one text, and an object for a list of it."""
    value = holder.get(key)
    if isinstance(value, list):
        return fields.mappings(holder, key, at)
    if value is None:
        return []
    if isinstance(value, str):
        return [({"type": "text", "text": value}, (at, key))]
    if isinstance(value, dict):
        return [(value, (at, key))]
    raise wrong_type((at, key), "a string or an array", value)


def is_content(item: object) -> bool:
    return isinstance(item, dict) and item.get("type") in CONTENT_TYPES


def read_content(item: Json, at: At, reading: Reading) -> Part:
    if item.get("type") == "text":
        reading.set_aside(item, _ANSWER_TEXT if reading.is_answer else _HISTORY_TEXT, at)
        return Text(fields.string(item, "text", at))
    kind = fields.required_string(item, "type", at)
    if kind in MEDIA_KINDS and (item.get("data") or item.get("uri")):
        return _read_file(kind, item, at, reading)
    # Inside its step, so that every native part can be written as a step.
    return reading.native(kind, {"type": "model_output", "content": [item]}, at, _unknown_code(reading))


def _read_file(kind: str, item: Json, at: At, reading: Reading) -> File:
    reading.set_aside(item, _FILE, at)
    mime, rate = fields.string(item, "mime_type", at), fields.count(item, "sample_rate", at)
    if mime in _RAW_AUDIO and (rate := rate or fields.count(item, "rate", at)):
        mime = f"{mime};rate={rate}"
    if data := fields.string(item, "data", at):  # Google also takes URL-safe base64, which no other vendor does
        file = file_from_bytes(mime or UNKNOWN, data.replace("-", "+").replace("_", "/"), at)
    else:
        file = file_from_url(MEDIA_KINDS[kind], fields.string(item, "uri", at), at, mime)
    file.name, resolution = fields.string(item, "name", at), fields.string(item, "resolution", at)
    if resolution in ("low", "high") and not reading.is_answer:
        file.detail, file.detail_at = resolution, (at, "resolution")
    elif resolution:
        reading.set_aside_key("resolution", at)
    return file


def read_model_step(step: Json, at: At, reading: Reading) -> Part:
    """Any step of the model's but `model_output`, which holds a list of parts."""
    kind = step.get("type")
    if kind == "thought":
        reading.set_aside(step, _THOUGHT, at)
        summary = read_summary(step, "summary", at, reading) if "summary" in step else ""
        return reading.thought(summary, at, read_signature(step, at, reading))
    if kind == "function_call":
        return _read_call(step, at, reading)
    kind = fields.required_string(step, "type", at)
    if not kind.endswith(("_call", "_result")):
        return reading.native(kind, step, at, _unknown_code(reading))
    return read_hosted(kind, step, at, reading) or reading.native(kind, step, at, "hosted_tool_artifact_omitted")


def read_summary(holder: Json, key: str, at: At, reading: Reading) -> str:
    texts = []
    for item, item_at in items_of(holder, key, at):
        if item.get("type", "text") == "text":
            reading.set_aside(item, _HISTORY_TEXT, item_at)
            texts.append(fields.string(item, "text", item_at))
        else:  # an image model thinks in drafts
            reading.set_aside_type(item["type"], item_at, "reasoning_content_omitted")
    return "".join(texts)


def read_signature(holder: Json, at: At, reading: Reading) -> State | None:
    signature = fields.string(holder, "signature", at)
    if not signature or signature in PLACEHOLDERS:
        return None
    return reading.state(SIGNATURE, signature, (at, "signature"))


def _read_call(step: Json, at: At, reading: Reading) -> Call:
    reading.set_aside(step, _CALL, at)
    id, name = fields.string(step, "id", at), fields.required_string(step, "name", at)
    state = read_signature(step, at, reading) if "signature" in step else None
    arguments = step.get("arguments")
    if isinstance(arguments, dict):
        arguments = reading.values.own(arguments, (at, "arguments"))
    elif not (reading.is_answer and isinstance(arguments, str)):  # a proxy may have left them unparsed
        arguments = fields.mapping(step, "arguments", at)
    return Call(id, name, arguments, at, None, state)


def _unknown_code(reading: Reading) -> str:
    return "response_content_omitted" if reading.is_answer else "unsupported_content_block"
