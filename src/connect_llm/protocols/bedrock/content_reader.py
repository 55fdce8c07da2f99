"""Reading content blocks, which requests, responses and streams share."""

from typing import Final

from ...core import fields
from ...core.errors import invalid, wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_text, file_from_url
from ...ir.media_types import UNKNOWN, is_textual
from ...ir.parts import SIGNATURE, Call, File, FileKind, Part, StateKind, Text, Thought
from ...ir.reading import Reading, Shape
from .blobs import read_blob
from .hosted_reader import read_hosted_call, read_hosted_result
from .wire import HOSTED_CALL, MEDIA_TYPES

_CITATION_CODES: Final = {"citations": "citations_omitted"}
_NO_CITATIONS: Final = {"citations": {"enabled": False}}
_CALL: Final = Shape({"toolUseId", "name", "input", "type"})
_REASONING: Final = Shape({"reasoningText", "redactedContent"})
_REASONING_TEXT: Final = Shape({"text", "signature"})
_FILE: Final = Shape({"format", "source", "name"}, codes=_CITATION_CODES, defaults=_NO_CITATIONS)
_SOURCE: Final = Shape({"bytes", "s3Location", "text", "content"})
_S3_LOCATION: Final = Shape({"uri"})
_SEARCH_RESULT: Final = Shape({"source", "title", "content"}, codes=_CITATION_CODES, defaults=_NO_CITATIONS)
_TEXT: Final = Shape({"text"})


def kind_of(union: object, at: At, reading: Reading) -> str:
    """The one key that is set. Some SDKs write the others as null, and any further one is set aside."""
    if not isinstance(union, dict):
        raise wrong_type(at, "an object", union)
    kind: object = None
    for key, value in union.items():
        if value is not None:
            kind = key
            break
    if not isinstance(kind, str):
        raise invalid(at, "expected an object with one member")
    if len(union) > 1:
        reading.set_aside(union, Shape([kind]), at)
    return kind


def read_block(kind: str, block: Json, at: At, reading: Reading) -> Part:
    """Any block that is one part. A `toolResult` is one only in the assistant's turn, where a hosted tool gave it."""
    if kind == "text":
        return Text(fields.string(block, "text", at))
    if kind == "toolUse":
        return _read_call(block, at, reading)
    if kind == "reasoningContent":
        return _read_thought(fields.mapping(block, kind, at), (at, kind), reading)
    if kind == "toolResult":
        return read_hosted_result(block, at, reading)
    if kind in MEDIA_TYPES and (not reading.is_answer or fields.mapping(block, kind, at).get("source")):
        return _read_file(kind, fields.mapping(block, kind, at), (at, kind), reading)
    if kind == "searchResult" and not reading.is_answer:
        return _read_search_result(fields.mapping(block, kind, at), (at, kind), reading)
    code = "response_content_omitted" if reading.is_answer else "unsupported_content_block"
    return reading.native(kind, block, at, code)


def read_texts(holder: Json, key: str, at: At, reading: Reading) -> list[str]:
    """An array of objects that hold only text."""
    texts = []
    for item, item_at in fields.mappings(holder, key, at):
        reading.set_aside(item, _TEXT, item_at)
        texts.append(fields.string(item, "text", item_at))
    return texts


def _read_call(block: Json, block_at: At, reading: Reading) -> Part:
    use, at = fields.mapping(block, "toolUse", block_at), (block_at, "toolUse")
    reading.set_aside(use, _CALL, at)
    if use.get("type") == HOSTED_CALL:
        return read_hosted_call(block, block_at, reading)
    id, name = fields.string(use, "toolUseId", at), fields.required_string(use, "name", at)
    if isinstance(unparsed := use.get("input"), str):  # what a model wrote, if it was not JSON
        return Call(id, name, unparsed, at)
    return Call(id, name, reading.values.own(fields.mapping(use, "input", at), (at, "input")), at)


def _read_thought(content: Json, at: At, reading: Reading) -> Thought:
    reading.set_aside(content, _REASONING, at)
    if redacted := read_blob(content, "redactedContent", at):
        return reading.thought("", at, reading.state(StateKind.REDACTED, redacted, (at, "redactedContent")))
    shown, shown_at = fields.mapping(content, "reasoningText", at), (at, "reasoningText")
    reading.set_aside(shown, _REASONING_TEXT, shown_at)
    signature = fields.string(shown, "signature", shown_at)
    state = reading.state(SIGNATURE, signature, (shown_at, "signature")) if signature else None
    return reading.thought(fields.string(shown, "text", shown_at), at, state)


def _read_search_result(result: Json, at: At, reading: Reading) -> Text:
    reading.set_aside(result, _SEARCH_RESULT, at)
    lines = [fields.string(result, "title", at), fields.string(result, "source", at)]
    reading.report("content_as_text", at, "a search result became text")
    return Text("\n".join(filter(None, lines + read_texts(result, "content", at, reading))))


def _read_file(kind: str, media: Json, at: At, reading: Reading) -> File:
    reading.set_aside(media, _FILE, at)
    format = fields.string(media, "format", at)
    mime = MEDIA_TYPES[kind].get(format) or (f"{kind}/{format}" if format and kind != "document" else UNKNOWN)
    file = _read_source(fields.required_mapping(media, "source", at), mime, at, reading)
    if name := fields.string(media, "name", at):  # Converse allows no dot in it, and OpenAI reads the type off its end
        file.name = f"{name}.{format}" if MEDIA_TYPES[kind].get(format) == file.mime else name
    return file


def _read_source(source: Json, mime: str, file_at: At, reading: Reading) -> File:
    at = (file_at, "source")
    reading.set_aside(source, _SOURCE, at)
    if source.get("bytes") is not None:
        return file_from_bytes(mime, read_blob(source, "bytes", at), file_at)
    if location := fields.mapping(source, "s3Location", at):
        reading.set_aside(location, _S3_LOCATION, (at, "s3Location"))
        uri = fields.required_string(location, "uri", (at, "s3Location"))
        return file_from_url(FileKind.DOCUMENT, uri, file_at, mime)
    if source.get("text") is None and source.get("content") is None:
        raise invalid(at, "expected bytes, s3Location, text or content")
    text = fields.string(source, "text", at) or "\n".join(read_texts(source, "content", at, reading))
    file = file_from_text(text, file_at)
    if is_textual(mime):
        file.mime = mime
    return file
