"""Reading a request."""

from typing import Any, Final

from ...calls.arguments import parse_object
from ...core import fields
from ...core.errors import invalid
from ...core.paths import ROOT, At, Json
from ...ir.parts import Part, Text
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Message, OutputFormat, Request, Result, StoredHistory
from ...ir.roles import ASSISTANT, SYSTEM, USER, Role
from ...request.content import mark_last
from ..common.layout import Layout
from ..common.marks import mark_last_item
from ..common.settings import limit_reader, setting_reader
from .cache_points import read_cache_point
from .content_reader import kind_of, read_block, read_texts
from .reasoning import REASONING_KEYS, read_reasoning
from .tools_reader import read_claude_choice, read_tool_config
from .wire import MODEL_FIELDS, SERVICE_TIERS, SETTING_KEYS

_ROLES: Final = {"user": USER, "assistant": ASSISTANT, "system": SYSTEM}
_MESSAGE: Final = Shape({"role", "content"})
_RESULT: Final = Shape({"toolUseId", "content", "status", "type"})
_CITED: Final = Shape({"content"}, codes={"citations": "citations_omitted"})
_OUTPUT_CONFIG: Final = Shape({"textFormat", "effort"})
_TEXT_FORMAT: Final = Shape({"type", "structure"})
_STRUCTURE: Final = Shape({"jsonSchema"})
_JSON_SCHEMA: Final = Shape({"schema", "name", "description"})
_CLAUDE_OUTPUT_CONFIG: Final = Shape({"effort", "format"})
_TIER: Final = Shape({"type"})
_NOVA_CONFIG: Final = Shape({"topK"})
_read_nova_top_k = setting_reader("top_k", "topK", f"{MODEL_FIELDS}.inferenceConfig")


def read_request(payload: Json, request: Request, reading: Reading) -> None:
    _LAYOUT.read(payload, request, reading)
    if MODEL_FIELDS in payload or "outputConfig" in payload:
        read_reasoning(payload, request, reading)
    if not request.stored:  # a stored prompt brings messages of its own
        fields.required_array(payload, "messages", ROOT)
    for message, at in fields.mappings(payload, "messages", ROOT):
        reading.set_aside(message, _MESSAGE, at)
        role = _ROLES.get(fields.string(message, "role", at))
        if role is None:
            raise invalid((at, "role"), "expected user, assistant or system")
        _read_message(role, fields.array(message, "content", at), (at, "content"), at, request, reading)


def _read_system(payload: Json, request: Request, reading: Reading) -> None:
    _read_message(SYSTEM, fields.array(payload, "system", ROOT), "system", "system", request, reading)


def _read_message(role: Role, blocks: list[Any], blocks_at: At, at: At, request: Request, reading: Reading) -> None:
    """Its results become items of their own, before the rest of it."""
    parts: list[Part] = []
    kind = ""
    for index, block in enumerate(blocks):
        block_at = (blocks_at, index)
        before, kind = kind, kind_of(block, block_at, reading)
        if kind == "toolResult" and role is not ASSISTANT:
            request.items.append(_read_result(fields.mapping(block, kind, block_at), (block_at, kind), reading))
        elif kind == "citationsContent":
            parts.append(_read_cited(fields.mapping(block, kind, block_at), (block_at, kind), reading))
        elif kind == "guardContent":
            reading.set_aside_key(kind, block_at, "guardrail_omitted")
            parts.append(_read_guarded(fields.mapping(block, kind, block_at), (block_at, kind), reading))
        elif kind != "cachePoint":
            parts.append(read_block(kind, block, block_at, reading))
        elif parts and before != "toolResult":
            mark_last(parts, read_cache_point(block, block_at, reading))
        else:
            mark_last_item(request, read_cache_point(block, block_at, reading))
    if parts or not blocks:
        request.items.append(Message(role, parts, at))


def _read_cited(cited: Json, at: At, reading: Reading) -> Text:
    reading.set_aside(cited, _CITED, at)
    return Text("".join(read_texts(cited, "content", at, reading)))


def _read_guarded(guarded: Json, at: At, reading: Reading) -> Part:
    """The model reads it like any other content."""
    if guarded.get("text") is not None:
        return Text(fields.string(fields.mapping(guarded, "text", at), "text", (at, "text")))
    return read_block(kind_of(guarded, at, reading), guarded, at, reading)


def _read_result(result: Json, at: At, reading: Reading) -> Result:
    reading.set_aside(result, _RESULT, at)
    content = _lone_text(result.get("content")) or _read_result_parts(result, at, reading)
    is_error = "status" in result and fields.string(result, "status", at) == "error"
    return Result(fields.string(result, "toolUseId", at), content, at, "", is_error)


def _lone_text(blocks: object) -> str:
    """Empty unless they are one bare text, as most results are. Long histories gain 12% by making no part of it."""
    if isinstance(blocks, list) and len(blocks) == 1 and isinstance(block := blocks[0], dict) and len(block) == 1:
        text = block.get("text")
        return text if isinstance(text, str) else ""
    return ""


