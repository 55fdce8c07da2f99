"""Reading a message's `content`: a string, or a list of parts."""

from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_data, file_from_url
from ...ir.parts import File, FileKind, Part, Refusal, Text, Upload
from ...ir.reading import Reading, Shape
from ..common.marks import MARK_KEYS, read_mark
from ..openai_common.request_reader import read_detail
from ..openai_common.wire import UPLOAD_VENDOR

# The spellings of reasoning text: DeepSeek's, vLLM's and OpenRouter's, Copilot's, and Ollama's.
THOUGHT_KEYS: Final = ("reasoning_content", "reasoning", "reasoning_text", "thinking")
_URL_KINDS: Final = {  # only the first is OpenAI's
    "image_url": FileKind.IMAGE,
    "video_url": FileKind.VIDEO,
    "audio_url": FileKind.AUDIO,
    "document_url": FileKind.DOCUMENT,
    "file_url": FileKind.DOCUMENT,
}
_SIGNATURE_CODE: Final = {"signature": "reasoning_signature_omitted"}

_USUAL_TEXT_KEYS: Final = frozenset({"type", "text"})
_TEXT: Final = Shape(_USUAL_TEXT_KEYS | MARK_KEYS)
_REFERENCE: Final = Shape(_USUAL_TEXT_KEYS, code="citations_omitted")
_REFUSAL: Final = Shape({"type", "refusal"})
_THINKING: Final = Shape({"type", "thinking", "reasoning", "text", "closed"}, codes=_SIGNATURE_CODE)
_THOUGHT_PIECE: Final = Shape({"type", "text", "content"}, codes=_SIGNATURE_CODE)
_MEDIA: Final = {kind: Shape({"type", "index", kind, *MARK_KEYS}) for kind in (*_URL_KINDS, "file", "input_audio")}
_URL: Final = Shape({"url", "detail"})
_AUDIO: Final = Shape({"data", "format"})
_FILE: Final = Shape({"filename", "file_data", "file_id"})


def read_content(holder: Json, at: At, reading: Reading) -> list[Part]:
    content = holder.get("content")
    if isinstance(content, str):
        return [Text(content)] if content else []
    if content is None:
        return []
    if isinstance(content, dict) and reading.is_answer:  # Cloudflare gives JSON output already parsed
        return [Text(reading.values.dumps(reading.values.own(content, (at, "content"))))]
    if not isinstance(content, list):
        raise wrong_type((at, "content"), "a string or an array", content)
    return [read_part(item, (at, "content", index), reading) for index, item in enumerate(content)]


def read_part(item: object, at: At, reading: Reading) -> Part:
    if not isinstance(item, dict):
        if isinstance(item, str):
            return Text(item)
        raise wrong_type(at, "an object", item)
    kind = fields.required_string(item, "type", at)
    if kind in ("text", "input_text"):
        text = Text(fields.string(item, "text", at))
        if not _USUAL_TEXT_KEYS.issuperset(item):
            reading.set_aside(item, _TEXT, at)
            text.cache = read_mark(item, at, reading)
        return text
    if kind in _MEDIA:
        file = _read_media(kind, item.get(kind), (at, kind), reading)
        file.at, file.cache = at, read_mark(item, at, reading)
        reading.set_aside(item, _MEDIA[kind], at)
        return file
    if kind == "reference":  # Mistral's citation, which may hold words of the answer; only the client knows its ids
        reading.set_aside(item, _REFERENCE, at)
        return Text(fields.string(item, "text", at))
    if kind == "refusal":
        reading.set_aside(item, _REFUSAL, at)
        return Refusal(fields.string(item, "refusal", at), at)
    if kind in ("thinking", "reasoning"):  # Mistral gives its reasoning as a part
        reading.set_aside(item, _THINKING, at)
        return reading.thought(read_thought_text(item, thought_key(item) or "text", at, reading), at)
    code = "response_content_omitted" if reading.is_answer else "unsupported_content_block"
    return reading.native(kind, item, at, code)


def thought_key(holder: Json) -> str:
    """The key that holds reasoning text, if any does. Servers that send several send the same text in each."""
    for key in THOUGHT_KEYS:
        if holder.get(key):
            return key
    return ""


def read_thought_text(holder: Json, key: str, at: At, reading: Reading) -> str:
    """Reasoning is a string, or else an object with a text, or a list of those."""
    given = holder.get(key)
    if isinstance(given, dict):
        return _read_thought_piece(given, (at, key), reading)
    if isinstance(given, list):
        return "".join(_read_thought_piece(piece, where, reading) for piece, where in fields.mappings(holder, key, at))
    return fields.string(holder, key, at)


def _read_thought_piece(piece: Json, at: At, reading: Reading) -> str:
    reading.set_aside(piece, _THOUGHT_PIECE, at)
    return fields.string(piece, "text", at) or fields.string(piece, "content", at)


def _read_media(kind: str, given: object, at: At, reading: Reading) -> File:
    if kind == "input_audio":
        return _read_audio(fields.as_mapping(given, at), at, reading)
    if kind == "file":
        return _read_file(fields.as_mapping(given, at), at, reading)
    body = {"url": given} if isinstance(given, str) else fields.as_mapping(given, at)  # Mistral takes the bare URL
    reading.set_aside(body, _URL, at)
    file = file_from_url(_URL_KINDS[kind], fields.required_string(body, "url", at), (at, "url"))
    file.detail, file.detail_at = read_detail(body, at), (at, "detail")
    return file


def _read_audio(body: Json, at: At, reading: Reading) -> File:
    reading.set_aside(body, _AUDIO, at)
    data = fields.required_string(body, "data", at)
    mime = f"audio/{fields.string(body, 'format', at) or 'wav'}"
    is_url = ":" in data[:6]  # some servers take one in place of the base64, which has no colon
    return file_from_url(FileKind.AUDIO, data, at, mime) if is_url else file_from_bytes(mime, data, at)


def _read_file(body: Json, at: At, reading: Reading) -> File:
    reading.set_aside(body, _FILE, at)
    name, file_id = fields.string(body, "filename", at), fields.string(body, "file_id", at)
    if file_id and not body.get("file_data"):
        return File(FileKind.DOCUMENT, Upload(file_id, UPLOAD_VENDOR), at, name=name)
    file = file_from_data(fields.required_string(body, "file_data", at), name, (at, "file_data"))
    file.name = name
    return file
