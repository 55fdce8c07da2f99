"""The thinking controls, which stand in `generationConfig.thinkingConfig`."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...core.reasoning import NO_INTENT
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Request
from ...reasoning.effort import checked_intent
from ..common.settings import report_setting
from ..google_common.thinking import Thinking, choose_thinking
from .spelling import Keys, either

_THINKING: Final = Keys("thinkingLevel", "thinkingBudget", "includeThoughts")
_SAMPLING: Final = {"temperature": "temperature", "top_p": "topP", "top_k": "topK"}


def config_key(payload: Json) -> str:
    """The spelling of `generationConfig` that counts in this request."""
    is_snake = "generation_config" in payload and not payload.get("generationConfig")
    return "generation_config" if is_snake else "generationConfig"


def read_reasoning(payload: Json, request: Request, reading: Reading) -> None:
    key = request.intent_at = config_key(payload)
    if isinstance(config := payload.get(key), dict):
        read_thinking(key, config, request, reading)


def read_thinking(config_at: str, config: Json, request: Request, reading: Reading) -> None:
    key = either(config, "thinkingConfig", "thinking_config")
    at = (config_at, key)
    if thinking := _THINKING.read(fields.mapping(config, key, config_at), at, reading):
        level = fields.string(thinking, "thinkingLevel", at).lower().removeprefix("thinking_level_")
        budget, shown = fields.integer(thinking, "thinkingBudget", at), fields.boolean(thinking, "includeThoughts", at)
        request.intent_at = at
        request.intent = checked_intent(at, "", "" if level == "unspecified" else level, budget, shown)


def write_reasoning(body: Json, request: FittedRequest, job: Conversion) -> None:
    if request.intent is not NO_INTENT:
        _write_thinking(choose_thinking(request, job), body)
    if not request.rules.sampling and isinstance(config := body.get(config_key(body)), dict):
        for name, key in _SAMPLING.items():
            if key in config:
                report_setting(name, config.pop(key), request.place_of(name), "is refused by this model", job)


def _write_thinking(thinking: Thinking, body: Json) -> None:
    written: Json = {"thinkingLevel": thinking.level} if thinking.level else {}
    if thinking.budget is not None:
        written["thinkingBudget"] = thinking.budget
    if thinking.shown is not None:
        written["includeThoughts"] = thinking.shown
    if written:
        key = config_key(body)
        body[key] = fields.mapping(body, key, ROOT) | {"thinkingConfig": written}


def clear_reasoning(body: Json) -> None:
    config = fields.object_at(body, config_key(body))
    config.pop("thinkingConfig", None)
    config.pop("thinking_config", None)
