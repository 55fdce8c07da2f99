"""Reading the items that requests and answers share.

Texts, calls and results test for the usual type and keys before they call a helper. That saves a history some 6%.
"""

from collections.abc import Sequence
from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_data, file_from_url
from ...ir.parts import (
    COMMENTARY,
    Call,
    File,
    FileKind,
    Part,
    Refusal,
    State,
    StateKind,
    Text,
    Thought,
    ToolKey,
    ToolKind,
    Upload,
)
from ...ir.reading import Reading, Shape
from ..common.marks import MARK_KEYS, read_mark
from ..openai_common.annotations import read_citations
from ..openai_common.request_reader import read_detail
from ..openai_common.wire import UPLOAD_VENDOR
from .hosted_items import read_drawn_images, read_hosted_item
from .wire import ARGUMENT_KEYS, PARAGRAPH, PHASES

ITEM_KEYS: Final = ("type", "id", "status")  # every item may have them, and their loss is none
MESSAGE_SHAPE: Final = Shape((*ITEM_KEYS, "role", "content", "phase"))
CALL_DEFAULTS: Final = {"caller": {"type": "direct"}, "async": False}
_CALL: Final = Shape(
    (*ITEM_KEYS, "call_id", "name", "namespace", "arguments", "input", "item_id", "output_index"),
    defaults=CALL_DEFAULTS,
)
_THOUGHT: Final = Shape((*ITEM_KEYS, "summary", "content", "encrypted_content", "format"))
_THOUGHT_TEXT: Final = Shape(("type", "text"))
_UNMARKED_TEXT_KEYS: Final = frozenset({"type", "text", "annotations", "logprobs", "parsed"})
_TEXT: Final = Shape(_UNMARKED_TEXT_KEYS | MARK_KEYS)
_REFUSAL: Final = Shape(("type", "refusal"))
_FILE: Final = Shape(("type", "image_url", "file_id", "file_data", "file_url", "filename", "detail", *MARK_KEYS))
_AUDIO: Final = Shape(("type", "audio_url", *MARK_KEYS))
_TEXT_TYPES: Final = ("output_text", "input_text", "text")
_THOUGHT_TEXT_TYPES: Final = ("summary_text", "reasoning_text", "output_text", "text", None)
_CIPHERTEXT: Final = "gAAAA"  # how all that OpenAI encrypts begins


def read_content(holder: Json, key: str, at: At, reading: Reading) -> list[Part]:
    """There is one part for each entry of an array."""
    content = holder.get(key)
    if isinstance(content, str):
        return [Text(content)]
    if content is not None and not isinstance(content, list):
        raise wrong_type((at, key), "a string or an array", content)
    parts: list[Part] = []
    for index, given in enumerate(content or ()):
        parts.append(Text(given) if isinstance(given, str) else read_part(given, (at, key, index), reading))
    return parts


def read_part(given: object, at: At, reading: Reading) -> Part:
    if not isinstance(given, dict):
        raise wrong_type(at, "an object", given)
    if given.get("type") in _TEXT_TYPES:
        return _read_text(given, at, reading)
    kind = fields.required_string(given, "type", at)
    if kind == "refusal":
        reading.set_aside(given, _REFUSAL, at)
        return Refusal(fields.string(given, "refusal", at), at)
    if kind == "input_image":
        return _read_file(FileKind.IMAGE, "image_url", given, at, reading)
    if kind == "input_file":
        return _read_file(FileKind.DOCUMENT, "file_url", given, at, reading)
    if kind == "input_audio" and given.get("audio_url"):
        reading.set_aside(given, _AUDIO, at)
        audio = file_from_url(FileKind.AUDIO, fields.string(given, "audio_url", at), (at, "audio_url"))
        audio.cache = read_mark(given, at, reading)
        return audio
    if kind == "encrypted_content" and not (task := fields.string(given, kind, at)).startswith(_CIPHERTEXT):
        return Text(task)  # Codex puts one agent's task for another here, and only OpenAI's own models encrypt it
    if "audio" in kind or "video" in kind:
        return reading.native(kind, given, at, "unsupported_media_type")
    code = "response_content_omitted" if reading.is_answer else "unsupported_content_block"
    return reading.native(kind, given, at, code)


def _read_text(given: Json, at: At, reading: Reading) -> Text:
    """An answer's annotations belong to its choice, so its own readers take them."""
    words = given.get("text")
    text = Text(words if type(words) is str else fields.string(given, "text", at))
    if not _UNMARKED_TEXT_KEYS.issuperset(given):
        reading.set_aside(given, _TEXT, at)
        text.cache = None if reading.is_answer else read_mark(given, at, reading)
    if not reading.is_answer and given.get("annotations"):
        read_citations(given, 0, at, reading)  # history has no place for them, so this sets each aside
    return text


