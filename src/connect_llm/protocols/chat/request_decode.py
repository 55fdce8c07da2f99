"""Reading a request."""

from ...core import fields
from ...core.conversion import Conversion
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import File, Part, Result, Text
from ...ir.request import ASSISTANT, SYSTEM, USER, Message, Request, Settings
from ...passes.envelope import unpack_id
from ...passes.history import ATTACHMENTS
from ..common.marks import MARK_KEYS, read_mark
from ..common.settings import Layout, read_setting, read_settings
from ..openai_common import request_decode as common
from .content_decode import LONGEST_BARE_ID, read_assistant, read_content
from .tools_decode import read_choice, read_function_tool, read_search, read_tool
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


def decode_request(payload: Json, job: Conversion) -> Request:
    settings: Settings = {}
    read_settings(payload, _LAYOUT, ROOT, settings, job)
    if "max_tokens" in payload and "max_completion_tokens" in payload:  # the newer name wins, wherever it stands
        read_setting(payload, "max_completion_tokens", "max_tokens", ROOT, settings, job)
    request = Request(_read_messages(fields.required_array(payload, "messages", ROOT), job), [], settings)
    request.stream = "stream" in payload and bool(fields.boolean(payload, "stream", ROOT))
    if "tools" in payload:
        request.tools = [
            tool for item, at in fields.mappings(payload, "tools", ROOT) if (tool := read_tool(item, at, job))
        ]
    if "functions" in payload:
        request.tools += [read_function_tool(item, at, job) for item, at in fields.mappings(payload, "functions", ROOT)]
    for key in ("function_call", "tool_choice"):
        if payload.get(key) is not None:
            request.choice = read_choice(payload[key], key, job)
    if payload.get("web_search_options") is not None:
        request.web_search = read_search(fields.mapping(payload, "web_search_options", ROOT))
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
            elif not (
                len(parts) > 1
                and items
                and items[-1].at == ("messages", index - 1)
                and _returns_attachments(parts, items)
            ):
                items.append(Message(USER, parts, at))
        else:
            raise invalid((at, "role"), "expected system, developer, user, assistant, tool or function")
    return items


def _read_result(message: Json, at: At, job: Conversion) -> Result:
    id, content = message.get("tool_call_id"), message.get("content")
    if isinstance(id, str) and isinstance(content, str) and len(message) == 3 and len(id) <= LONGEST_BARE_ID:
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


def _read_extra_body(extra: Json, settings: Settings, job: Conversion) -> None:
    google, at = fields.mapping(extra, "google", "extra_body"), ("extra_body", "google")
    job.drop_others(extra, {"google"}, "extra_body")
    job.drop_others(google, {"image_config"}, at)
    config, where = fields.mapping(google, "image_config", at), (at, "image_config")
    keys = {"image_size": "imageSize", "aspect_ratio": "aspectRatio"}
    job.drop_others(config, set(keys), where)
    if image := {name: value for key, name in keys.items() if (value := fields.string(config, key, where))}:
        settings["image_config"] = (image, where)
