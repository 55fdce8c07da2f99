"""Writing the parts of a request that both formats share."""

import re
from collections.abc import Sequence

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Text
from ...ir.request import SYSTEM, Message, OutputFormat, Request
from ..common.settings import clamp_setting, drop_setting, fit_identifier
from .wire import NAME

_JSON_WORD = re.compile("json", re.IGNORECASE)
_TIERS = ("auto", "default", "flex", "scale", "priority", "fast")


def output_spec(output: OutputFormat) -> Json:
    name = output.name if NAME.fullmatch(output.name) else re.sub(r"[^a-zA-Z0-9_-]", "_", output.name)[:64]
    spec: Json = {"name": name or "response", "schema": output.schema, "strict": bool(output.strict)}
    if output.description:
        spec["description"] = output.description
    return spec


def fit_settings(request: Request, job: Conversion) -> None:
    settings = request.settings
    if not request.tools:
        settings.pop("parallel_calls", None)  # it limits nothing, and is refused without tools
    clamp_setting(settings, "temperature", 0, 2, job)
    clamp_setting(settings, "top_p", 0, 1, job)
    for name in settings.keys() & {"user", "safety_identifier", "cache_key"}:
        fit_identifier(settings, name, 64)
    if "service_tier" in settings and settings["service_tier"][0] not in _TIERS:
        drop_setting(settings, "service_tier", "is not one that the target has", job)


def says_json(messages: Sequence[Message]) -> bool:
    return any(type(part) is Text and _JSON_WORD.search(part.text) for message in messages for part in message.parts)


def ensure_json_word(request: Request, job: Conversion) -> None:
    """JSON mode is refused unless a message says "JSON". The word goes at the tail, to keep the prefix stable."""
    output = request.output
    if output and output.schema is None and not (says_json(request.system) or says_json(request.messages)):
        job.report("json_instruction_added", output.at, "JSON mode needs the word JSON, so a message was added")
        request.messages = [*request.messages, Message(SYSTEM, [Text("Respond in JSON.")], output.at)]
