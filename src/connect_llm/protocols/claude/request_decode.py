"""Reading a request."""

from operator import attrgetter

from ...core import fields
from ...core.context import ToolKey
from ...core.conversion import Conversion
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import Part, Result, Text
from ...ir.request import ASSISTANT, SYSTEM, USER, Message, OutputFormat, Request, Settings, Tool, ToolChoice, WebSearch
from ...passes import web_search
from ...passes.marks import MARK_KEYS, read_mark
from ...passes.server_state import refuse_server_state
from ...passes.settings import Layout, read_setting, read_settings
from .content_decode import LOADED, read_block, read_blocks
from .wire import SETTING_KEYS

_LAYOUT = Layout(
    settings=SETTING_KEYS,
    structure=frozenset(
        {
            *("model", "messages", "system", "stream", "metadata", "thread"),
            *("tools", "tool_choice", "thinking", "output_config", "output_format"),
        }
    ),
    codes={"cache_control": "cache_control_omitted", "mcp_servers": "hosted_tool_omitted"},
    defaults={"service_tier": "auto", "speed": "standard"},
)
_MODES = {"auto": "auto", "none": "none", "any": "required", "tool": "required"}
_MESSAGE_KEYS = frozenset({"role", "content"})
_RESULT_KEYS = MARK_KEYS | {"type", "tool_use_id", "content", "is_error"}
_TOOL_KEYS = MARK_KEYS | {"type", "name", "description", "input_schema", "strict", "defer_loading"}
_IS_DEFERRED = attrgetter("deferred")
_DEFAULTS = {
    "eager_input_streaming": False,
    "allowed_callers": ["direct"],
    "status": "completed",
    "clear_at": "never",
}


def decode_request(payload: Json, job: Conversion) -> Request:
    settings: Settings = {}
    read_settings(payload, _LAYOUT, ROOT, settings, job)
    request = Request([], [], settings)
    request.stream = "stream" in payload and bool(fields.boolean(payload, "stream", ROOT))
    if "thread" in payload:
        _read_thread(fields.mapping(payload, "thread", ROOT), job)
    if "tools" in payload:
        for item, at in fields.mappings(payload, "tools", ROOT):
            _read_tool(item, at, request, job)
    if "system" in payload:
        request.items.append(Message(SYSTEM, read_blocks(payload["system"], "system", job), "system"))
    _read_messages(fields.required_array(payload, "messages", ROOT), request, job)
    if request.tools and any(map(_IS_DEFERRED, request.tools)):
        _report_unloaded(request, job)
    if payload.get("tool_choice") is not None:
        request.choice = _read_choice(fields.mapping(payload, "tool_choice", ROOT), settings, job)
    if "metadata" in payload:
        metadata = fields.mapping(payload, "metadata", ROOT)
        job.drop_others(metadata, {"user_id"}, "metadata")
        read_setting(metadata, "user_id", "user", "metadata", settings, job)
    if "output_config" in payload or "output_format" in payload:
        config = fields.mapping(payload, "output_config", ROOT)
        job.drop_others(config, {"effort", "format"}, "output_config")
        request.output = _read_output(config, "format", "output_config", job) or _read_output(
            payload, "output_format", ROOT, job
        )
    return request


def _read_thread(thread: Json, job: Conversion) -> None:
    if thread.get("previous_message_id"):
        refuse_server_state("claude_thread_omitted", "thread", job)
    elif thread:
        job.drop_field(ROOT, "thread")


def _read_messages(messages: list[object], request: Request, job: Conversion) -> None:
    items = request.items
    for index, message in enumerate(messages):
        at = ("messages", index)
        if not isinstance(message, dict):
            raise wrong_type(at, "an object", message)
        role, content = message.get("role"), message.get("content")
        if len(message) > 2 or content is None:
            job.drop_others(message, _MESSAGE_KEYS, at, defaults=_DEFAULTS)
        if role == "assistant":
            items.append(Message(ASSISTANT, read_blocks(content, (at, "content"), job), at))
        elif role != "user" and role != "system":
            raise invalid((at, "role"), "expected user, assistant or system")
        elif type(content) is str:
            items.append(Message(USER if role == "user" else SYSTEM, [Text(content)], at))
        elif parts := _read_user_blocks(content, at, request, job):
            items.append(Message(USER if role == "user" else SYSTEM, parts, at))


