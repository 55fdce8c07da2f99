"""What the formats share in how they declare hosted tools."""

from collections.abc import Callable
from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.hosted import HostedOption, HostedTool
from ...ir.parts import Hosted
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Request
from ...models.rules import ModelRules

OTHER_OPTION: Final = "web_search_options_approximated"  # the diagnostic for an option that the IR lacks
OTHER_LIMIT: Final = "hosted_tool_limit_omitted"  # and for one that narrows what the tool may do
DOMAIN_LISTS: Final = (HostedOption.ALLOWED_DOMAINS, HostedOption.BLOCKED_DOMAINS)
_PLACES: Final = ("city", "region", "country", "timezone")


def kinds_of(rules: ModelRules) -> list[Hosted]:
    """The hosted tools that a model has, where its format has them."""
    has = {Hosted.WEB_SEARCH: rules.search, Hosted.WEB_FETCH: rules.web_fetch, Hosted.CODE: rules.code_execution}
    return [kind for kind in Hosted if has[kind]]


def add_hosted(tool: HostedTool, request: Request, reading: Reading) -> None:
    """A request has at most one of each kind."""
    if any(other.kind is tool.kind for other in request.hosted):
        reading.report("hosted_tool_omitted", tool.at, "a second hosted tool of one kind is left out")
    else:
        request.hosted.append(tool)


def read_domains(tool: HostedTool, holder: Json, at: At) -> None:
    for option in DOMAIN_LISTS:
        tool.set_option(option, fields.strings(holder, option.value, at), (at, option.value))


def write_domains(tool: HostedTool) -> Json:
    lists = {"allowed_domains": tool.allowed_domains, "blocked_domains": tool.blocked_domains}
    return {key: domains for key, domains in lists.items() if domains}


def read_location(tool: HostedTool, location: Json, at: At) -> None:
    places = {key: place for key in _PLACES if (place := fields.string(location, key, at))}
    tool.set_option(HostedOption.LOCATION, places, at)


def read_context_size(tool: HostedTool) -> None:
    key = "search_context_size"
    tool.set_option(HostedOption.CONTEXT_SIZE, fields.string(tool.config, key, tool.at), (tool.at, key))


def insert_hosted(tools: list[Json], request: FittedRequest, write: Callable[[HostedTool], Json]) -> None:
    """Put each hosted tool in its place among the written functions."""
    for earlier, tool in enumerate(request.hosted):
        tools.insert(tool.position + earlier, write(tool) if tool.encoded is None else tool.encoded)
