"""Reading a request."""

from ...core import fields
from ...core.context import ToolKey
from ...core.conversion import Conversion
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import File, Part, Result, Text
from ...ir.request import ASSISTANT, SYSTEM, USER, Message, Request, Settings, Tool, ToolChoice, WebSearch
from ...passes import web_search
from ...passes.envelope import unpack_id
from ...passes.history import ATTACHMENTS
from ...passes.marks import MARK_KEYS, read_mark
from ...passes.settings import Layout, read_setting, read_settings
from ..openai_common import request as common
from .content_decode import read_assistant, read_content
from .wire import SETTING_KEYS

_LAYOUT = Layout(
    settings=SETTING_KEYS | {"top_k": "top_k", "max_tokens": "max_tokens"},
    structure=frozenset(
        {
            *("model", "messages", "stream", "stream_options", "response_format", "extra_body"),
            *("tools", "tool_choice", "functions", "function_call", "web_search_options"),
            *("reasoning_effort", "reasoning", "thinking"),
        }
    ),
    codes={"cache_control": "cache_control_omitted"},
    defaults={"modalities": ["text"]},
)
_MESSAGE_KEYS = frozenset({"role", "content"})
_RESULT_KEYS = _MESSAGE_KEYS | MARK_KEYS | {"tool_call_id", "name"}
_TOOL_KEYS = MARK_KEYS | {"type", "function", "custom"}
_FUNCTION_KEYS = frozenset({"name", "description", "parameters", "strict"})


def decode_request(payload: Json, job: Conversion) -> Request:
    settings: Settings = {}
    read_settings(payload, _LAYOUT, ROOT, settings, job)
    if "max_tokens" in payload and "max_completion_tokens" in payload:  # the newer name wins, wherever it stands
        read_setting(payload, "max_completion_tokens", "max_tokens", ROOT, settings, job)
    request = Request(_read_messages(fields.required_array(payload, "messages", ROOT), job), [], settings)
    request.stream = "stream" in payload and bool(fields.boolean(payload, "stream", ROOT))
    if "tools" in payload:
        request.tools = [
            tool for item, at in fields.mappings(payload, "tools", ROOT) if (tool := _read_tool(item, at, job))
        ]
    if "functions" in payload:
        request.tools += [_read_function(item, at, job) for item, at in fields.mappings(payload, "functions", ROOT)]
    for key in ("function_call", "tool_choice"):
        if payload.get(key) is not None:
            request.choice = _read_choice(payload[key], key, job)
    if payload.get("web_search_options") is not None:
        request.web_search = _read_search(fields.mapping(payload, "web_search_options", ROOT), job)
    if "response_format" in payload:
        given, at = fields.mapping(payload, "response_format", ROOT), "response_format"
        spec = fields.mapping(given, "json_schema", at)
        job.drop_others(given, {"type", "json_schema"}, at)
        request.output = common.read_output(
            fields.string(given, "type", at), spec, (at, "json_schema") if spec else at, job
        )
    if "extra_body" in payload:
        _read_extra_body(fields.mapping(payload, "extra_body", ROOT), settings, job)
    return request


def wants_usage(payload: Json) -> bool:
    options = payload.get("stream_options")
    return isinstance(options, dict) and options.get("include_usage") is True


def _read_messages(messages: list[object], job: Conversion) -> list[Message | Result]:
    items: list[Message | Result] = []
    for index, message in enumerate(messages):
        at = ("messages", index)
        if not isinstance(message, dict):
            raise wrong_type(at, "an object", message)
        role = message.get("role")
        if role == "user" and len(message) == 2 and type(text := message.get("content")) is str:
            items.append(Message(USER, [Text(text)], at))
        elif role == "assistant":
            items.append(Message(ASSISTANT, read_assistant(message, at, job), at))
        elif role == "tool" or role == "function":
            items.append(_read_result(message, at, job))
        elif role == "user" or role == "system" or role == "developer":
            parts = read_content(message, at, job)
            if len(message) > 2 or not parts:
                job.drop_others(message, _MESSAGE_KEYS, at, {"cache_control": "cache_control_omitted"})
            if role != "user":
                items.append(Message(SYSTEM, parts, at))
            elif len(parts) < 2 or not _returns_attachments(parts, items):
                items.append(Message(USER, parts, at))
        else:
            raise invalid((at, "role"), "expected system, developer, user, assistant, tool or function")
    return items


