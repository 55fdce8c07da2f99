"""Reading a request's tools and its tool choice, also in the older spelling: `functions` and `function_call`."""

from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import ToolKey, ToolKind
from ...ir.reading import Reading, Shape
from ...ir.request import Mode, Request, Tool, ToolChoice
from ..common.marks import MARK_KEYS, read_mark
from ..openai_common import request_reader as common
from .hosted_tools import read_hosted_tool

CHOICE_KEYS: Final = ("function_call", "tool_choice")  # the later wins
_TOOL_KINDS: Final = {"function": ToolKind.FUNCTION, "custom": ToolKind.CUSTOM}

_USUAL_TOOL_KEYS: Final = frozenset({"type", "function"})
_TOOL: Final = Shape({*_USUAL_TOOL_KEYS, *MARK_KEYS, "custom"})
_OLD_FUNCTION: Final = Shape({"name", "description", "parameters", "strict"}, defaults=common.TOOL_DEFAULTS)
_FUNCTION: Final = Shape(_OLD_FUNCTION.known | MARK_KEYS, defaults=common.TOOL_DEFAULTS)
_CUSTOM: Final = Shape({"name", "description", "format"})
_FLAT_FUNCTION: Final = Shape({*_FUNCTION.known, "type", "input_schema"}, defaults=common.TOOL_DEFAULTS)
_FLAT_CUSTOM: Final = Shape({*_CUSTOM.known, "type"})
_CUSTOM_FORMAT: Final = Shape({"type", "grammar"})
_GRAMMAR: Final = Shape(common.GRAMMAR_KEYS)
_CHOICE: Final = Shape({"type", "name", "function", "custom", "allowed_tools", "mode", "tools"})
_CHOSEN_FUNCTION: Final = Shape({"name"})


def read_tools(payload: Json, request: Request, reading: Reading) -> None:
    for item, at in fields.mappings(payload, "tools", ROOT):
        kind = item.get("type") or "function"
        if "name" in item and "function" not in item and kind in ("function", "custom"):
            request.tools.append(_read_flat(item, at, reading))
            continue
        if kind == "function":
            function = fields.required_mapping(item, "function", at)
            tool = common.read_function(function, _FUNCTION, (at, "function"), reading)
            if not MARK_KEYS.isdisjoint(function):  # LiteLLM takes the tool's mark here too
                tool.cache = read_mark(function, tool.at, reading)
        elif kind == "custom":
            tool = _read_custom(fields.required_mapping(item, "custom", at), (at, "custom"), reading)
        else:
            read_hosted_tool(fields.string(item, "type", at), item, at, request, reading)
            continue
        if not _USUAL_TOOL_KEYS.issuperset(item):
            tool.cache = read_mark(item, at, reading) or tool.cache
            reading.set_aside(item, _TOOL, at)
        request.tools.append(tool)


def _read_flat(item: Json, at: At, reading: Reading) -> Tool:
    """Cursor does not nest its tools, and gives a schema under either vendor's key."""
    if item.get("type") == "custom" and "input_schema" not in item:
        form = fields.mapping(item, "format", at)
        reading.set_aside(item, _FLAT_CUSTOM, at)
        return common.read_custom(item, "", fields.mapping(form, "grammar", (at, "format")) or form, at)
    tool = common.read_function(item, _FLAT_FUNCTION, at, reading)
    if tool.schema is None and item.get("input_schema") is not None:
        tool.schema, tool.schema_key = fields.mapping(item, "input_schema", at), "input_schema"
    tool.cache = read_mark(item, at, reading)
    return tool


def read_functions(payload: Json, request: Request, reading: Reading) -> None:
    request.notes.legacy_calls = bool(payload["functions"]) and not payload.get("tools")
    for function, at in fields.mappings(payload, "functions", ROOT):
        request.tools.append(common.read_function(function, _OLD_FUNCTION, at, reading))


def _read_custom(custom: Json, at: At, reading: Reading) -> Tool:
    form, where = fields.mapping(custom, "format", at), (at, "format")
    grammar = fields.mapping(form, "grammar", where)
    reading.set_aside(custom, _CUSTOM, at)
    reading.set_aside(form, _CUSTOM_FORMAT, where)
    reading.set_aside(grammar, _GRAMMAR, (where, "grammar"))
    return common.read_custom(custom, "", grammar, at)


def read_choice(payload: Json, request: Request, reading: Reading) -> None:
    for key in CHOICE_KEYS:
        if payload.get(key) is not None:
            request.choice = _read_choice(payload[key], key, reading)


def _read_choice(choice: object, at: str, reading: Reading) -> ToolChoice:
    if isinstance(choice, str):
        return ToolChoice(common.read_mode(choice, at), at)
    if not isinstance(choice, dict):
        raise wrong_type(at, "a string or an object", choice)
    reading.set_aside(choice, _CHOICE, at)
    reading.set_aside(fields.mapping(choice, "function", at), _CHOSEN_FUNCTION, (at, "function"))
    if choice.get("type") == "allowed_tools":
        return common.read_allowed_tools(fields.mapping(choice, "allowed_tools", at) or choice, at, _tool_key)
    return ToolChoice(Mode.REQUIRED, at, [_tool_key(choice, at)], named=True)


def _tool_key(reference: Json, at: At) -> ToolKey:
    """The name belongs in an object under the type, but clients also put it beside the type, as in Responses."""
    kind = fields.string(reference, "type", at) or "function"
    name = fields.string(fields.mapping(reference, kind, at) or reference, "name", (at, kind))
    return ToolKey(name, "", _TOOL_KINDS.get(kind, ToolKind.BUILT_IN))
