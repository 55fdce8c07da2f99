"""Declaring hosted tools. OpenAI's Chat has only web search, which is a field of the request."""

from typing import Final

from ...core import fields
from ...core.paths import ROOT, At, Json
from ...ir.hosted import HostedOption, HostedSupport, HostedTool
from ...ir.parts import Hosted
from ...ir.reading import Reading, Shape
from ...ir.request import Request
from ...models.rules import ModelRules
from ..common import hosted

_SEARCH: Final = Shape(("search_context_size", "user_location"), code=hosted.OTHER_OPTION)
# Other servers take hosted tools among the functions: OpenRouter, Groq, and those that borrow the types of Responses.
_KINDS: Final = {
    **dict.fromkeys(("openrouter:web_search", "browser_search", "web_search", "web_search_preview"), Hosted.WEB_SEARCH),
    "openrouter:web_fetch": Hosted.WEB_FETCH,
    "code_interpreter": Hosted.CODE,
}
# Their options differ by server, and any that we do not know may be a restriction.
_TOOL: Final = Shape(("type", "parameters"), code=hosted.OTHER_LIMIT)
_PARAMETERS: Final = Shape(
    ("allowed_domains", "blocked_domains", "excluded_domains"),
    codes=dict.fromkeys(("engine", "max_results", "search_context_size", "user_location"), hosted.OTHER_OPTION),
    code=hosted.OTHER_LIMIT,
)
_SUPPORT: Final = {Hosted.WEB_SEARCH: HostedSupport((HostedOption.CONTEXT_SIZE, HostedOption.LOCATION))}


def hosted_support(rules: ModelRules) -> dict[Hosted, HostedSupport]:
    return _SUPPORT if rules.chat_search else {}


def read_search(payload: Json, request: Request, reading: Reading) -> None:
    config = fields.mapping(payload, at := "web_search_options", ROOT)
    tool = HostedTool(Hosted.WEB_SEARCH, config, at, shows_results=False)
    reading.set_aside(config, _SEARCH, at)
    hosted.read_context_size(tool)
    location, where = fields.mapping(config, "user_location", at), (at, "user_location")
    hosted.read_location(tool, fields.mapping(location, "approximate", where), where)
    hosted.add_hosted(tool, request, reading)


def read_hosted_tool(kind: str, config: Json, at: At, request: Request, reading: Reading) -> None:
    if kind not in _KINDS or config.get("filters"):  # a search is never sent without its domains
        reading.set_aside_type(kind, at, "hosted_tool_omitted")
        return
    tool = HostedTool(_KINDS[kind], config, at, shows_results=False, vendors_own=True)
    parameters, where = fields.mapping(config, "parameters", at), (at, "parameters")
    reading.set_aside(config, _TOOL, at)
    reading.set_aside(parameters, _PARAMETERS, where)
    hosted.read_domains(tool, parameters, where)
    excluded = fields.strings(parameters, "excluded_domains", where)
    tool.set_option(HostedOption.BLOCKED_DOMAINS, excluded, (where, "excluded_domains"))
    hosted.add_hosted(tool, request, reading)


def write_search(tool: HostedTool) -> Json:
    if tool.encoded is not None:
        return tool.encoded
    written: Json = {"search_context_size": tool.context_size} if tool.context_size else {}
    if tool.location:
        written["user_location"] = {"type": "approximate", "approximate": tool.location}
    return written
