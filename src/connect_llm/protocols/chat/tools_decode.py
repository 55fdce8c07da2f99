"""Reading a request's tools and its tool choice."""

from ...core import fields
from ...core.context import ToolKey
from ...core.conversion import Conversion
from ...core.errors import wrong_type
from ...core.paths import At, Json
from ...ir.request import Tool, ToolChoice, WebSearch
from ..common import web_search
from ..common.marks import MARK_KEYS, read_mark
from ..openai_common import request_decode as common

_TOOL_KEYS = MARK_KEYS | {"type", "function", "custom"}
_FUNCTION_KEYS = frozenset({"name", "description", "parameters", "strict"})


def read_tool(item: Json, at: At, job: Conversion) -> Tool | None:
    function = item.get("function")
    if len(item) == 2 and item.get("type") == "function" and type(function) is dict:
        return read_function_tool(function, (at, "function"), job)
    kind = item.get("type") or "function"
    if kind == "function":
        tool = read_function_tool(fields.required_mapping(item, "function", at), (at, "function"), job)
    elif kind == "custom":
        tool = _read_custom(fields.required_mapping(item, "custom", at), (at, "custom"), job)
    else:
        job.drop_type("hosted_tool_omitted", at, fields.string(item, "type", at))
        return None
    tool.cache = read_mark(item, at, job)
    job.drop_others(item, _TOOL_KEYS, at)
    return tool


def read_function_tool(function: Json, at: At, job: Conversion) -> Tool:
    if not _FUNCTION_KEYS.issuperset(function):
        job.drop_others(function, _FUNCTION_KEYS, at)
    return common.read_function(function, at)


def _read_custom(custom: Json, at: At, job: Conversion) -> Tool:
    job.drop_others(custom, {"name", "description", "format"}, at)
    form, where = fields.mapping(custom, "format", at), (at, "format")
    grammar = fields.mapping(form, "grammar", where)
    job.drop_others(form, {"type", "grammar"}, where)
    job.drop_others(grammar, common.GRAMMAR_KEYS, (where, "grammar"))
    return common.read_custom(custom, "", grammar, at)


def read_choice(choice: object, at: str, job: Conversion) -> ToolChoice | None:
    if isinstance(choice, str):
        return ToolChoice(common.read_mode(choice, at), at)
    if not isinstance(choice, dict):
        raise wrong_type(at, "a string or an object", choice)
    job.drop_others(choice, {"type", "name", "function", "custom", "allowed_tools", "mode", "tools"}, at)
    job.drop_others(fields.mapping(choice, "function", at), {"name"}, (at, "function"))
    if choice.get("type") == "allowed_tools":
        body = fields.mapping(choice, "allowed_tools", at) or choice
        mode = common.read_mode(fields.string(body, "mode", at) or "auto", (at, "mode"))
        allowed = [_tool_key(tool, where) for tool, where in fields.mappings(body, "tools", at)]
        return ToolChoice(mode if allowed else "none", at, allowed)
    return ToolChoice("required", at, [_tool_key(choice, at)], named=True)


def _tool_key(reference: Json, at: At) -> ToolKey:
    kind = fields.string(reference, "type", at) or "function"
    return ToolKey(fields.string(fields.mapping(reference, kind, at) or reference, "name", (at, kind)), "", kind)


def read_search(config: Json) -> WebSearch:
    at = "web_search_options"
    search = web_search.new_search(config, at, ("search_context_size", "user_location"))
    web_search.read_context_size(search)
    location, where = fields.mapping(config, "user_location", at), (at, "user_location")
    web_search.read_location(search, fields.mapping(location, "approximate", where), where)
    return search
