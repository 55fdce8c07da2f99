"""Reading content blocks, which requests, responses and streams share."""

from typing import Final

from ...core import fields
from ...core.errors import invalid, wrong_type
from ...core.paths import At, Json
from ...ir.files import file_from_bytes, file_from_text, file_from_url
from ...ir.media_types import PDF
from ...ir.parts import SIGNATURE, Call, File, FileKind, Native, Part, StateKind, Text, Thought, Upload
from ...ir.reading import Reading, Shape
from ..common.marks import MARK_KEYS, read_mark
from .compaction import read_compaction
from .hosted_reader import read_hosted

_CITATION_CODES: Final = {"citations": "citations_omitted"}
_DEFAULTS: Final = {"caller": {"type": "direct"}, "citations": {"enabled": False}}
# Most blocks have only their plain keys, and skip the search for marks and unknown keys. Long histories gain 6%.
_PLAIN_TEXT_KEYS: Final = frozenset({"type", "text"})
_PLAIN_CALL_KEYS: Final = frozenset({"type", "id", "name", "input"})
_TEXT: Final = Shape(_PLAIN_TEXT_KEYS | MARK_KEYS, codes=_CITATION_CODES)
_ANSWER_TEXT: Final = Shape({"citations", *_TEXT.known})  # they belong to the choice, so its readers take them
_CALL: Final = Shape(_PLAIN_CALL_KEYS | MARK_KEYS, defaults=_DEFAULTS)
_THOUGHT: Final = Shape({"type", "thinking", "signature", "data"}, codes={"cache_control": "cache_control_omitted"})
_FILE: Final = Shape({"type", "source", "title", *MARK_KEYS}, codes=_CITATION_CODES, defaults=_DEFAULTS)
_SOURCE: Final = Shape({"type", "media_type", "data", "url", "file_id", "content"})
_SEARCH_RESULT: Final = Shape({"content", *_FILE.known}, codes=_CITATION_CODES, defaults=_DEFAULTS)
_HOSTED_ENDINGS: Final = ("_tool_use", "_tool_result", "_tool_listing", "container_upload")  # of hosted tools' blocks


def read_content(holder: Json, key: str, at: At, reading: Reading) -> list[Part]:
    """A string, or an array of blocks that has no tool result."""
    content = holder.get(key)
    if isinstance(content, str):
        return [Text(content)]
    parts: list[Part] = []
    if isinstance(content, list):
        for index, block in enumerate(content):
            parts += read_block(block, (at, key, index), reading)
    elif content is not None:
        raise wrong_type((at, key), "a string or an array", content)
    return parts


def read_block(block: object, at: At, reading: Reading) -> list[Part]:
    """Only a document in a request can be more or less than one part."""
    if not isinstance(block, dict):
        raise wrong_type(at, "an object", block)
    kind = block.get("type")
    if kind == "text":
        text = block.get("text")
        part = Text(text if type(text) is str else fields.string(block, "text", at))
        if not _PLAIN_TEXT_KEYS.issuperset(block):
            reading.set_aside(block, _ANSWER_TEXT if reading.is_answer else _TEXT, at)
            part.cache = read_mark(block, at, reading)
        return [part]
    if kind == "tool_use":
        return [_read_call(block, at, reading)]
    if kind == "thinking" or kind == "redacted_thinking":
        return [_read_thought(block, at, reading)]
    if kind == "compaction" and (reading.is_answer or block.get("content")):  # a failed one has no content
        return [read_compaction(block, at, reading)]
    if hosted := read_hosted(block, at, reading):
        return [hosted]
    if reading.is_answer:
        return [_native(block, at, "response_content_omitted", reading)]
    if kind == "image" or kind == "document":
        return _read_attachment(block, at, reading)
    if kind == "search_result":
        return [_read_search_result(block, at, reading)]
    if kind == "tool_reference":
        name = fields.string(block, "tool_name", at)
        reading.loaded_tools.append(name)
        return [Text(f"Tool loaded: {name}", read_mark(block, at, reading))]
    return [_native(block, at, "unsupported_content_block", reading)]


