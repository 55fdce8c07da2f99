"""Reading citations, and the blocks of search, fetch and code execution.

See https://platform.claude.com/docs/en/agents-and-tools/tool-use/server-tools.
"""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Citation, Document, Hosted, HostedCall, HostedResult, WebPage
from ...ir.reading import Reading, Shape

_OMITTED: Final = "hosted_tool_artifact_omitted"
_TOOLS: Final = {  # by a tool's name: its kind, the key of its input, and the language of that
    "web_search": (Hosted.WEB_SEARCH, "query", ""),
    "web_fetch": (Hosted.WEB_FETCH, "url", ""),
    "code_execution": (Hosted.CODE, "code", "python"),
    "bash_code_execution": (Hosted.CODE, "command", "bash"),
    "text_editor_code_execution": (Hosted.CODE, "", ""),
}
_BLOCK: Final = Shape(
    {"type", "id", "name", "input", "tool_use_id", "content", "caller"},
    codes={"cache_control": "cache_control_omitted"},
)


def read_hosted(block: Json, at: At, reading: Reading) -> HostedCall | HostedResult | None:
    """None for a block of any other tool."""
    kind = fields.required_string(block, "type", at)
    is_call = kind == "server_tool_use"
    name = fields.string(block, "name", at) if is_call else kind.removesuffix("_tool_result")
    if name not in _TOOLS or name == kind:  # the second: its type is not that of a result
        return None
    reading.set_aside(block, _BLOCK, at)
    part = _read_call(name, block, at, reading) if is_call else _read_result(name, block, at, reading)
    part.native = reading.native(kind, block, at, _OMITTED)
    return part


def _read_call(name: str, block: Json, at: At, reading: Reading) -> HostedCall:
    tool, key, language = _TOOLS[name]
    given, where = fields.mapping(block, "input", at), (at, "input")
    call = HostedCall(tool, fields.string(block, "id", at), [], at)
    if isinstance(text := given.get(key), str):
        call.inputs, call.language = [text], language
    elif given:  # the editor takes a command with several fields
        call.inputs, call.language = [reading.values.dumps(reading.values.own(given, where))], "json"
    return call


def _read_result(name: str, block: Json, at: At, reading: Reading) -> HostedResult:
    tool, _, _ = _TOOLS[name]
    result = HostedResult(tool, fields.string(block, "tool_use_id", at), at)
    if isinstance(block.get("content"), list):
        result.pages = [_read_page(*found) for found in fields.mappings(block, "content", at)]
        return result
    content, where = fields.mapping(block, "content", at), (at, "content")
    if content.get("error_code"):
        result.error = fields.string(content, "error_code", where)
    elif tool is Hosted.WEB_FETCH:
        _read_fetched(content, result, where, reading)
    else:
        _read_printed(content, result, where, reading)
    return result


def _read_page(found: Json, at: At) -> WebPage:
    return WebPage(fields.string(found, "url", at), fields.string(found, "title", at))


def _read_fetched(content: Json, result: HostedResult, at: At, reading: Reading) -> None:
    document, where = fields.mapping(content, "content", at), (at, "content")
    result.pages = [WebPage(fields.string(content, "url", at), fields.string(document, "title", where))]
    source = fields.mapping(document, "source", where)
    if source.get("type") == "text":
        result.output = fields.string(source, "data", (where, "source"))
    elif source:
        reading.set_aside_key("source", where, _OMITTED)


def _read_printed(content: Json, result: HostedResult, at: At, reading: Reading) -> None:
    """The editor gives a file's text as `content`, or the `lines` that it changed. For code, `content` lists files."""
    viewed, stderr = content.get("content"), fields.string(content, "stderr", at)
    result.output = fields.string(content, "stdout", at) or "\n".join(fields.strings(content, "lines", at))
    if isinstance(viewed, str):
        result.output = viewed
    elif viewed:
        reading.set_aside_key("content", at, _OMITTED)
    if content.get("encrypted_stdout"):
        reading.set_aside_key("encrypted_stdout", at, _OMITTED)
    if code := fields.integer(content, "return_code", at):
        result.error = stderr or f"exit status {code}"
    else:
        result.output += stderr


def read_citation(given: Json, start: int, end: int, at: At) -> Citation:
    """Its span is that of its whole block."""
    url = fields.string(given, "url", at) or fields.string(given, "source", at)
    title = fields.string(given, "title", at) or fields.string(given, "document_title", at)
    source = WebPage(url, title) if "://" in url else Document(title or url)
    return Citation(start, end, source, fields.string(given, "cited_text", at), at, "citations_omitted")
