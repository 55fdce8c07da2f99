"""Reading remote MCP servers. A server is defined in `mcp_servers`, and its tools are chosen by an `mcp_toolset`."""

from typing import Final

from ...core import fields
from ...core.paths import ROOT, At, Json
from ...ir.hosted import McpServer
from ...ir.reading import Reading, Shape
from ...ir.request import Request
from ..common.marks import MARK_KEYS, read_mark

_SERVER: Final = Shape(("type", "name", "url", "authorization_token", "tool_configuration"))
_OLD_CONFIG: Final = Shape(("enabled", "allowed_tools"))  # the first beta had no toolsets
_TOOLSET: Final = Shape(("type", "mcp_server_name", "default_config", "configs", *MARK_KEYS))
_CONFIG: Final = Shape(("enabled",), defaults={"defer_loading": False})


def read_mcp_servers(payload: Json, request: Request, reading: Reading) -> None:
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
    reading.set_aside(config, _CONFIG, (at, key))
    return fields.boolean(config, "enabled", (at, key))
