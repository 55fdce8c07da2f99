"""Lowering a request's tools to what the target has: legal, distinct names, and functions for everything else."""

import re
from collections.abc import Sequence
from operator import attrgetter
from typing import Final

from ..calls.arguments import as_object, as_text, rename_arguments
from ..core.conversion import Conversion
from ..core.digest import digest
from ..ir.notes import SentTool
from ..ir.parts import FUNCTION, Call, ToolKey, ToolKind
from ..ir.request import FittedRequest, Mode, Tool, ToolChoice
from ..ir.traits import RequestTraits
from ..models.rules import ModelRules
from ..schemas.aliases import alias_arguments
from ..schemas.fitter import SchemaFitter, Verdict
from ..schemas.limits import StrictBudget
from ..schemas.rules import RequestLimits
from .hosted import reserved_names

_DEFINITION: Final = attrgetter("schema", "grammar", "strict", "description")
_LONGEST_NAME: Final = 64
_ILLEGAL: Final = re.compile(r"[^A-Za-z0-9_-]")


class ToolNames:
    """The name under which the upstream knows each tool. A name depends only on the tools declared before it."""

    def __init__(self, traits: RequestTraits, reserved: Sequence[str]) -> None:
        self.traits = traits
        self.reserved = reserved
        self.plain: dict[str, Tool] = {}  # functions that keep their names
        self.renamed: dict[ToolKey, Tool] = {}  # all other tools
        self.to_restore: dict[str, SentTool] = {}  # for the answer, by the name that the upstream is given

    def declare(self, tool: Tool) -> Tool | None:
        """Name the tool, or return its earlier declaration."""
        name = tool.name
        if tool.key is None:
            if name in self.plain:
                return self.plain[name]
            if self._is_free(name):
                self.plain[name] = tool
                return None
        key = tool.key or ToolKey(name)
        if key in self.renamed:
            return self.renamed[key]
        name, attempt = flat_name(key), 0
        while not self._is_free(name):
            name, attempt = _legal_name(key, attempt), attempt + 1
        tool.name, self.renamed[key], self.to_restore[name] = name, tool, SentTool(key)
        return None

    def find(self, key: ToolKey) -> Tool | None:
        if key.kind is FUNCTION and not key.namespace and key.name in self.plain:
            return self.plain[key.name]
        return self.renamed.get(key)

    def for_history(self, key: ToolKey) -> str:
        """History may call a tool that is no longer declared."""
        tool = self.find(key)
        name = tool.name if tool else flat_name(key)
        return name if tool or self.traits.tool_name.fullmatch(name) else _legal_name(key, 0)

    def _is_free(self, name: str) -> bool:
        taken = name in self.plain or name in self.to_restore or name in self.reserved
        return not taken and self.traits.tool_name.fullmatch(name) is not None


def flat_name(key: ToolKey) -> str:
    return f"{key.namespace}__{key.name}" if key.namespace else key.name


def _legal_name(key: ToolKey, attempt: int) -> str:
    """A name that every provider takes. Kimi wants a letter first."""
    stem = _ILLEGAL.sub("_", flat_name(key)[:_LONGEST_NAME])
    stem = stem if stem[:1].isalpha() else f"t{stem}"
    return f"{stem[: _LONGEST_NAME - 9]}_{digest(repr((key.name, key.namespace, key.kind.value, attempt)))[:8]}"


def lower_tools(request: FittedRequest, calls: list[Call], job: Conversion) -> dict[str, SentTool]:
    """Rewrite the definitions, the choice and the history's calls alike. Returns what an answer needs to undo it."""
    traits = request.traits
    names = ToolNames(traits, reserved_names(request) if request.hosted else ())
    if request.tools:
        request.tools = _lower_definitions(request.tools, names, traits, job)
    if request.choice:
        request.choice = _lower_choice(request.choice, request, names, job)
    if traits.most_tools and len(request.tools) > traits.most_tools:
        _drop_excess(request, traits.most_tools, job)
    if traits.schemas.request_limits is not None:
        _limit_strictness(request, traits.schemas.request_limits, job)
    if traits.schemas.plain_argument_names:
        _alias_arguments(request.tools, calls, names, job)
    plain, to_objects = names.plain, traits.object_arguments
    for call in calls:
        if call.key is not None or call.name not in plain:
            _lower_call(call, names, traits)
            if call.key is not None:
                continue
        if not to_objects:
            call.arguments = as_text(call.arguments, job.values)
        elif isinstance(call.arguments, str):
            parsed = as_object(call, job)
            call.arguments = {"invalid_json": call.arguments} if parsed is None else parsed
    return names.to_restore


def _lower_definitions(tools: list[Tool], names: ToolNames, traits: RequestTraits, job: Conversion) -> list[Tool]:
    kept, fitter = [], SchemaFitter(traits.schemas, job)
    for tool in tools:
        earlier = names.declare(tool)
        if tool.key is not None and not _stays_custom(tool.key, traits):
            if tool.key.kind is ToolKind.CUSTOM:
                _wrap_custom(tool, job)
            tool.key = None
        if tool.key is None:
            if tool.strict:
                _fit_strict(tool, fitter, job)
            else:
                tool.schema = fitter.parameters(tool.schema, (tool.at, tool.schema_key), tool.openapi)
        if earlier is None:
            kept.append(tool)
        elif _DEFINITION(earlier) != _DEFINITION(tool):
            earlier.schema, earlier.grammar, earlier.strict, earlier.description = _DEFINITION(tool)
            job.report("tool_redefined", tool.at, "a tool is declared twice, and the later declaration counts")
    return kept


