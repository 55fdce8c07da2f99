"""The parts of a request that both formats share."""

import re
from collections.abc import Sequence

from ...core import fields
from ...core.context import ToolKey
from ...core.conversion import Conversion
from ...core.errors import invalid
from ...core.paths import At, Json, label
from ...ir.parts import Text
from ...ir.request import SYSTEM, Message, OutputFormat, Request, Tool
from ...ir.traits import SchemaRules
from ...passes.settings import clamp_setting, drop_setting, fit_identifier

NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
SCHEMAS = SchemaRules(
    plain_root=True,
    explicit_members=True,
    strict=True,
    strict_requires_all=True,
    strict_refuses=frozenset(
        {"oneOf", "allOf", "not", "if", "dependentRequired", "dependentSchemas", "propertyNames", "uniqueItems"}
    ),
)
SETTING_KEYS = {
    "temperature": "temperature",
    "top_p": "top_p",
    "top_logprobs": "top_logprobs",
    "parallel_tool_calls": "parallel_calls",
    "user": "user",
    "safety_identifier": "safety_identifier",
    "metadata": "metadata",
    "store": "store",
    "service_tier": "service_tier",
    "moderation": "moderation",
    "prompt_cache_key": "cache_key",
    "prompt_cache_options": "cache_options",
    "prompt_cache_retention": "cache_retention",
}
DETAILS = ("low", "high", "auto", "original")
_FORMAT_KEYS = frozenset({"type", "name", "description", "schema", "strict"})
_JSON_WORD = re.compile("json", re.IGNORECASE)


def read_function(function: Json, at: At) -> Tool:
    name, description, strict = function.get("name"), function.get("description", ""), function.get("strict", False)
    if not (name and type(name) is str and type(description) is str and type(strict) is bool):
        name, description = fields.required_string(function, "name", at), fields.string(function, "description", at)
        strict = bool(fields.boolean(function, "strict", at))
    return Tool(name, description, function.get("parameters"), at, "parameters", strict)


def read_mode(mode: str, at: At) -> str:
    if mode not in ("auto", "none", "required", "any"):  # the last is Mistral's word
        raise invalid(at, "expected auto, none or required")
    return "required" if mode == "any" else mode


def read_output(kind: str, spec: Json, at: At, job: Conversion) -> OutputFormat | None:
    if kind == "json_object":
        return OutputFormat(at)
    if kind == "json_schema":
        job.drop_others(spec, _FORMAT_KEYS, at)
        name, description = fields.string(spec, "name", at), fields.string(spec, "description", at)
        return OutputFormat(at, spec.get("schema"), name, description, bool(fields.boolean(spec, "strict", at)))
    if kind not in ("", "text"):
        job.report("response_format_omitted", at, f"the output format {label(kind)} has no equivalent")
    return None


def output_spec(output: OutputFormat) -> Json:
    name = output.name if NAME.fullmatch(output.name) else re.sub(r"[^a-zA-Z0-9_-]", "_", output.name)[:64]
    spec: Json = {"name": name or "response", "schema": output.schema, "strict": bool(output.strict)}
    if output.description:
        spec["description"] = output.description
    return spec


def read_detail(holder: Json, at: At) -> str:
    detail = fields.string(holder, "detail", at).strip().lower()
    return detail if detail in DETAILS else ""


def fit_settings(request: Request, job: Conversion) -> None:
    settings = request.settings
    if not request.tools:
        settings.pop("parallel_calls", None)  # it limits nothing, and is refused without tools
    if "temperature" in settings:
        clamp_setting(settings, "temperature", 0, 2, job)
    if "top_p" in settings:
        clamp_setting(settings, "top_p", 0, 1, job)
    for name in ("user", "safety_identifier", "cache_key"):
        if name in settings:
            fit_identifier(settings, name, 64)
    if "service_tier" in settings and settings["service_tier"][0] not in _TIERS:
        drop_setting(settings, "service_tier", "is not one that the target has", job)


_TIERS = ("auto", "default", "flex", "scale", "priority", "fast")


def says_json(messages: Sequence[Message]) -> bool:
    return any(type(part) is Text and _JSON_WORD.search(part.text) for message in messages for part in message.parts)


def ensure_json_word(request: Request, job: Conversion) -> None:
    """JSON mode is refused unless a message says "JSON". The word goes at the tail, to keep the prefix stable."""
    output = request.output
    if output and output.schema is None and not (says_json(request.system) or says_json(request.messages)):
        job.report("json_instruction_added", output.at, "JSON mode needs the word JSON, so a message was added")
        request.messages = [*request.messages, Message(SYSTEM, [Text("Respond in JSON.")], output.at)]


def read_custom(custom: Json, namespace: str, grammar: Json, at: At) -> Tool:
    name = fields.required_string(custom, "name", at)
    tool = Tool(name, fields.string(custom, "description", at), None, at, "format")
    tool.origin = ToolKey(name, namespace, "custom")
    if definition := fields.string(grammar, "definition", (at, "format")):
        tool.grammar = (fields.string(grammar, "syntax", (at, "format")) or "lark", definition)
    return tool
