"""Writing a request."""

import re
from typing import Final

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Text
from ...ir.request import FittedRequest, Given, OutputFormat
from ..common.settings import report_setting, setting_outlets, stop_sequences, within, write_settings
from .cache_points import CachePoints, cache_point
from .messages_writer import MessagesWriter
from .tools_writer import write_tools
from .wire import MODEL_FIELDS, SERVICE_TIERS, SETTING_KEYS, is_claude, is_nova

OUTLETS: Final = setting_outlets(
    SETTING_KEYS, temperature=within(0, 1), top_p=within(0, 1), stop=stop_sequences(most=2500, blank=False)
)
_nova_top_k: Final = within(0, 128)
# The limits on metadata are those of botocore's model of the service.
_METADATA_WORD: Final = re.compile(r"[a-zA-Z0-9\s:_@$#=/+,.-]{0,256}", re.ASCII)
_MOST_METADATA: Final = 16


def write_request(request: FittedRequest, job: Conversion) -> Json:
    body: Json = {}
    points = CachePoints(request.rules)
    write_tools(request, body, points, job)
    if request.system:
        body["system"] = _write_system(request, points)
    writer = MessagesWriter(request.rules, points, job)
    writer.write(request.turns)
    body["messages"] = writer.messages
    config: Json = {} if request.limit is None else {"maxTokens": request.limit}
    if request.settings:
        _write_settings(request, body, config, job)
    if config:
        body["inferenceConfig"] = config
    if request.output is not None and request.output.schema is not None:
        body["outputConfig"] = {"textFormat": _write_format(request.output, job)}
    if request.marks:
        points.settle([*_shared_lists(body), *(message["content"] for message in writer.messages)], job)
    elif job.options.claude_auto_cache and is_claude(request.rules) and request.rules.cache_points:
        _add_automatic_points(body)
    return body


def _write_system(request: FittedRequest, points: CachePoints) -> list[Json]:
    blocks: list[Json] = []
    for message in request.system:
        for part in message.parts:
            assert isinstance(part, Text)  # fitting leaves no other kind
            blocks.append({"text": part.text})
            points.add(part.cache, blocks)
    return blocks


def _write_settings(request: FittedRequest, body: Json, config: Json, job: Conversion) -> None:
    given, rules = request.settings, request.rules
    # Converse has no `top_k`, but these two makers take one among their own fields.
    if is_claude(rules) and (top_k := given.pop("top_k", None)):
        body.setdefault(MODEL_FIELDS, {})["top_k"] = top_k.value
    elif is_nova(rules) and (top_k := given.pop("top_k", None)):
        fitted = _nova_top_k(top_k.value, top_k.at, request, job)
        body.setdefault(MODEL_FIELDS, {})["inferenceConfig"] = {"topK": fitted}
    if tier := given.pop("service_tier", None):
        if tier.value == "default" or (tier.value in SERVICE_TIERS and rules.service_tiers):
            body["serviceTier"] = {"type": SERVICE_TIERS[tier.value]}
        else:
            report_setting("service_tier", tier.value, tier.at, "is not one that this model has", job)
    if metadata := given.pop("metadata", None):
        _write_metadata(metadata, body, job)
    write_settings(request, OUTLETS, config, job)


def _write_metadata(metadata: Given, body: Json, job: Conversion) -> None:
    for key, value in metadata.value.items():
        is_legal = key and all(isinstance(word, str) and _METADATA_WORD.fullmatch(word) for word in (key, value))
        if is_legal and len(body.setdefault("requestMetadata", {})) < _MOST_METADATA:
            body["requestMetadata"][key] = value
        else:
            job.report("unsupported_request_field", (metadata.at, str(key)), "metadata holds a few plain strings")


def _write_format(output: OutputFormat, job: Conversion) -> Json:
    definition = {"schema": job.values.dumps(output.schema), "name": output.name or "response"}
    if output.description:
        definition["description"] = output.description
    return {"type": "json_schema", "structure": {"jsonSchema": definition}}


def _shared_lists(body: Json) -> list[list[Json]]:
    """The tools and the system prompt, which come before the conversation."""
    return [blocks for blocks in (body.get("toolConfig", {}).get("tools"), body.get("system")) if blocks]


def _add_automatic_points(body: Json) -> None:
    """One point for what conversations share, and one that moves along with this conversation."""
    for blocks in (*_shared_lists(body)[-1:], body["messages"][-1]["content"]):
        if "document" not in blocks[-1]:
            blocks.append(cache_point())
