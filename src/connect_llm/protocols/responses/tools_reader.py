"""Reading a request's tools, wherever they are declared, and its tool choice."""

from typing import Final

from ...core import fields
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import ToolKey, ToolKind
from ...ir.reading import Reading, Shape
from ...ir.request import Mode, Request, Tool, ToolChoice
from ..openai_common import request_reader as common
from .client_tools import CLIENT_TOOLS, read_client_tool, runs_in_container
from .hosted_tools import TYPES, plain_type, read_hosted_tool
from .wire import TOOL_SEARCH

_TOOL_KEYS: Final = ("type", "name", "description", "parameters", "strict", "format", "execution")
_TOOL: Final = Shape(_TOOL_KEYS, defaults=common.TOOL_DEFAULTS)
# Once a search has found a tool, it is deferred no more, whatever it says.
_FOUND_TOOL: Final = Shape((*_TOOL_KEYS, "defer_loading"), defaults=common.TOOL_DEFAULTS)
_NAMESPACE: Final = Shape(("type", "name", "description", "tools"))
_GRAMMAR: Final = Shape(("type", *common.GRAMMAR_KEYS))
_CHOICE: Final = Shape(("type", "name", "namespace", "mode", "tools"))
_LONGEST_NAMESPACE: Final = 256  # each of its tools repeats the name, so without a bound the cost is quadratic


def read_tools(holder: Json, request: Request, reading: Reading, at: At = ROOT) -> None:
    shape = _FOUND_TOOL if holder.get("type") == "tool_search_output" else _TOOL
    for given, where in fields.mappings(holder, "tools", at):
        kind = fields.string(given, "type", where) or "function"
        if kind == "function":
            request.tools.append(common.read_function(given, shape, where, reading))
        elif kind == "namespace":
            request.tools += _read_namespace(given, shape, where, reading)
        elif plain_type(kind) in TYPES.values() or (kind == "shell" and runs_in_container(given, where)):
            read_hosted_tool(plain_type(kind), given, where, request, reading)
        elif tool := _read_other_tool(kind, given, "", shape, where, reading):
            request.tools.append(tool)


def _read_namespace(given: Json, shape: Shape, at: At, reading: Reading) -> list[Tool]:
    name, about = fields.required_string(given, "name", at), fields.string(given, "description", at)
    if len(name) > _LONGEST_NAMESPACE:
        raise invalid((at, "name"), f"a namespace's name has at most {_LONGEST_NAMESPACE} characters")
    reading.set_aside(given, _NAMESPACE, at)
    tools = []
    for member, where in fields.mappings(given, "tools", at):
        kind = fields.string(member, "type", where) or "function"
        if kind == "function":
            function = common.read_function(member, shape, where, reading)
            function.key = ToolKey(function.name, name)
            tools.append(function)
        elif tool := _read_other_tool(kind, member, name, shape, where, reading):
            tools.append(tool)
    if tools and about:  # on the first tool alone, so that the model still reads it just once
        tools[0].description = f"{tools[0].description}\n\nAbout the {name} tools: {about}".lstrip()
    return tools


def _read_other_tool(kind: str, given: Json, namespace: str, shape: Shape, at: At, reading: Reading) -> Tool | None:
    """None for a tool that only OpenAI can run."""
    if kind == "custom":
        grammar = fields.mapping(given, "format", at)
        reading.set_aside(grammar, _GRAMMAR, (at, "format"))
        reading.set_aside(given, shape, at)
        return common.read_custom(given, namespace, grammar, at)
    if kind == "tool_search" and given.get("execution") == "client":
        tool = common.read_function(given | {"name": TOOL_SEARCH.name}, shape, at, reading)
        tool.key = TOOL_SEARCH
        return tool
    if kind in CLIENT_TOOLS:
        return read_client_tool(kind, given, at, reading)
    reading.set_aside_type(kind, at, "tool_search_approximated" if kind == "tool_search" else "hosted_tool_omitted")
    return None


def read_choice(payload: Json, request: Request, reading: Reading) -> None:
    choice, at = payload["tool_choice"], "tool_choice"
    if isinstance(choice, str):
        request.choice = ToolChoice(common.read_mode(choice, at), at)
        return
    if not isinstance(choice, dict):
        raise wrong_type(at, "a string or an object", choice)
    reading.set_aside(choice, _CHOICE, at)
    if choice.get("type") == "allowed_tools":
        request.choice = common.read_allowed_tools(choice, at, _read_tool_key)
    else:
        request.choice = ToolChoice(Mode.REQUIRED, at, [_read_tool_key(choice, at)], named=True)


def _read_tool_key(reference: Json, at: At) -> ToolKey:
    kind = fields.string(reference, "type", at) or "function"
    if kind not in ("function", "custom"):  # such a tool has no name but its type
        return ToolKey(plain_type(kind), "", ToolKind.BUILT_IN)
    return ToolKey(fields.string(reference, "name", at), fields.string(reference, "namespace", at), ToolKind(kind))