def _read_result_parts(result: Json, at: At, reading: Reading) -> list[Part]:
    parts: list[Part] = []
    for block, block_at in fields.mappings(result, "content", at):
        kind = kind_of(block, block_at, reading)
        if kind == "json":
            parts.append(Text(reading.values.dumps(reading.values.own(block, block_at)[kind])))
        elif kind in ("toolUse", "toolResult"):
            reading.set_aside_type(kind, block_at, "unsupported_content_block")
        else:
            parts.append(read_block(kind, block, block_at, reading))
    return parts


def _read_inference_config(payload: Json, request: Request, reading: Reading) -> None:
    _INFERENCE_LAYOUT.read(fields.mapping(payload, "inferenceConfig", ROOT), request, reading)


def _read_model_fields(payload: Json, request: Request, reading: Reading) -> None:
    _MODEL_LAYOUT.read(fields.mapping(payload, MODEL_FIELDS, ROOT), request, reading)


def _read_tier(payload: Json, request: Request, reading: Reading) -> None:
    at = "serviceTier"
    given = fields.mapping(payload, at, ROOT)
    reading.set_aside(given, _TIER, at)
    if (tier := fields.string(given, "type", at)) in SERVICE_TIERS:
        request.settings["service_tier"] = Given(tier, at)
    elif tier:  # reserved capacity is Bedrock's own
        reading.set_aside_key(at, ROOT)


def _read_prompt_variables(payload: Json, request: Request, reading: Reading) -> None:
    if fields.mapping(payload, "promptVariables", ROOT):
        request.stored += (StoredHistory("stored_prompt_omitted", "promptVariables"),)


def _read_output_config(payload: Json, request: Request, reading: Reading) -> None:
    config = fields.mapping(payload, "outputConfig", ROOT)
    reading.set_aside(config, _OUTPUT_CONFIG, "outputConfig")
    format, format_at = fields.mapping(config, "textFormat", "outputConfig"), ("outputConfig", "textFormat")
    if not format:
        return
    reading.set_aside(format, _TEXT_FORMAT, format_at)
    structure, structure_at = fields.required_mapping(format, "structure", format_at), (format_at, "structure")
    reading.set_aside(structure, _STRUCTURE, structure_at)
    given, at = fields.required_mapping(structure, "jsonSchema", structure_at), (structure_at, "jsonSchema")
    reading.set_aside(given, _JSON_SCHEMA, at)
    schema = parse_object(fields.required_string(given, "schema", at), (at, "schema"), reading.values)
    if schema is None:
        raise invalid((at, "schema"), "expected a JSON object, as text")
    request.output = OutputFormat(at, schema, fields.string(given, "name", at), fields.string(given, "description", at))


def _read_claude_output_config(model_fields: Json, request: Request, reading: Reading) -> None:
    config, at = fields.mapping(model_fields, "output_config", MODEL_FIELDS), (MODEL_FIELDS, "output_config")
    reading.set_aside(config, _CLAUDE_OUTPUT_CONFIG, at)
    if request.output is None and (format := fields.mapping(config, "format", at)):
        request.output = OutputFormat((at, "format"), fields.required_mapping(format, "schema", (at, "format")))


def _read_nova_config(model_fields: Json, request: Request, reading: Reading) -> None:
    config = fields.mapping(model_fields, "inferenceConfig", MODEL_FIELDS)
    reading.set_aside(config, _NOVA_CONFIG, (MODEL_FIELDS, "inferenceConfig"))
    _read_nova_top_k(config, request, reading)


_INFERENCE_LAYOUT: Final = Layout(
    {
        **{key: setting_reader(name, key, "inferenceConfig") for key, name in SETTING_KEYS.items()},
        "maxTokens": limit_reader("maxTokens", "inferenceConfig"),
    },
    read_apart=(),
    codes={},
    defaults={},
    at="inferenceConfig",
)
_MODEL_LAYOUT: Final = Layout(
    {
        "top_k": setting_reader("top_k", "top_k", MODEL_FIELDS),
        "inferenceConfig": _read_nova_config,
        "output_config": _read_claude_output_config,
        "tool_choice": read_claude_choice,
    },
    read_apart=(*REASONING_KEYS, "anthropic_beta"),  # a beta only unlocks fields, and those are reported themselves
    codes={"tools": "hosted_tool_omitted"},
    defaults={},
    at=MODEL_FIELDS,
)
_LAYOUT: Final = Layout(
    {
        "system": _read_system,
        "inferenceConfig": _read_inference_config,
        "toolConfig": read_tool_config,
        "outputConfig": _read_output_config,
        "serviceTier": _read_tier,
        "requestMetadata": setting_reader("metadata", "requestMetadata"),
        "promptVariables": _read_prompt_variables,
        MODEL_FIELDS: _read_model_fields,
    },
    read_apart=("modelId", "messages"),
    codes={"guardrailConfig": "guardrail_omitted"},
    defaults={
        "additionalModelResponseFieldPaths": ["/stop_sequence"],
        "performanceConfig": {"latency": "standard"},
    },
)
