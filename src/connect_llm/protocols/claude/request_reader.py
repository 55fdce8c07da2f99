"""Reading a request."""

from collections.abc import Sequence
from typing import Final

from ...core import fields
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import Part, Text
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Message, OutputFormat, Request, Result, StoredHistory
from ...ir.roles import ASSISTANT, SYSTEM, USER, Role
from ..common.layout import Layout
from ..common.marks import CACHE_CONTROL, MARK_KEYS, read_mark, read_request_mark
from ..common.settings import limit_reader, setting_reader, setting_readers
from .content_reader import read_block, read_content
from .reasoning import read_reasoning
from .tool_changes import Change, ToolChanges
from .tools_reader import read_choice, read_mcp_servers, read_tools
from .wire import SETTING_KEYS

_DEFAULTS: Final = {"status": "completed", "clear_at": "never"}
_MESSAGE: Final = Shape({"role", "content"}, defaults=_DEFAULTS)
_PLAIN_RESULT_KEYS: Final = frozenset({"type", "tool_use_id", "content"})
_RESULT: Final = Shape({*_PLAIN_RESULT_KEYS, "is_error", *MARK_KEYS}, defaults=_DEFAULTS)
_METADATA: Final = Shape({"user_id"})
_OUTPUT_CONFIG: Final = Shape({"effort", "format"})
_OUTPUT_FORMAT: Final = Shape({"type", "schema"})
_read_limit: Final = limit_reader("max_tokens")
_read_user_id: Final = setting_reader("user", "user_id", "metadata")


def read_request(payload: Json, request: Request, reading: Reading) -> None:
    _read_limit(payload, request, reading)
    _LAYOUT.read(payload, request, reading)
    changes: list[Change] = []
    for index, message in enumerate(fields.required_array(payload, "messages", ROOT)):
        at = ("messages", index)
        if not isinstance(message, dict):
            raise wrong_type(at, "an object", message)
        if not _MESSAGE.known.issuperset(message):
            reading.set_aside(message, _MESSAGE, at)
        role = message.get("role")
        if role == "assistant":
            request.items.append(Message(ASSISTANT, read_content(message, "content", at, reading), at))
        elif role == "user" or role == "system":
            _read_prompt(USER if role == "user" else SYSTEM, message, at, request.items, changes, reading)
        else:
            raise invalid((at, "role"), "expected user, assistant or system")
    if CACHE_CONTROL in payload:
        read_request_mark(payload, request, reading)
    if changes or (request.tools and any(tool.deferred for tool in request.tools)):
        ToolChanges(request, reading).apply(changes)


def _read_prompt(
    role: Role, message: Json, at: At, items: list[Message | Result], changes: list[Change], reading: Reading
) -> None:
    """A user or system message. Its results become items of their own, before the rest."""
    content = message.get("content")
    if not (isinstance(content, list) and content):
        parts: list[Part] = [Text(content)] if type(content) is str else read_content(message, "content", at, reading)
        items.append(Message(role, parts, at))
        return
    parts = []
    for index, block in enumerate(content):
        block_at = (at, "content", index)
        kind = block.get("type") if isinstance(block, dict) else None
        if kind == "tool_result":
            items.append(_read_result(block, block_at, reading))
        elif kind == "tool_addition" or kind == "tool_removal":
            changes.append((block, block_at))
        else:
            parts += read_block(block, block_at, reading)
    if parts:
        items.append(Message(role, parts, at))


def read_part(block: Json, at: At, reading: Reading) -> Sequence[Part | Result]:
    """A block that stands in a message of another format."""
    return [_read_result(block, at, reading)] if block["type"] == "tool_result" else read_block(block, at, reading)


def _read_result(block: Json, at: At, reading: Reading) -> Result:
    id, content = block.get("tool_use_id"), block.get("content")
    if type(content) is not str:
        content = read_content(block, "content", at, reading)
    result = Result(id if type(id) is str else fields.string(block, "tool_use_id", at), content, at)
    if not _PLAIN_RESULT_KEYS.issuperset(block):
        reading.set_aside(block, _RESULT, at)
        result.is_error = fields.boolean(block, "is_error", at) is True
        result.cache = read_mark(block, at, reading)
    return result


def _read_system(payload: Json, request: Request, reading: Reading) -> None:
    request.items.append(Message(SYSTEM, read_content(payload, "system", ROOT, reading), "system"))


def _read_thread(payload: Json, request: Request, reading: Reading) -> None:
    thread = fields.mapping(payload, "thread", ROOT)
    if thread.get("previous_message_id"):
        request.stored += (StoredHistory("claude_thread_omitted", "thread"),)
    elif thread:
        reading.set_aside_key("thread", ROOT)


def _read_metadata(payload: Json, request: Request, reading: Reading) -> None:
    metadata = fields.mapping(payload, "metadata", ROOT)
    reading.set_aside(metadata, _METADATA, "metadata")
    _read_user_id(metadata, request, reading)


def _read_tier(payload: Json, request: Request, reading: Reading) -> None:
    """The IR has OpenAI's names for tiers. Fast mode is its `priority`, and counts before the tier."""
    tier, speed = fields.string(payload, "service_tier", ROOT), fields.string(payload, "speed", ROOT)
    if speed == "fast":
        request.settings["service_tier"] = Given("priority", "speed")
    elif speed not in ("", "standard"):
        reading.set_aside_key("speed", ROOT)
    if tier == "standard_only" and speed != "fast":
        request.settings["service_tier"] = Given("default", "service_tier")
    elif tier not in ("", "auto"):
        reading.set_aside_key("service_tier", ROOT)


def _read_output_config(payload: Json, request: Request, reading: Reading) -> None:
    config = fields.mapping(payload, "output_config", ROOT)
    reading.set_aside(config, _OUTPUT_CONFIG, "output_config")
    request.output = _read_format(config, "format", "output_config", reading) or request.output
    if "effort" in config and payload.get("thinking") is None:  # else the effort is read with `thinking`
        read_reasoning(payload, request, reading)


def _read_output_format(payload: Json, request: Request, reading: Reading) -> None:
    """The beta's name for `output_config.format`, which wins if a request has both."""
    request.output = request.output or _read_format(payload, "output_format", ROOT, reading)


def _read_format(holder: Json, key: str, at: At, reading: Reading) -> OutputFormat | None:
    format, at = fields.mapping(holder, key, at), (at, key)
    reading.set_aside(format, _OUTPUT_FORMAT, at)
    return OutputFormat(at, fields.required_mapping(format, "schema", at)) if format else None


_LAYOUT: Final = Layout(
    {
        **setting_readers(SETTING_KEYS),
        "system": _read_system,
        "tools": read_tools,
        "mcp_servers": read_mcp_servers,
        "tool_choice": read_choice,
        "thinking": read_reasoning,
        "output_config": _read_output_config,
        "output_format": _read_output_format,
        "metadata": _read_metadata,
        "thread": _read_thread,
        "service_tier": _read_tier,
        "speed": _read_tier,
    },
    read_apart=("model", "max_tokens", "messages", "stream", CACHE_CONTROL),
    codes={},
    defaults={},
)
