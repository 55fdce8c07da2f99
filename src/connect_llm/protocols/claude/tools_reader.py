"""Reading a request's tools and its tool choice."""

from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.parts import ToolKey
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Mode, Request, Tool, ToolChoice
from ..common.marks import MARK_KEYS, read_mark
from . import hosted_tools
from .client_tools import read_client_tool

_PLAIN_TOOL_KEYS: Final = frozenset({"type", "name", "description", "input_schema"})
_TOOL: Final = Shape(
    {*_PLAIN_TOOL_KEYS, "strict", "defer_loading", *MARK_KEYS},
    defaults={"eager_input_streaming": False, "allowed_callers": ["direct"]},
)
_CHOICE: Final = Shape({"type", "name", "disable_parallel_tool_use"})
_MODES: Final = {"auto": Mode.AUTO, "none": Mode.NONE, "any": Mode.REQUIRED, "tool": Mode.REQUIRED}


def read_tools(payload: Json, request: Request, reading: Reading) -> None:
    has_servers = payload.get("mcp_servers")
    for definition, at in fields.mappings(payload, "tools", ROOT):
        if has_servers and definition.get("type") == "mcp_toolset":
            continue  # it is read with its server
        tool = read_tool(definition, at, len(request.tools), request, reading)
        if tool is not None:
            request.tools.append(tool)


def read_tool(definition: Json, at: At, position: int, request: Request, reading: Reading) -> Tool | None:
    """None unless the client runs it. A hosted tool joins the request, at `position` among the functions."""
    kind = fields.string(definition, "type", at)
    if kind == "" or kind == "custom":
        return _read_function(definition, at, reading)
    if tool := read_client_tool(kind, definition, at, reading):
        return tool
    if hosted := hosted_tools.KINDS.get(kind.partition("_20")[0]):  # without its date
        hosted_tools.read_hosted(hosted, definition, at, position, request, reading)
    else:
        code = "tool_search_approximated" if kind.startswith("tool_search") else "hosted_tool_omitted"
        reading.set_aside_type(kind, at, code)
    return None


def _read_function(definition: Json, at: At, reading: Reading) -> Tool:
    name, description = fields.required_string(definition, "name", at), fields.string(definition, "description", at)
    schema = None if definition.get("input_schema") is None else fields.mapping(definition, "input_schema", at)
    tool = Tool(name, description, schema, at, "input_schema")
    if not _PLAIN_TOOL_KEYS.issuperset(definition):
        reading.set_aside(definition, _TOOL, at)
        tool.strict = fields.boolean(definition, "strict", at) is True
        tool.deferred = fields.boolean(definition, "defer_loading", at) is True
        tool.cache = read_mark(definition, at, reading)
    return tool


def read_choice(payload: Json, request: Request, reading: Reading) -> None:
    choice, at = fields.mapping(payload, "tool_choice", ROOT), "tool_choice"
    kind = fields.string(choice, "type", at)
    if kind not in _MODES:
        raise invalid((at, "type"), "expected auto, any, tool or none")
    reading.set_aside(choice, _CHOICE, at)
    if fields.boolean(choice, "disable_parallel_tool_use", at):
        request.settings["parallel_calls"] = Given(False, (at, "disable_parallel_tool_use"))
    allowed = [ToolKey(fields.required_string(choice, "name", at))] if kind == "tool" else []
    request.choice = ToolChoice(_MODES[kind], at, allowed, named=kind == "tool")
