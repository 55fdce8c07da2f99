"""Reading a request."""

from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import Part, Text
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Message, OutputFormat, Request, Result, StoredHistory
from ...ir.roles import ASSISTANT, SYSTEM, USER, Role
from ..common.layout import KeyReader, Layout
from ..common.settings import limit_reader, setting_reader
from ..google_common.labels import read_labels
from ..google_common.safety import read_safety
from .content_reader import MESSAGE, is_content, items_of, read_content, read_model_step
from .reasoning import THINKING_KEYS, read_reasoning
from .tools_reader import read_choice, read_tools
from .wire import CONFIG, CONTENT_TYPES, HISTORY_KEYS, MEDIA_KINDS, SERVICE_TIERS, SETTING_KEYS

_STATE_OMITTED: Final = "interactions_state_omitted"
_SYSTEM_STEP: Final = Shape({"type", "content", "added_tools"})
_RESULT: Final = Shape({"type", "call_id", "name", "result", "is_error"})
_TEXT_FORMAT: Final = Shape({"type", "mime_type", "schema"})


def read_request(payload: Json, request: Request, reading: Reading) -> None:
    if payload.get("input") is None and not any(map(payload.get, HISTORY_KEYS)):
        raise wrong_type("input", "a string or an array", None)
    if system := fields.string(payload, "system_instruction", ROOT):
        request.items.append(Message(SYSTEM, [Text(system)], "system_instruction"))
    if "tools" in payload:  # before the choice, which may make them strict
        read_tools(payload, "tools", ROOT, request, reading)
    _read_input(payload, request, reading)
    _LAYOUT.read(payload, request, reading)
    if "response_format" in payload or "response_mime_type" in payload:
        request.output = _read_output(payload, reading)


def _read_input(payload: Json, request: Request, reading: Reading) -> None:
    items = request.items
    for step, at in items_of(payload, "input", ROOT):
        kind = step.get("type")
        if kind == "function_result":
            items.append(_read_result(step, at, reading))
        elif kind == "model_output":
            reading.set_aside(step, MESSAGE, at)
            for item, item_at in items_of(step, "content", at):
                _continue(ASSISTANT, read_content(item, item_at, reading), at, items)
        elif kind == "user_input":
            reading.set_aside(step, MESSAGE, at)
            _read_message(step, USER, at, items, reading)
        elif kind == "system_input":
            reading.set_aside(step, _SYSTEM_STEP, at)
            read_tools(step, "added_tools", at, request, reading)
            _read_message(step, SYSTEM, at, items, reading)
        elif kind in CONTENT_TYPES:  # bare content is the user's
            _continue(USER, read_content(step, at, reading), at, items)
        else:
            _continue(ASSISTANT, read_model_step(step, at, reading), at, items)


def _continue(role: Role, part: Part, at: At, items: list[Message | Result]) -> None:
    """Neighbouring steps of the model's are one turn, and so are neighbouring items of bare content."""
    last = items[-1] if items else None
    if type(last) is Message and last.role is role:
        last.parts.append(part)
    else:
        items.append(Message(role, [part], at))


def _read_message(step: Json, role: Role, at: At, items: list[Message | Result], reading: Reading) -> None:
    """Some clients put their results among a step's content, which Google takes."""
    parts: list[Part] = []
    for item, item_at in items_of(step, "content", at):
        if item.get("type") == "function_result":
            items.append(_read_result(item, item_at, reading))
        else:
            parts.append(read_content(item, item_at, reading))
    if parts:
        items.append(Message(role, parts, at))


def _read_result(step: Json, at: At, reading: Reading) -> Result:
    """A result is text, a list of content, or any other JSON value."""
    reading.set_aside(step, _RESULT, at)
    value: object = step.get("result")
    content: str | list[Part]
    if isinstance(value, str):
        content = value
    elif isinstance(value, list) and all(map(is_content, value)):
        content = [read_content(item, item_at, reading) for item, item_at in fields.mappings(step, "result", at)]
    else:
        content = "" if value is None else reading.values.dumps(reading.values.own(value, (at, "result")))
    id, name = fields.string(step, "call_id", at), fields.string(step, "name", at)
    return Result(id, content, at, name, "is_error" in step and fields.boolean(step, "is_error", at) is True)


def _read_output(payload: Json, reading: Reading) -> OutputFormat | None:
    """There is one format for each kind of output. Before there were kinds, the field held a bare schema."""
    output, mime, mime_at = None, fields.string(payload, "response_mime_type", ROOT), ROOT
    if isinstance(payload.get("response_format"), str):
        raise wrong_type("response_format", "an object or an array", payload["response_format"])
    for entry, at in items_of(payload, "response_format", ROOT):
        kind = entry.get("type")
        if kind == "text":
            reading.set_aside(entry, _TEXT_FORMAT, at)
            mime, mime_at = fields.string(entry, "mime_type", at) or mime, at
            if entry.get("schema") is not None:
                output = OutputFormat((at, "schema"), fields.mapping(entry, "schema", at))
        elif isinstance(kind, str) and kind in MEDIA_KINDS:
            reading.set_aside_type(kind, at, "response_format_omitted")
        elif entry:
            output = OutputFormat(at, entry)
    if mime == "application/json":
        return output or OutputFormat(mime_at or "response_mime_type")
    if mime not in ("", "text/plain"):
        reading.report("response_format_omitted", mime_at or "response_mime_type", "the only structured output is JSON")
    return output


def _read_config(payload: Json, request: Request, reading: Reading) -> None:
    _CONFIG_LAYOUT.read(fields.mapping(payload, CONFIG, ROOT), request, reading)
    read_reasoning(payload, request, reading)


def _read_tier(payload: Json, request: Request, reading: Reading) -> None:
    if tier := SERVICE_TIERS.get(fields.string(payload, "service_tier", ROOT)):
        request.settings["service_tier"] = Given(tier, "service_tier")
    else:
        reading.set_aside_key("service_tier", ROOT)


def _read_safety(payload: Json, request: Request, reading: Reading) -> None:
    read_safety(fields.mappings(payload, "safety_settings", ROOT), "safety_settings", request, reading)


def _stored_reader(key: str, code: str) -> KeyReader:
    def read(payload: Json, request: Request, reading: Reading) -> None:
        if fields.string(payload, key, ROOT):
            request.stored += (StoredHistory(code, key),)

    return read


_CONFIG_LAYOUT: Final = Layout(
    {
        **{key: setting_reader(name, key, CONFIG) for key, name in SETTING_KEYS.items()},
        "max_output_tokens": limit_reader("max_output_tokens", CONFIG),
        "tool_choice": read_choice,
    },
    read_apart=THINKING_KEYS,
    codes={},
    defaults={"stream_function_call_arguments": False},
    at=CONFIG,
)
_LAYOUT: Final = Layout(
    {
        CONFIG: _read_config,
        "store": setting_reader("store", "store"),
        "service_tier": _read_tier,
        "safety_settings": _read_safety,
        "labels": read_labels,
        "previous_interaction_id": _stored_reader("previous_interaction_id", _STATE_OMITTED),
        "cached_content": _stored_reader("cached_content", "cached_content_omitted"),
    },
    read_apart=("model", "stream", "input", "system_instruction", "tools", "response_format", "response_mime_type"),
    codes={
        **dict.fromkeys(("agent", "agent_config", "environment", "background", "webhook_config"), _STATE_OMITTED),
        "continuation_token": "continuation_token_omitted",
        "cache_control": "prompt_cache_control_omitted",
    },
    defaults={"background": False, "response_modalities": ["text"], "input_mode": "immediate"},
)
