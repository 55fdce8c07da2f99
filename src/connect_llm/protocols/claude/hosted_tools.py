"""Declaring the tools that Anthropic runs. A tool's type is its name and a date."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import At, Json
from ...ir.hosted import HostedOption, HostedSupport, HostedTool
from ...ir.parts import Hosted, ToolKey
from ...ir.reading import Reading, Shape
from ...ir.request import Request
from ...models.rules import ModelRules
from ..common import hosted
from ..common.marks import read_mark

KINDS: Final = {kind.value: kind for kind in Hosted}  # the IR has Claude's names
# The versions that every model with the tool takes. None needs a beta: the SDK has them in `ToolUnionParam`.
_TYPES: Final = {Hosted.WEB_FETCH: "web_fetch_20250910", Hosted.CODE: "code_execution_20250825"}
_TOOL: Final = Shape(
    ("type", "name", "allowed_domains", "blocked_domains", "user_location", "max_uses", "cache_control"),
    defaults={"allowed_callers": ["direct"], "response_inclusion": "full", "use_cache": True},
    codes={"url_sources": hosted.OTHER_LIMIT},
    code=hosted.OTHER_OPTION,
)


def hosted_support(rules: ModelRules) -> dict[Hosted, HostedSupport]:
    limits = (*hosted.DOMAIN_LISTS, HostedOption.MAX_USES)
    options = {Hosted.WEB_SEARCH: (*limits, HostedOption.LOCATION), Hosted.WEB_FETCH: limits, Hosted.CODE: ()}
    return {kind: HostedSupport(options[kind], kind.value, both_domain_lists=False) for kind in hosted.kinds_of(rules)}


def read_hosted(kind: Hosted, config: Json, at: At, position: int, request: Request, reading: Reading) -> None:
    key = ToolKey(fields.string(config, "name", at) or kind.value)
    tool = HostedTool(kind, config, at, key, position)
    reading.set_aside(config, _TOOL, at)
    read_mark(config, at, reading)  # the IR has no place for it, so it is reported as unwritten
    hosted.read_domains(tool, config, at)
    hosted.read_location(tool, fields.mapping(config, "user_location", at), (at, "user_location"))
    tool.set_option(HostedOption.MAX_USES, fields.count(config, "max_uses", at), (at, "max_uses"))
    hosted.add_hosted(tool, request, reading)


def write_hosted(tool: HostedTool, job: Conversion) -> Json:
    version = _TYPES.get(tool.kind) or job.options.claude_web_search_version
    written: Json = {"type": version, "name": tool.kind.value, **hosted.write_domains(tool)}
    if tool.location:
        written["user_location"] = {"type": "approximate", **tool.location}
    if tool.max_uses:
        written["max_uses"] = tool.max_uses
    return written
