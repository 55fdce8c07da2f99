"""Reading a request."""

from operator import attrgetter

from ...core import fields
from ...core.conversion import Conversion
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import Part, Result, Text
from ...ir.request import ASSISTANT, SYSTEM, USER, Message, OutputFormat, Request, Settings
from ..common.marks import MARK_KEYS, read_mark
from ..common.server_state import refuse_server_state
from ..common.settings import Layout, read_setting, read_settings
from .content_decode import read_block, read_blocks
from .tools_decode import read_addition, read_choice, read_tool, report_unloaded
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
_MESSAGE_KEYS = frozenset({"role", "content"})
_RESULT_KEYS = MARK_KEYS | {"type", "tool_use_id", "content", "is_error"}
_IS_DEFERRED = attrgetter("deferred")
_DEFAULTS = {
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
            read_tool(item, at, request, job)
    if "system" in payload:
        request.items.append(Message(SYSTEM, read_blocks(payload["system"], "system", job), "system"))
    _read_messages(fields.required_array(payload, "messages", ROOT), request, job)
    if request.tools and any(map(_IS_DEFERRED, request.tools)):
        report_unloaded(request, job)
    if payload.get("tool_choice") is not None:
        request.choice = read_choice(fields.mapping(payload, "tool_choice", ROOT), settings, job)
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
            if job.history_replaced:
                job.history_replaced = False
                del items[1 if items[0].at == "system" else 0 : -1]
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
            read_addition(block, (at, "content", index), request, job)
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


def _read_output(holder: Json, key: str, at: At, job: Conversion) -> OutputFormat | None:
    spec, at = fields.mapping(holder, key, at), (at, key)
    if not spec:
        return None
    job.drop_others(spec, {"type", "schema"}, at)
    return OutputFormat(at, fields.required_mapping(spec, "schema", at))
