"""Reading a request's tools, its tool choice and its remote MCP servers."""

from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.hosted import McpServer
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
_SERVER: Final = Shape(("type", "name", "url", "authorization_token", "tool_configuration"))
_OLD_CONFIG: Final = Shape(("enabled", "allowed_tools"))  # the first beta had no toolsets
_TOOLSET: Final = Shape(("type", "mcp_server_name", "default_config", "configs", *MARK_KEYS))
_TOOLSET_CONFIG: Final = Shape(("enabled",), defaults={"defer_loading": False})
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


def read_mcp_servers(payload: Json, request: Request, reading: Reading) -> None:
    """A server is defined in `mcp_servers`, and its tools are chosen by an `mcp_toolset` among the tools."""
    servers = {}
    for given, at in fields.mappings(payload, "mcp_servers", ROOT):
        reading.set_aside(given, _SERVER, at)
        name, url = fields.required_string(given, "name", at), fields.required_string(given, "url", at)
        config, where = fields.mapping(given, "tool_configuration", at), (at, "tool_configuration")
        reading.set_aside(config, _OLD_CONFIG, where)
        servers[name] = McpServer(name, url, fields.string(given, "authorization_token", at), at)
        if fields.boolean(config, "enabled", where) is False:
            servers[name].allowed_tools = []
        elif config.get("allowed_tools") is not None:
            servers[name].allowed_tools = fields.strings(config, "allowed_tools", where)
    for toolset, at in fields.mappings(payload, "tools", ROOT):
        if toolset.get("type") == "mcp_toolset":
            _read_toolset(toolset, at, servers, reading)
    request.mcp_servers = [server for server in servers.values() if server.allowed_tools != []]


def _read_toolset(toolset: Json, at: At, servers: dict[str, McpServer], reading: Reading) -> None:
    server = servers.get(fields.string(toolset, "mcp_server_name", at))
    if server is None:
        reading.set_aside_type("mcp_toolset", at, "hosted_tool_omitted")
        return
    reading.set_aside(toolset, _TOOLSET, at)
    read_mark(toolset, at, reading)  # the IR has no place for it, so it is reported as unwritten
    configs = fields.mapping(toolset, "configs", at)
    enabled = {str(name): _is_enabled(configs, str(name), (at, "configs"), reading) for name in configs}
    if _is_enabled(toolset, "default_config", at, reading) is False:
        server.allowed_tools = [name for name in enabled if enabled[name]]
    elif False in enabled.values():
        server.allowed_tools = []
        reading.report("hosted_tool_omitted", (at, "configs"), "only a list of allowed MCP tools can be kept")


def _is_enabled(holder: Json, key: str, at: At, reading: Reading) -> bool | None:
    config = fields.mapping(holder, key, at)
    reading.set_aside(config, _TOOLSET_CONFIG, (at, key))
    return fields.boolean(config, "enabled", (at, key))
