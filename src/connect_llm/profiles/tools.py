"""Fits a request's tools, and its choice among them, to a dialect. Nothing here needs undoing in the answer."""

from collections.abc import Collection
from dataclasses import dataclass

from ..calls.arguments import parse_object
from ..core.fields import array, mapping, mappings, string
from ..core.format import Format
from ..core.jsontext import dumps
from ..core.paths import ROOT, At, Json
from ..schemas.fitter import SchemaFitter
from ..schemas.keywords import no_arguments
from .draft import Draft

_TOOL_KEYS = frozenset({"tools", "tool_choice", "parallel_tool_calls"})
_OBEYED_WHILE_THINKING = {"required": ("none", "required"), "unless_thinking": ("none",)}  # by `forced_choice`


@dataclass(frozen=True, slots=True)
class GivenChoice:
    """A request's `tool_choice`, in any format that dialects serve."""

    kind: str  # `auto`, or a word of a dialect's `tool_choices`
    names: tuple[str, ...] = ()  # the named or allowed tools
    forces: bool = False  # the model must call a tool


def read_choice(body: Json) -> GivenChoice:
    given = body.get("tool_choice")
    kind = string(given, "type", "tool_choice") if isinstance(given, dict) else string(body, "tool_choice", ROOT)
    if kind in ("required", "any"):
        return GivenChoice("required", forces=True)
    if isinstance(given, dict) and kind in ("function", "tool"):
        return GivenChoice("named", (name_of(given, "tool_choice"),), forces=True)
    if isinstance(given, dict) and kind == "allowed_tools":
        allowed = mapping(given, "allowed_tools", "tool_choice") or given  # only Chat nests it
        names = tuple(name_of(tool, at) for tool, at in mappings(allowed, "tools", "tool_choice"))
        return GivenChoice("allowed", names, forces=allowed.get("mode") == "required")
    return GivenChoice("none" if kind == "none" else "auto")


def name_of(tool: Json, at: At) -> str:
    return string(_definition(tool, at), "name", at)


def _definition(tool: Json, at: At) -> Json:
    return mapping(tool, "function", at) or tool  # only Chat nests it


def fit_tools(draft: Draft) -> None:
    body, dialect = draft.body, draft.dialect
    if _TOOL_KEYS.isdisjoint(body):
        return
    if not dialect.hosted_tools and body.get("tools"):
        _drop_hosted(draft)
    if body.get("tools"):
        _fit_choice(draft, dialect.tool_choices, "")
    if dialect.most_tools is not None and len(array(body, "tools", ROOT)) > dialect.most_tools:
        _drop_excess(draft, dialect.most_tools)
    for tool, at in mappings(body, "tools", ROOT):
        if _is_function(tool):
            _fit_function(_definition(tool, at), at, draft)
    declared_elsewhere = body.get("functions") or draft.target is Format.OPENAI_RESPONSES  # its items may hold tools
    if not (body.get("tools") or declared_elsewhere):
        _drop_tool_settings(draft)


def relax_forced_choice(draft: Draft) -> None:
    """For a model that will think."""
    obeyed = _OBEYED_WHILE_THINKING.get(draft.dialect.forced_choice)
    if obeyed and read_choice(draft.body).forces and draft.body.get("tools"):
        _fit_choice(draft, obeyed, " while thinking")


def _is_function(tool: Json) -> bool:
    return tool.get("type") == "function" or "input_schema" in tool


def _drop_tool_settings(draft: Draft) -> None:
    """Servers refuse an empty list, and a choice among none."""
    if read_choice(draft.body).forces:
        draft.report("tool_choice_omitted", "tool_choice", "gets no tool, so no call can be forced")
    for key in _TOOL_KEYS:
        draft.body.pop(key, None)


def _drop_hosted(draft: Draft) -> None:
    kept = []
    for tool, at in mappings(draft.body, "tools", ROOT):
        if _is_function(tool):
            kept.append(tool)
        else:
            draft.report("hosted_tool_omitted", at, "runs no tools of its own")
    draft.body["tools"] = kept


def _fit_choice(draft: Draft, obeyed: Collection[str], when: str) -> None:
    """A list of names becomes a shorter list of tools, and a call that cannot be forced is asked for."""
    body, choice = draft.body, read_choice(draft.body)
    if choice.kind == "auto" or choice.kind in obeyed:
        return
    if choice.kind != "required":
        names = set(choice.names)
        tools = [tool for tool, at in mappings(body, "tools", ROOT) if name_of(tool, at) in names]
        if len(tools) < len(body["tools"]):
            message = f"takes no such choice{when}, so the tools that it rules out were removed"
            draft.report("allowed_tool_names_approximated", "tool_choice", message)
        body["tools"] = tools
    if not body["tools"]:
        return
    if not choice.forces:
        _write_mode(draft, forced=False)
    elif "required" in obeyed:
        _write_mode(draft, forced=True)
    elif "named" in obeyed and len(body["tools"]) == 1 and draft.target is Format.OPENAI_CHAT:
        name = next(name_of(tool, at) for tool, at in mappings(body, "tools", ROOT))
        body["tool_choice"] = {"type": "function", "function": {"name": name}}
    else:
        _write_mode(draft, forced=False)
        draft.instruct("Answer the last message by calling one of your tools.")
        draft.report("tool_choice_omitted", "tool_choice", f"cannot force a call{when}, so the model is asked for one")


def _write_mode(draft: Draft, *, forced: bool) -> None:
    if draft.target is Format.CLAUDE:
        kept = {key: value for key, value in mapping(draft.body, "tool_choice", ROOT).items() if key != "name"}
        draft.body["tool_choice"] = kept | {"type": "any" if forced else "auto"}
    else:
        draft.body["tool_choice"] = "required" if forced else "auto"


def _drop_excess(draft: Draft, most: int) -> None:
    """The tools that the choice names are the last to go."""
    chosen = set(read_choice(draft.body).names)
    ranked = sorted(mappings(draft.body, "tools", ROOT), key=lambda placed: name_of(*placed) not in chosen)
    draft.body["tools"] = [tool for tool, _ in ranked[:most]]
    draft.report("tools_omitted", ("tools", most), f"takes at most {most} tools")


def _fit_function(function: Json, at: At, draft: Draft) -> None:
    key = "input_schema" if draft.target is Format.CLAUDE else "parameters"
    if not function.get(key):  # OpenAI lets it be absent; Mistral and MiniMax do not
        function[key] = no_arguments()
    elif draft.dialect.schemas is not None:
        fitter = SchemaFitter(draft.dialect.schemas, draft.job)
        function[key] = fitter.parameters(mapping(function, key, at), at, openapi=False)
    if not draft.dialect.strict_tools and function.pop("strict", None):
        draft.report("strict_schema_approximated", at, "has no strict mode for tools")


def fit_arguments(call: Json, at: At, draft: Draft) -> None:
    """For a server that parses the arguments of earlier calls. One cut-off call would fail every later turn."""
    text = call.get("arguments")
    if not isinstance(text, str) or parse_object(text, at, draft.job.values) is not None:
        return
    if text.strip():
        call["arguments"] = dumps({"invalid_json": text})
        draft.report("tool_arguments_invalid", (at, "arguments"), "takes only an object as arguments")
    else:
        call["arguments"] = "{}"
