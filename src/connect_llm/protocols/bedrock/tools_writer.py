"""Writing a request's tools and its tool choice."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.request import FittedRequest, Given, Mode, Round, Tool
from ...models.rules import ModelRules
from ...request.tools import is_enforced
from ..common.settings import report_setting
from .cache_points import CachePoints
from .wire import HOSTED_NAMES, MODEL_FIELDS, is_claude


def write_tools(request: FittedRequest, body: Json, points: CachePoints, job: Conversion) -> None:
    """Converse has no choice `none`, so for that the tools go. But a history with calls is refused without any."""
    choice, claude = request.choice, is_claude(request.rules)
    parallel = request.settings.pop("parallel_calls", None)
    forbids_calls = choice is not None and choice.mode is Mode.NONE
    if not forbids_calls and (tools := _write_definitions(request, points, job)):
        body["toolConfig"] = {"tools": tools}
        _write_choice(request, parallel, body, job)
        return
    first_round = next((turn for turn in request.turns if type(turn) is Round), None)
    if first_round is None:
        return
    if choice is not None and forbids_calls and claude:
        body["toolConfig"] = {"tools": _write_definitions(request, points, job)}
        job.report("parameter_adjusted", choice.at, "the tool choice none became a field of the model's own")
    else:
        schema = {"type": "object", "properties": {}}
        spec = {"name": "no_tools_available", "description": "Never call this.", "inputSchema": {"json": schema}}
        body["toolConfig"] = {"tools": [{"toolSpec": spec}]}
        job.report("placeholder_tool_added", first_round.message.at, "a history with calls needs a tool to be declared")
    if claude:
        body[MODEL_FIELDS] = {"tool_choice": {"type": "none"}}


def _write_choice(request: FittedRequest, parallel: Given | None, body: Json, job: Conversion) -> None:
    """`auto` is left unsaid, since some models refuse any `toolChoice`. Claude's own field cannot stand beside one."""
    choice, config = request.choice, body["toolConfig"]
    if choice is not None and choice.mode is Mode.REQUIRED:
        config["toolChoice"] = {"tool": {"name": choice.allowed[0].name}} if choice.allowed else {"any": {}}
    if parallel is None or parallel.value:
        return
    if is_claude(request.rules) and "toolChoice" not in config:
        body[MODEL_FIELDS] = {"tool_choice": {"type": "auto", "disable_parallel_tool_use": True}}
    else:
        report_setting("parallel_calls", False, parallel.at, "has no equivalent in the target", job)


def _write_definitions(request: FittedRequest, points: CachePoints, job: Conversion) -> list[Json]:
    rules = request.rules
    tools: list[Json] = []
    for tool in request.tools:
        tools.append(_write_function(tool, rules, job))
        if is_claude(rules):  # Nova refuses a cache point here
            points.add(tool.cache, tools)
    tools += [tool.encoded or {"systemTool": {"name": HOSTED_NAMES[tool.kind]}} for tool in request.hosted]
    return tools


def _write_function(tool: Tool, rules: ModelRules, job: Conversion) -> Json:
    spec: Json = {"name": tool.name, "description": tool.description, "inputSchema": {"json": tool.schema}}
    if not tool.description:
        del spec["description"]
    if tool.strict and is_enforced(tool, rules, job):
        spec["strict"] = True
    return {"toolSpec": spec}