def _read_file(kind: FileKind, url_key: str, given: Json, at: At, reading: Reading) -> File:
    reading.set_aside(given, _FILE, at)
    name = fields.string(given, "filename", at)
    if given.get("file_data"):
        file = file_from_data(fields.string(given, "file_data", at), name, (at, "file_data"))
    elif given.get("file_id") and not given.get(url_key):
        file = File(kind, Upload(fields.string(given, "file_id", at), UPLOAD_VENDOR), at)
    else:
        file = file_from_url(kind, fields.required_string(given, url_key, at), (at, url_key))
    file.at, file.name, file.cache = at, name, read_mark(given, at, reading)
    file.detail, file.detail_at = read_detail(given, at), (at, "detail")
    return file


def read_call(item: Json, at: At, reading: Reading) -> Call:
    """A `function_call` or a `custom_tool_call`."""
    if not _CALL.known.issuperset(item):
        reading.set_aside(item, _CALL, at)
    id, name, arguments = item.get("call_id"), item.get("name"), item.get(ARGUMENT_KEYS[item["type"]])
    call = Call(
        id if type(id) is str else fields.string(item, "call_id", at),
        name if name and type(name) is str else fields.required_string(item, "name", at),
        arguments if type(arguments) is str else read_arguments(item, item["type"], at, reading),
        at,
    )
    namespace = fields.string(item, "namespace", at) if "namespace" in item else ""
    if item["type"] == "custom_tool_call":
        call.key = ToolKey(call.name, namespace, ToolKind.CUSTOM)
    elif namespace:
        call.key = ToolKey(call.name, namespace)
    return call


def read_arguments(item: Json, item_type: str, at: At, reading: Reading) -> str | Json:
    """OpenAI gives them as text, but some servers give a function's as an object."""
    key = ARGUMENT_KEYS[item_type]
    arguments = item.get(key)
    if isinstance(arguments, dict) and item_type == "function_call":
        return reading.values.own(arguments, (at, key))
    return fields.string(item, key, at)


def read_thought(item: Json, at: At, reading: Reading) -> Thought | None:
    """The full reasoning if the item has it, else its summary. None if it holds nothing of use."""
    reading.set_aside(item, _THOUGHT, at)
    full = "".join(_read_thought_texts(item, "content", at, reading)) if item.get("content") else ""
    summary = PARAGRAPH.join(_read_thought_texts(item, "summary", at, reading)) if item.get("summary") else ""
    state = read_encrypted(item, at, reading)
    if full and summary and summary != full:
        reading.set_aside_key("summary", at)
    return reading.thought(full or summary, at, state, not full) if full or summary or state else None


def _read_thought_texts(item: Json, key: str, at: At, reading: Reading) -> list[str]:
    texts = []
    for part, where in fields.mappings(item, key, at):
        if part.get("type") not in _THOUGHT_TEXT_TYPES:
            reading.set_aside_type(part.get("type"), where, "reasoning_content_omitted")
        elif text := fields.string(part, "text", where):
            reading.set_aside(part, _THOUGHT_TEXT, where)
            texts.append(text)
    return texts


def read_encrypted(item: Json, at: At, reading: Reading) -> State | None:
    """The state has what it takes to send the item back as it came: its id, and how its summary was divided."""
    data = fields.string(item, "encrypted_content", at)
    if not data:
        return None
    state = reading.state(StateKind.ENCRYPTED, data, (at, "encrypted_content"))
    state.item_id = fields.string(item, "id", at)
    if isinstance(summary := item.get("summary"), list) and len(summary) > 1:
        texts = [fields.string(part, "text", where) for part, where in fields.mappings(item, "summary", at)]
        state.summary_lengths = tuple(len(text) for text in texts if text)
    return state


def read_phase(message: Json, at: At, reading: Reading) -> State | None:
    phase = message.get("phase")
    return reading.state(StateKind.PHASE, message["phase"], (at, "phase")) if phase in PHASES else None


def attach_phase(message: Json, parts: list[Part], at: At, reading: Reading) -> None:
    """A message's phase goes on its first text, which is where a writer starts a new message."""
    phase = read_phase(message, at, reading)
    for part in parts:
        if isinstance(part, Text):
            part.state = phase
            return
    if parts and phase is not None and phase.data == COMMENTARY:
        reading.set_aside_key("phase", at)


def read_other_item(kind: str, item: Json, at: At, reading: Reading) -> Sequence[Part]:
    """An item that is no message, reasoning or call of the client's."""
    if work := read_hosted_item(item, at, reading):
        return [*work, *read_drawn_images(item, at, reading)]
    if kind == "image_generation_call" and item.get("result"):
        if item.get("revised_prompt"):
            reading.set_aside_key("revised_prompt", at)
        mime = f"image/{fields.string(item, 'output_format', at) or 'png'}"
        return [file_from_bytes(mime, fields.string(item, "result", at), at)]
    if kind.endswith(("_call", "_output")) or kind.startswith(("mcp_", "program")):
        return [reading.native(kind, item, at, "hosted_tool_artifact_omitted")]
    code = "response_content_omitted" if reading.is_answer else "responses_input_item_omitted"
    return [reading.native(kind, item, at, code)]