def _read_user_blocks(content: object, at: At, request: Request, job: Conversion) -> list[Part]:
    """Results and added tools go straight to the request."""
    if not (content and isinstance(content, list)):
        return read_blocks(content, (at, "content"), job) or [Text("")]
    parts: list[Part] = []
    for index, block in enumerate(content):
        kind = block.get("type") if isinstance(block, dict) else None
        if kind == "tool_result":
            id, output = block.get("tool_use_id"), block.get("content")
            if len(block) == 3 and type(id) is str and type(output) is str:
                request.items.append(Result(id, output, (at, "content", index)))
            else:
                request.items.append(_read_result(block, (at, "content", index), job))
        elif kind == "text" and len(block) == 2 and type(text := block.get("text")) is str:
            parts.append(Text(text))
        elif kind == "tool_addition":
            _read_addition(block, (at, "content", index), request, job)
        else:
            read_block(block, (at, "content", index), parts, job)
    return parts


def _read_result(block: Json, at: At, job: Conversion) -> Result:
    job.drop_others(block, _RESULT_KEYS, at, defaults=_DEFAULTS)
    content = (
        block["content"]
        if isinstance(block.get("content"), str)
        else read_blocks(block.get("content"), (at, "content"), job)
    )
    is_error = bool(fields.boolean(block, "is_error", at))
    return Result(fields.string(block, "tool_use_id", at), content, at, "", is_error, read_mark(block, at, job))


def _read_addition(block: Json, at: At, request: Request, job: Conversion) -> None:
    """A reference loads a deferred tool, and the target has had those from the start."""
    change, where = fields.required_mapping(block, "tool", at), (at, "tool")
    read_mark(block, at, job)
    if change.get("type") == "tool_definition":
        _read_tool(fields.required_mapping(change, "definition", where), (where, "definition"), request, job)
    elif change.get("type") != "tool_reference":
        job.drop_type("hosted_tool_omitted", where, change.get("type"))


def _read_tool(item: Json, at: At, request: Request, job: Conversion) -> None:
    name, description, schema = item.get("name"), item.get("description"), item.get("input_schema")
    if len(item) == 3 and schema and name and type(name) is str and type(description) is str:
        request.tools.append(Tool(name, description, schema, at, "input_schema"))
        return
    kind = fields.string(item, "type", at)
    if kind.startswith("web_search") and request.web_search is None:
        request.web_search = _read_search(item, at, job)
    elif kind not in ("", "custom"):
        job.drop_type("hosted_tool_omitted", at, kind)
    else:
        tool = Tool(
            fields.required_string(item, "name", at), fields.string(item, "description", at), schema, at, "input_schema"
        )
        tool.strict, tool.cache = bool(fields.boolean(item, "strict", at)), read_mark(item, at, job)
        tool.deferred = bool(fields.boolean(item, "defer_loading", at))
        job.drop_others(item, _TOOL_KEYS, at, defaults=_DEFAULTS)
        request.tools.append(tool)


def _report_unloaded(request: Request, job: Conversion) -> None:
    """The target sees every tool from the start, which is a change for those that no result has loaded."""
    results = [item.content for item in request.items if type(item) is Result and type(item.content) is list]
    texts = {part.text for content in results for part in content if isinstance(part, Text)}
    for tool in request.tools:
        if tool.deferred and LOADED + tool.name not in texts:
            job.drop_field(tool.at, "defer_loading")


def _read_search(config: Json, at: At, job: Conversion) -> WebSearch:
    read = ("type", "name", "allowed_domains", "blocked_domains", "user_location", "cache_control")
    search = web_search.new_search(config, at, read, job)
    read_mark(config, at, job)
    web_search.read_domains(search, web_search.ALLOWED, config, "allowed_domains", at)
    web_search.read_domains(search, web_search.BLOCKED, config, "blocked_domains", at)
    web_search.read_location(search, fields.mapping(config, "user_location", at), (at, "user_location"))
    return search


def _read_choice(choice: Json, settings: Settings, job: Conversion) -> ToolChoice:
    at = "tool_choice"
    kind = fields.string(choice, "type", at)
    if kind not in _MODES:
        raise invalid((at, "type"), "expected auto, any, tool or none")
    job.drop_others(choice, {"type", "name", "disable_parallel_tool_use"}, at)
    if fields.boolean(choice, "disable_parallel_tool_use", at):
        settings["parallel_calls"] = (False, (at, "disable_parallel_tool_use"))
    if kind == "tool":
        return ToolChoice("required", at, [ToolKey(fields.required_string(choice, "name", at))], named=True)
    return ToolChoice(_MODES[kind], at)


def _read_output(holder: Json, key: str, at: At, job: Conversion) -> OutputFormat | None:
    spec, at = fields.mapping(holder, key, at), (at, key)
    if not spec:
        return None
    job.drop_others(spec, {"type", "schema"}, at)
    return OutputFormat(at, fields.required_mapping(spec, "schema", at))
