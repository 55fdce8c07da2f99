"""Reading a request's tools and its tool choice. One entry of `tools` may hold several kinds of tool."""

from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.parts import ToolKey
from ...ir.reading import Reading
from ...ir.request import Mode, Request, Tool, ToolChoice
from .hosted_tools import KINDS, read_hosted
from .spelling import Keys, each

_TOOL: Final = Keys("functionDeclarations", *KINDS)
_FUNCTION: Final = Keys("name", "description", "parameters", "parametersJsonSchema")
_TOOL_CONFIG: Final = Keys("functionCallingConfig")
_CALLING_CONFIG: Final = Keys("mode", "allowedFunctionNames")
_MODES: Final = {"AUTO": Mode.AUTO, "VALIDATED": Mode.AUTO, "NONE": Mode.NONE, "ANY": Mode.REQUIRED}


def read_tools(payload: Json, request: Request, reading: Reading) -> None:
    for given, at in each(payload, "tools", ROOT):
        tool = _TOOL.camel(given)
        for key, value in tool.items():
            if key == "functionDeclarations":
                for item, item_at in each(tool, key, at):
                    request.tools.append(_read_function(item, item_at, reading))
            elif key in KINDS and value is not None:
                read_hosted(KINDS[key], fields.mapping(tool, key, at), (at, key), request, reading)
            elif value is not None:  # an empty object is how a hosted tool is switched on
                reading.set_aside_key(str(key), at, "hosted_tool_omitted")


def _read_function(item: Json, at: At, reading: Reading) -> Tool:
    item = _FUNCTION.read(item, at, reading)
    name, description = fields.required_string(item, "name", at), fields.string(item, "description", at)
    key = "parameters" if item.get("parametersJsonSchema") is None else "parametersJsonSchema"
    schema = None if item.get(key) is None else fields.mapping(item, key, at)
    return Tool(name, description, schema, at, key, openapi=key == "parameters")


def read_choice(key: str, payload: Json, request: Request, reading: Reading) -> None:
    config, at = _TOOL_CONFIG.read(payload[key], key, reading), (key, "functionCallingConfig")
    calling = _CALLING_CONFIG.read(fields.mapping(config, "functionCallingConfig", key), at, reading)
    if not calling:
        return
    word = fields.string(calling, "mode", at).upper()
    mode = Mode.AUTO if word in ("", "MODE_UNSPECIFIED") else _MODES.get(word)
    if mode is None:
        raise invalid((at, "mode"), "expected AUTO, ANY, NONE or VALIDATED")
    if word == "VALIDATED":  # AUTO, with every call held to its schema
        for tool in request.tools:
            tool.strict, tool.strict_at = True, (at, "mode")
    allowed = [ToolKey(name) for name in fields.strings(calling, "allowedFunctionNames", at) if mode is not Mode.NONE]
    request.choice = ToolChoice(mode, at, allowed, named=mode is Mode.REQUIRED and len(allowed) == 1)
