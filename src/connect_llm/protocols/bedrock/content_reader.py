"""Reading content blocks, which requests, responses and streams share."""

from base64 import b64decode, b64encode
from typing import Final

from ...core import fields
from ...core.errors import ConversionError, invalid, wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_text, file_from_url
from ...ir.media_types import UNKNOWN, is_textual
from ...ir.parts import (
    SIGNATURE,
    Call,
    File,
    FileKind,
    Hosted,
    HostedCall,
    HostedResult,
    Part,
    StateKind,
    Text,
    Thought,
)
from ...ir.reading import Reading, Shape
from .wire import HOSTED_CALL, HOSTED_TOOLS, MEDIA_TYPES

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
_HOSTED_INPUT_KEYS: Final = {Hosted.WEB_SEARCH: "query", Hosted.CODE: "snippet"}
_HOSTED_OMITTED: Final = "hosted_tool_artifact_omitted"


def kind_of(union: object, at: At, reading: Reading) -> str:
    """The one key that is set. Some SDKs write the others as null, and any further one is set aside."""
    if not isinstance(union, dict):
        raise wrong_type(at, "an object", union)
    for kind, value in union.items():
        if value is None:
            continue
        if not isinstance(kind, str):
            break
        if len(union) > 1:
            reading.set_aside(union, Shape([kind]), at)
        return kind
    raise invalid(at, "expected an object with one member")


def read_block(kind: str, block: Json, at: At, reading: Reading) -> Part:
    """Any block that is one part. A `toolResult` is one only in the assistant's turn, where a hosted tool gave it."""
    if kind == "text":
        return Text(fields.string(block, "text", at))
    if kind == "toolUse":
        return _read_call(block, at, reading)
    if kind == "reasoningContent":
        return _read_thought(fields.mapping(block, kind, at), (at, kind), reading)
    if kind == "toolResult":
        return _read_hosted_result(block, at, reading)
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


def read_blob(holder: Json, key: str, at: At) -> str:
    """A binary value, which the wire has as base64 and boto3 as bytes."""
    value = holder.get(key)
    return b64encode(value).decode() if isinstance(value, (bytes, bytearray)) else fields.string(holder, key, at)


def join_blobs(pieces: list[str]) -> str:
    """Each delta is encoded by itself, with its own padding."""
    if len(pieces) < 2:
        return "".join(pieces)
    try:
        return b64encode(b"".join(map(b64decode, pieces))).decode()
    except ValueError:
        raise ConversionError("a binary delta is not base64", path="contentBlockDelta.delta") from None


def _read_call(block: Json, block_at: At, reading: Reading) -> Part:
    use, at = fields.mapping(block, "toolUse", block_at), (block_at, "toolUse")
    reading.set_aside(use, _CALL, at)
    if use.get("type") == HOSTED_CALL:
        return _read_hosted_call(use, block_at) or reading.native("toolUse", block, block_at, _HOSTED_OMITTED)
    id, name = fields.string(use, "toolUseId", at), fields.required_string(use, "name", at)
    arguments = use.get("input")
    if isinstance(arguments, dict):
        arguments = reading.values.own(arguments, (at, "input"))
    elif not isinstance(arguments, str):  # a string is what a model wrote, if it was not JSON
        arguments = fields.mapping(use, "input", at)
    return Call(id, name, arguments, at)


def _read_hosted_call(use: Json, block_at: At) -> HostedCall | None:
    """A call of one of Nova's system tools, which Bedrock runs itself. None for a tool that we do not know."""
    at = (block_at, "toolUse")
    tool = HOSTED_TOOLS.get(fields.string(use, "name", at))
    if tool is None:
        return None
    given = fields.string(fields.mapping(use, "input", at), _HOSTED_INPUT_KEYS[tool], (at, "input"))
    return HostedCall(tool, fields.string(use, "toolUseId", at), [given] if given else [], block_at)


def _read_hosted_result(block: Json, block_at: At, reading: Reading) -> Part:
    """A search shows nothing of what it found: its pages come only as citations."""
    given, at = fields.mapping(block, "toolResult", block_at), (block_at, "toolResult")
    tool = HOSTED_TOOLS.get(fields.string(given, "type", at).removesuffix("_result"))
    if tool is None:
        return reading.native("toolResult", block, block_at, _HOSTED_OMITTED)
    result = HostedResult(tool, fields.string(given, "toolUseId", at), block_at)
    if tool is Hosted.CODE:
        printed = []
        for item, item_at in fields.mappings(given, "content", at):
            run, run_at = fields.mapping(item, "json", item_at), (item_at, "json")
            printed += [fields.string(item, "text", item_at), fields.string(run, "stdOut", run_at)]
            if run.get("isError"):
                result.error = fields.string(run, "stdErr", run_at) or "error"
        result.output = "".join(printed)
    if given.get("status") == "error":
        result.error = result.error or "error"
    return result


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