def _read_call(block: Json, at: At, reading: Reading) -> Call:
    id, name, arguments = block.get("id"), block.get("name"), block.get("input")
    if not (type(id) is str and type(name) is str and name):
        id, name = fields.string(block, "id", at), fields.required_string(block, "name", at)
    if isinstance(arguments, dict):
        arguments = reading.values.own(arguments, (at, "input"))
    elif not (reading.is_answer and isinstance(arguments, str)):  # some proxies pass on OpenAI's text
        arguments = fields.mapping(block, "input", at)
    call = Call(id, name, arguments, at)
    if not _PLAIN_CALL_KEYS.issuperset(block):
        reading.set_aside(block, _CALL, at)
        call.cache = read_mark(block, at, reading)
    return call


def _read_thought(block: Json, at: At, reading: Reading) -> Thought:
    kind, state_key = (SIGNATURE, "signature") if block["type"] == "thinking" else (StateKind.REDACTED, "data")
    reading.set_aside(block, _THOUGHT, at)
    text, data = fields.string(block, "thinking", at), fields.string(block, state_key, at)
    return reading.thought(text, at, reading.state(kind, data, (at, state_key)) if data else None)


def _native(block: Json, at: At, code: str, reading: Reading) -> Native:
    kind = fields.required_string(block, "type", at)
    return reading.native(kind, block, at, "hosted_tool_artifact_omitted" if kind.endswith(_HOSTED_ENDINGS) else code)


def _read_search_result(block: Json, at: At, reading: Reading) -> Text:
    lines = [fields.string(block, "title", at), fields.string(block, "source", at)]
    lines += [part.text for part in _read_inner_blocks(block, at, reading) if isinstance(part, Text)]
    reading.set_aside(block, _SEARCH_RESULT, at)
    reading.report("content_as_text", at, "a search result became text")
    return Text("\n".join(filter(None, lines)), read_mark(block, at, reading))


def _read_inner_blocks(holder: Json, at: At, reading: Reading) -> list[Part]:
    """The text and images within a block. Nothing may nest further, which also bounds our recursion."""
    if isinstance(text := holder.get("content"), str):
        return [Text(text)]
    parts: list[Part] = []
    for block, block_at in fields.mappings(holder, "content", at):
        kind = fields.required_string(block, "type", block_at)
        if kind in ("text", "image"):
            parts += read_block(block, block_at, reading)
        else:
            reading.set_aside_type(kind, block_at, "unsupported_content_block")
    return parts


def _read_attachment(block: Json, at: At, reading: Reading) -> list[Part]:
    """An image or a document. It is one file, unless it is a document that is composed of blocks."""
    source, source_at = fields.required_mapping(block, "source", at), (at, "source")
    kind = FileKind.IMAGE if block["type"] == "image" else FileKind.DOCUMENT
    reading.set_aside(block, _FILE, at)
    reading.set_aside(source, _SOURCE, source_at)
    title, mark = fields.string(block, "title", at), read_mark(block, at, reading)
    if kind is FileKind.DOCUMENT and source.get("type") == "content":
        reading.report("content_as_text", at, "a composed document became its parts")
        inner = _read_inner_blocks(source, source_at, reading)
        return [Text(title), *inner] if title else inner
    file = _read_file(kind, source, at)
    file.name, file.cache = title, mark
    return [file]


def _read_file(kind: FileKind, source: Json, block_at: At) -> File:
    form, at = source.get("type"), (block_at, "source")
    if form == "base64":
        mime = fields.required_string(source, "media_type", at)
        return file_from_bytes(mime, fields.required_string(source, "data", at), block_at)
    if form == "text":
        return file_from_text(fields.string(source, "data", at), block_at)
    if form == "url":
        mime = PDF if kind is FileKind.DOCUMENT else ""  # Claude fetches no other documents
        return file_from_url(kind, fields.required_string(source, "url", at), (at, "url"), mime)
    if form == "file":
        return File(kind, Upload(fields.required_string(source, "file_id", at), "anthropic"), block_at)
    raise invalid((at, "type"), "expected base64, text, url, file or content")
