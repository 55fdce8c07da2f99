"""Reading a request's tools and its tool choice."""

from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.hosted import HostedTool
from ...ir.parts import ToolKey
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Mode, Request, Tool, ToolChoice
from ..common.hosted import add_hosted
from .cache_points import read_cache_point
from .content_reader import kind_of
from .wire import HOSTED_TOOLS, MODEL_FIELDS

_AT: Final = "toolConfig"
_CONFIG: Final = Shape({"tools", "toolChoice"})
_SPEC: Final = Shape({"name", "description", "inputSchema", "strict"})
_INPUT_SCHEMA: Final = Shape({"json"})
_NAMED: Final = Shape({"name"})
_CLAUDE_CHOICE: Final = Shape({"type", "name", "disable_parallel_tool_use"})
_MODES: Final = {"auto": Mode.AUTO, "any": Mode.REQUIRED, "tool": Mode.REQUIRED, "none": Mode.NONE}


def read_tool_config(payload: Json, request: Request, reading: Reading) -> None:
    config = fields.mapping(payload, _AT, ROOT)
    reading.set_aside(config, _CONFIG, _AT)
    for entry, at in fields.mappings(config, "tools", _AT):
        kind = kind_of(entry, at, reading)
        given = fields.mapping(entry, kind, at)
        if kind == "toolSpec":
            request.tools.append(_read_function(given, (at, kind), reading))
        elif kind == "cachePoint":
            mark = read_cache_point(entry, at, reading)
            if request.tools:
                request.tools[-1].cache = mark
        elif tool := HOSTED_TOOLS.get(fields.string(given, "name", (at, kind))):
            reading.set_aside(given, _NAMED, (at, kind))
            hosted = HostedTool(tool, given, (at, kind), ToolKey(given["name"]), len(request.tools))
            add_hosted(hosted, request, reading)
        else:
            reading.set_aside_type(given.get("name") or kind, at, "hosted_tool_omitted")
    if choice := fields.mapping(config, "toolChoice", _AT):
        at = (_AT, "toolChoice")
        kind = kind_of(choice, at, reading)
        given = fields.mapping(choice, kind, at)
        reading.set_aside(given, _NAMED, (at, kind))
        request.choice = _choice(kind, given, (at, kind), at)


def _read_function(spec: Json, at: At, reading: Reading) -> Tool:
    reading.set_aside(spec, _SPEC, at)
    holder, holder_at = fields.mapping(spec, "inputSchema", at), (at, "inputSchema")
    reading.set_aside(holder, _INPUT_SCHEMA, holder_at)
    schema = None if holder.get("json") is None else fields.mapping(holder, "json", holder_at)
    name, description = fields.required_string(spec, "name", at), fields.string(spec, "description", at)
    return Tool(name, description, schema, at, "inputSchema.json", fields.boolean(spec, "strict", at) is True)


def read_claude_choice(model_fields: Json, request: Request, reading: Reading) -> None:
    """Claude's own spelling, which clients use for what `toolChoice` cannot say."""
    choice, at = fields.mapping(model_fields, "tool_choice", MODEL_FIELDS), (MODEL_FIELDS, "tool_choice")
    reading.set_aside(choice, _CLAUDE_CHOICE, at)
    if fields.boolean(choice, "disable_parallel_tool_use", at):
        request.settings["parallel_calls"] = Given(False, (at, "disable_parallel_tool_use"))
    if kind := fields.string(choice, "type", at):
        request.choice = _choice(kind, choice, at, at)


def _choice(kind: str, given: Json, given_at: At, at: At) -> ToolChoice:
    if kind not in _MODES:
        raise invalid(at, "expected auto, any or tool")
    allowed = [ToolKey(fields.required_string(given, "name", given_at))] if kind == "tool" else []
    return ToolChoice(_MODES[kind], at, allowed, named=kind == "tool")
