"""Writing a request."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Text
from ...ir.request import FittedRequest, OutputFormat
from ..common.settings import setting_outlets, stop_sequences, within, write_settings
from .billing import write_billing
from .cache_points import CachePoints, cache_point
from .messages_writer import MessagesWriter
from .tools_writer import write_tools
from .wire import MODEL_FIELDS, SETTING_KEYS, is_claude, is_nova

OUTLETS: Final = setting_outlets(
    SETTING_KEYS, temperature=within(0, 1), top_p=within(0, 1), stop=stop_sequences(most=2500, blank=False)
)
_nova_top_k = within(0, 128)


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
        _write_top_k(request, body, job)
        write_billing(request, body, job)
        write_settings(request, OUTLETS, config, job)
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


def _write_top_k(request: FittedRequest, body: Json, job: Conversion) -> None:
    """Converse has no such setting, but these two makers take one among their own fields."""
    if "top_k" in request.settings and (is_claude(request.rules) or is_nova(request.rules)):
        given, model_fields = request.settings.pop("top_k"), body.setdefault(MODEL_FIELDS, {})
        if is_claude(request.rules):
            model_fields["top_k"] = given.value
        else:
            model_fields["inferenceConfig"] = {"topK": _nova_top_k(given.value, given.at, request, job)}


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