def _fit_strict(tool: Tool, fitter: SchemaFitter, job: Conversion) -> None:
    fitted = fitter.strict_parameters(tool.schema, (tool.at, tool.schema_key), tool.openapi)
    tool.schema, tool.strict = fitted.schema, fitted.is_strict
    if fitted.verdict is not Verdict.ENFORCED:
        extent = "is enforced only in part" if tool.strict else "is not enforced"
        job.report("strict_schema_approximated", tool.place_of_strict(), f"a tool's schema {extent}: {fitted.reason}")


def is_enforced(tool: Tool, rules: ModelRules, job: Conversion) -> bool:
    """For a format in which only some models have strict tools. If this one has none, that is reported."""
    if tool.strict and not rules.strict_tools:
        job.report("strict_schema_approximated", tool.place_of_strict(), "this model has no strict tools")
    return tool.strict and rules.strict_tools


def _limit_strictness(request: FittedRequest, limits: RequestLimits, job: Conversion) -> None:
    """The output schema comes first, then the tools in order, so a tool declared later changes none before it."""
    strict = [tool for tool in request.tools if tool.strict]
    if not strict:
        return
    budget = StrictBudget(limits)
    if request.output is not None and request.output.schema is not None:
        budget.admit_output(request.output.schema)
    for tool in strict:
        if not budget.admit_tool(tool.schema or {}):
            tool.strict = False
            message = "a tool's schema is not enforced: the request is past the target's limits on strict schemas"
            job.report("strict_schema_approximated", tool.place_of_strict(), message)


def _alias_arguments(tools: list[Tool], calls: Sequence[Call], names: ToolNames, job: Conversion) -> None:
    """Replace the argument names that the target refuses, in the schemas and in the history's calls."""
    by_tool: dict[str, dict[str, str]] = {}
    for tool in tools:
        if tool.schema is not None and (aliases := alias_arguments(tool.schema, (tool.at, tool.schema_key), job)):
            by_tool[tool.name] = aliases
            sent = names.to_restore.setdefault(tool.name, SentTool(ToolKey(tool.name)))
            sent.own_names = {alias: own for own, alias in aliases.items()}
    if by_tool:
        for call in calls:
            called = names.find(call.key or ToolKey(call.name))
            if called is not None and called.name in by_tool:
                rename_arguments(call, by_tool[called.name], job)


def _stays_custom(key: ToolKey, traits: RequestTraits) -> bool:
    return key.kind is ToolKind.CUSTOM and traits.custom_tools


def _wrap_custom(tool: Tool, job: Conversion) -> None:
    properties = {"input": {"type": "string"}}
    tool.schema = {"type": "object", "properties": properties, "required": ["input"], "additionalProperties": False}
    if tool.grammar:
        syntax, definition = tool.grammar
        tool.description = f"{tool.description}\n\nThe input must follow this {syntax} grammar:\n{definition}".lstrip()
        job.report("custom_tool_format_approximated", (tool.at, "format"), "a grammar is described, not enforced")


def _lower_call(call: Call, names: ToolNames, traits: RequestTraits) -> None:
    key = call.key or ToolKey(call.name)
    call.name = names.for_history(key)
    if not _stays_custom(key, traits):
        call.key = None
        if key.kind is ToolKind.CUSTOM:
            call.arguments = {"input": call.arguments}


def _lower_choice(choice: ToolChoice, request: FittedRequest, names: ToolNames, job: Conversion) -> ToolChoice | None:
    if choice.allowed:
        tools = [tool for key in choice.allowed if (tool := names.find(key))]
        if len(tools) < len(choice.allowed):
            job.report("tool_choice_omitted", choice.at, "the tool choice names a tool that the target does not get")
        if not (tools or choice.hosted):
            return None
        keys = [ToolKey(tool.name, "", ToolKind.CUSTOM if tool.key else FUNCTION) for tool in tools]
        choice.allowed = list(dict.fromkeys(keys))
        if not (choice.named or names.traits.allowed_tools):
            allowed = {tool.name for tool in tools}
            request.tools = [tool for tool in request.tools if tool.name in allowed]
            choice.allowed = []
            job.report("allowed_tool_names_approximated", choice.at, "the tools that are not allowed were removed")
    elif not (request.tools or (request.hosted and names.traits.hosted_choice)):
        if choice.mode is Mode.REQUIRED:
            job.report("tool_choice_omitted", choice.at, "a call is required, but the target gets no function")
        return None
    return choice


def _drop_excess(request: FittedRequest, most: int, job: Conversion) -> None:
    chosen = {key.name for key in request.choice.allowed[:most]} if request.choice else set()
    ranked = sorted(request.tools, key=lambda tool: tool.name not in chosen)
    job.report("tools_omitted", ranked[most].at, f"the model takes at most {most} tools")
    request.tools = ranked[:most]
    if request.choice:
        del request.choice.allowed[most:]
