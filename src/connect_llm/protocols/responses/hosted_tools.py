"""Declaring the tools that OpenAI runs. It has no fetch, but its search opens pages."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...ir.hosted import HostedOption, HostedSupport, HostedTool, McpServer
from ...ir.parts import Hosted, ToolKey, ToolKind
from ...ir.reading import Reading, Shape
from ...ir.request import FittedRequest, Request
from ...models.rules import ModelRules
from ..common import hosted

TYPES: Final = {Hosted.WEB_SEARCH: "web_search", Hosted.CODE: "code_interpreter"}
# Without these entries of `include`, a call's item says nothing of what it found or printed.
INCLUDE_RESULTS: Final = {
    Hosted.WEB_SEARCH: "web_search_call.action.sources",
    Hosted.CODE: "code_interpreter_call.outputs",
}
_LIVE, _LIMIT = "external_web_access", "max_tool_calls"
_SEARCH: Final = Shape(
    ("type", "filters", "user_location", "search_context_size", _LIVE),
    defaults={"search_content_types": ["text"]},
    code=hosted.OTHER_OPTION,
)
_FILTERS: Final = Shape(("allowed_domains", "blocked_domains"), code=hosted.OTHER_LIMIT)
_CODE: Final = Shape(("type", "container", "environment"), code=hosted.OTHER_OPTION)
_CONTAINER: Final = Shape(
    ("type",),
    codes=dict.fromkeys(("file_ids", "container_id", "skills"), "file_id_unsupported")
    | {"network_policy": hosted.OTHER_LIMIT},
    code=hosted.OTHER_OPTION,
)
_SEARCH_OPTIONS: Final = tuple(option for option in HostedOption if option is not HostedOption.PERIOD)
_SUPPORT: Final = {
    Hosted.WEB_SEARCH: HostedSupport(_SEARCH_OPTIONS, opens_pages=True),
    Hosted.CODE: HostedSupport((HostedOption.MAX_USES,)),
}


def hosted_support(rules: ModelRules) -> dict[Hosted, HostedSupport]:
    return {kind: _SUPPORT[kind] for kind in hosted.kinds_of(rules) if kind in _SUPPORT}


def plain_type(kind: str) -> str:
    """The search also has a preview and dated versions."""
    return "web_search" if kind.startswith("web_search") else kind


def read_hosted_tool(kind: str, config: Json, at: At, request: Request, reading: Reading) -> None:
    """A search, or else code: the interpreter, or a shell in a container."""
    key = ToolKey(kind, "", ToolKind.BUILT_IN)
    tool = HostedTool(Hosted.WEB_SEARCH if kind == "web_search" else Hosted.CODE, config, at, key, len(request.tools))
    if tool.kind is Hosted.WEB_SEARCH:
        _read_search(tool, reading)
    elif isinstance(config.get("container"), str):
        reading.set_aside_key("container", at, "file_id_unsupported")  # its files stay at OpenAI
    else:
        place = "environment" if kind == "shell" else "container"
        reading.set_aside(config, _CODE, at)
        reading.set_aside(fields.mapping(config, place, at), _CONTAINER, (at, place))
    hosted.add_hosted(tool, request, reading)


def _read_search(tool: HostedTool, reading: Reading) -> None:
    config, at = tool.config, tool.at
    reading.set_aside(config, _SEARCH, at)
    tool.set_option(HostedOption.OFFLINE, fields.boolean(config, _LIVE, at) is False, (at, _LIVE))
    filters = fields.mapping(config, "filters", at)
    reading.set_aside(filters, _FILTERS, (at, "filters"))
    hosted.read_domains(tool, filters, (at, "filters"))
    hosted.read_location(tool, fields.mapping(config, "user_location", at), (at, "user_location"))
    hosted.read_context_size(tool)


def read_call_limit(payload: Json, request: Request, reading: Reading) -> None:
    """It counts the calls of all hosted tools together, so it is read after them."""
    limit = fields.integer(payload, _LIMIT, ROOT)
    if limit is not None and limit < 1:
        request.hosted = []
        return
    for tool in request.hosted:
        tool.set_option(HostedOption.MAX_USES, limit, _LIMIT)
    if limit is not None and len(request.hosted) != 1:
        reading.set_aside_key(_LIMIT, ROOT)


def write_hosted_tools(request: FittedRequest, body: Json, job: Conversion) -> None:
    """Runs after the functions and the settings are written."""
    hosted.insert_hosted(body["tools"], request, _write_tool)
    ours = [tool for tool in request.hosted if tool.encoded is None]
    if include := [INCLUDE_RESULTS[tool.kind] for tool in ours if tool.shows_results]:
        body["include"] = [*body.get("include", ()), *include]
    limited = [tool for tool in ours if tool.max_uses]
    if len(limited) == len(request.hosted):
        body[_LIMIT] = sum(tool.max_uses or 0 for tool in limited)
    if limited and len(request.hosted) > 1:
        message = "the target has only one limit, for all hosted tools together"
        job.report(hosted.OTHER_OPTION, limited[0].places[HostedOption.MAX_USES], message)


def write_mcp_server(server: McpServer) -> Json:
    written: Json = {"type": "mcp", "server_label": server.name, "server_url": server.url, "require_approval": "never"}
    if server.token:
        written["authorization"] = server.token
    if server.allowed_tools is not None:
        written["allowed_tools"] = server.allowed_tools
    return written


def _write_tool(tool: HostedTool) -> Json:
    written: Json = {"type": TYPES[tool.kind]}
    if tool.kind is Hosted.CODE:
        written["container"] = {"type": "auto"}
    if tool.offline:
        written[_LIVE] = False
    if tool.location:
        written["user_location"] = {"type": "approximate", **tool.location}
    if tool.context_size:
        written["search_context_size"] = tool.context_size
    if filters := hosted.write_domains(tool):
        written["filters"] = filters
    return written
