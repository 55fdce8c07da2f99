"""Declaring the tools that Google runs. An empty object switches one on."""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.hosted import HostedOption, HostedSupport, HostedTool, Period
from ...ir.parts import Hosted
from ...ir.reading import Reading, Shape
from ...ir.request import Request
from ...models.rules import ModelRules
from ..common import hosted
from .spelling import Keys

_KEYS: Final = {Hosted.WEB_SEARCH: "googleSearch", Hosted.WEB_FETCH: "urlContext", Hosted.CODE: "codeExecution"}
KINDS: Final = {key: kind for kind, key in _KEYS.items()} | dict.fromkeys(
    ("googleSearchRetrieval", "enterpriseWebSearch"), Hosted.WEB_SEARCH
)
_SPELLINGS: Final = Keys("excludeDomains", "timeRangeFilter", "blockingConfidence", "searchTypes")
_OPTIONS: Final = Shape(
    ("excludeDomains", "timeRangeFilter"),
    defaults={"searchTypes": {"webSearch": {}}},
    codes={"blockingConfidence": hosted.OTHER_LIMIT},
    code=hosted.OTHER_OPTION,
)
_PERIOD: Final = Keys("startTime", "endTime")


def hosted_support(rules: ModelRules) -> dict[Hosted, HostedSupport]:
    """Only Vertex AI takes `excludeDomains` and only the Gemini API `timeRangeFilter`, so neither is sent."""
    return dict.fromkeys(hosted.kinds_of(rules), HostedSupport())


def read_hosted(kind: Hosted, config: Json, at: At, request: Request, reading: Reading) -> None:
    tool, options = HostedTool(kind, config, at), _SPELLINGS.camel(config)
    reading.set_aside(options, _OPTIONS, at)
    tool.set_option(HostedOption.BLOCKED_DOMAINS, fields.strings(options, "excludeDomains", at), (at, "excludeDomains"))
    where = (at, "timeRangeFilter")
    if period := _PERIOD.read(fields.mapping(options, "timeRangeFilter", at), where, reading):
        start, end = fields.string(period, "startTime", where), fields.string(period, "endTime", where)
        tool.set_option(HostedOption.PERIOD, Period(start or "any time", end or "now"), where)
    hosted.add_hosted(tool, request, reading)


def write_hosted(tool: HostedTool) -> Json:
    return {_KEYS[tool.kind]: {}} if tool.encoded is None else tool.encoded