def _read_result(message: Json, at: At, job: Conversion) -> Result:
    id, content = message.get("tool_call_id"), message.get("content")
    if isinstance(id, str) and isinstance(content, str) and len(message) == 3 and len(id) <= 64:
        return Result(id, content, at)
    job.drop_others(message, _RESULT_KEYS, at)
    id = unpack_id(fields.string(message, "tool_call_id", at))[0]
    name = "" if id else fields.string(message, "name", at)
    return Result(id, read_content(message, at, job), at, name, cache=read_mark(message, at, job))


def _returns_attachments(parts: list[Part], items: list[Message | Result]) -> bool:
    """If this user message is the media that left the results before it, put the media back."""
    if not (isinstance(parts[0], Text) and parts[0].text.startswith(ATTACHMENTS)):
        return False
    results: dict[str, Result] = {}
    for item in reversed(items):
        if not isinstance(item, Result):
            break
        results[f"{ATTACHMENTS}{item.id}:"] = item
    if not all(isinstance(part, File) or (isinstance(part, Text) and part.text in results) for part in parts):
        return False
    result = results[parts[0].text]
    for part in parts:
        if isinstance(part, Text):
            result = results[part.text]
        elif isinstance(result.content, str):
            result.content = [Text(result.content), part]
        else:
            result.content.append(part)
    return True


def _read_tool(item: Json, at: At, job: Conversion) -> Tool | None:
    function = item.get("function")
    if len(item) == 2 and item.get("type") == "function" and type(function) is dict:
        return _read_function(function, (at, "function"), job)
    kind = item.get("type") or "function"
    if kind == "function":
        tool = _read_function(fields.required_mapping(item, "function", at), (at, "function"), job)
    elif kind == "custom":
        tool = _read_custom(fields.required_mapping(item, "custom", at), (at, "custom"), job)
    else:
        job.drop_type("hosted_tool_omitted", at, fields.string(item, "type", at))
        return None
    tool.cache = read_mark(item, at, job)
    job.drop_others(item, _TOOL_KEYS, at)
    return tool


def _read_function(function: Json, at: At, job: Conversion) -> Tool:
    if not _FUNCTION_KEYS.issuperset(function):
        job.drop_others(function, _FUNCTION_KEYS, at)
    return common.read_function(function, at)


def _read_custom(custom: Json, at: At, job: Conversion) -> Tool:
    job.drop_others(custom, {"name", "description", "format"}, at)
    grammar = fields.mapping(fields.mapping(custom, "format", at), "grammar", (at, "format"))
    return common.read_custom(custom, "", grammar, at)


def _read_choice(choice: object, at: str, job: Conversion) -> ToolChoice | None:
    if isinstance(choice, str):
        return ToolChoice(common.read_mode(choice, at), at)
    if not isinstance(choice, dict):
        raise wrong_type(at, "a string or an object", choice)
    job.drop_others(choice, {"type", "name", "function", "custom", "allowed_tools", "mode", "tools"}, at)
    job.drop_others(fields.mapping(choice, "function", at), {"name"}, (at, "function"))
    if choice.get("type") == "allowed_tools":
        body = fields.mapping(choice, "allowed_tools", at) or choice
        mode = common.read_mode(fields.string(body, "mode", at) or "auto", (at, "mode"))
        return ToolChoice(mode, at, [_tool_key(tool, where) for tool, where in fields.mappings(body, "tools", at)])
    return ToolChoice("required", at, [_tool_key(choice, at)], named=True)


def _tool_key(reference: Json, at: At) -> ToolKey:
    kind = fields.string(reference, "type", at) or "function"
    return ToolKey(fields.string(fields.mapping(reference, kind, at) or reference, "name", (at, kind)), "", kind)


def _read_search(config: Json, job: Conversion) -> WebSearch:
    at = "web_search_options"
    search = web_search.new_search(config, at, ("search_context_size", "user_location"), job)
    web_search.read_context_size(search)
    location, where = fields.mapping(config, "user_location", at), (at, "user_location")
    web_search.read_location(search, fields.mapping(location, "approximate", where), where)
    return search


def _read_extra_body(extra: Json, settings: Settings, job: Conversion) -> None:
    google, at = fields.mapping(extra, "google", "extra_body"), ("extra_body", "google")
    job.drop_others(extra, {"google"}, "extra_body")
    job.drop_others(google, {"image_config"}, at)
    config, where = fields.mapping(google, "image_config", at), (at, "image_config")
    keys = {"image_size": "imageSize", "aspect_ratio": "aspectRatio"}
    job.drop_others(config, set(keys), where)
    if image := {name: value for key, name in keys.items() if (value := fields.string(config, key, where))}:
        settings["image_config"] = (image, where)
