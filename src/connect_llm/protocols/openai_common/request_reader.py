"""Reading the parts of a request that both formats share."""

from collections.abc import Callable
from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import At, Json
from ...ir.parts import ToolKey, ToolKind
from ...ir.reading import Reading, Shape
from ...ir.request import Grammar, Mode, OutputFormat, Tool, ToolChoice

TOOL_DEFAULTS: Final = {"defer_loading": False, "async": False, "allowed_callers": ["direct"]}
GRAMMAR_KEYS: Final = frozenset({"syntax", "definition"})
_IMAGE_DETAILS: Final = ("low", "high", "auto", "original")
# `any` is Mistral's.
_MODES: Final = {"auto": Mode.AUTO, "none": Mode.NONE, "required": Mode.REQUIRED, "any": Mode.REQUIRED}
_SCHEMA_FORMAT: Final = Shape(("type", "name", "description", "schema", "strict"))


def read_function(function: Json, shape: Shape, at: At, reading: Reading) -> Tool:
    name, description, schema = function.get("name"), function.get("description"), function.get("parameters")
    if not shape.known.issuperset(function):
        reading.set_aside(function, shape, at)
    return Tool(
        name if name and type(name) is str else fields.required_string(function, "name", at),
        description if type(description) is str else fields.string(function, "description", at),
        schema if type(schema) is dict else _read_schema(function, "parameters", at),
        at,
        "parameters",
        "strict" in function and bool(fields.boolean(function, "strict", at)),
    )


def _read_schema(holder: Json, key: str, at: At) -> Json | None:
    return None if holder.get(key) is None else fields.mapping(holder, key, at)


def read_custom(custom: Json, namespace: str, grammar: Json, at: At) -> Tool:
    """A tool that takes free text."""
    name = fields.required_string(custom, "name", at)
    tool = Tool(name, fields.string(custom, "description", at), None, at, "format")
    tool.key = ToolKey(name, namespace, ToolKind.CUSTOM)
    if definition := fields.string(grammar, "definition", (at, "format")):
        tool.grammar = Grammar(fields.string(grammar, "syntax", (at, "format")) or "lark", definition)
    return tool


def read_mode(word: str, at: At) -> Mode:
    if word not in _MODES:
        raise invalid(at, "expected auto, none or required")
    return _MODES[word]


def read_allowed_tools(holder: Json, at: At, tool_key: Callable[[Json, At], ToolKey]) -> ToolChoice:
    mode = read_mode(fields.string(holder, "mode", at) or "auto", (at, "mode"))
    allowed = [tool_key(tool, where) for tool, where in fields.mappings(holder, "tools", at)]
    return ToolChoice(mode if allowed else Mode.NONE, at, allowed)


def read_output(kind: str, spec: Json, at: At, reading: Reading) -> OutputFormat | None:
    if kind == "json_object":
        return OutputFormat(at)
    if kind == "json_schema":
        reading.set_aside(spec, _SCHEMA_FORMAT, at)
        name, description = fields.string(spec, "name", at), fields.string(spec, "description", at)
        strict = bool(fields.boolean(spec, "strict", at))
        return OutputFormat(at, _read_schema(spec, "schema", at), name, description, strict)
    if kind not in ("", "text"):
        reading.set_aside_type(kind, at, "response_format_omitted")
    return None


def read_detail(holder: Json, at: At) -> str:
    """How closely the model is to look at an image. Empty if the word is not one of OpenAI's."""
    detail = fields.string(holder, "detail", at).strip().lower()
    return detail if detail in _IMAGE_DETAILS else ""
