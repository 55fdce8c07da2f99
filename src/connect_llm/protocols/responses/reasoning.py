"""The reasoning controls."""

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...core.reasoning import NO_INTENT, Intent
from ...ir.request import Request
from ...models import openai_model
from ...passes.effort import intent_at
from ..common.settings import report_setting
from ..openai_common.reasoning import drop_sampling, effort_for
from .wire import ENCRYPTED_REASONING, LOGPROBS

_AT = "reasoning"
_KEYS = frozenset({"effort", "summary", "generate_summary", "budget_tokens"})
_DEFAULTS = {"context": "auto", "mode": "standard"}


def read_reasoning(payload: Json, job: Conversion) -> tuple[Intent, At]:
    reasoning = fields.mapping(payload, _AT, ROOT)
    if not reasoning:
        return NO_INTENT, _AT
    job.drop_others(reasoning, _KEYS, _AT, defaults=_DEFAULTS)
    summary = fields.string(reasoning, "summary", _AT) or fields.string(reasoning, "generate_summary", _AT)
    effort, budget = fields.string(reasoning, "effort", _AT), fields.integer(reasoning, "budget_tokens", _AT)
    at = (_AT, "effort") if effort and budget is None else _AT
    return intent_at(at, "", effort, budget, summary != "none" if summary else None), at


def write_reasoning(body: Json, request: Request, job: Conversion) -> None:
    model, intent = openai_model(request.family), request.intent
    effort = effort_for(model, request, job)
    if effort:
        body.setdefault(_AT, {})["effort"] = effort
    if intent.include_thoughts and not intent.disabled and model.reasons is not False:
        body.setdefault(_AT, {})["summary"] = "auto"
    thinking = drop_sampling(body, model, effort, request, job)
    include = body.get("include", [])
    if not isinstance(include, list):
        return
    if thinking and LOGPROBS in include:
        include.remove(LOGPROBS)
        report_setting("logprobs", True, request.place_of("logprobs"), "is refused while the model reasons", job)
    if model.reasons is not False and ENCRYPTED_REASONING not in include:
        body["include"] = [*include, ENCRYPTED_REASONING]


def clear_reasoning(body: Json) -> None:
    reasoning = body.pop(_AT, None)
    if isinstance(reasoning, dict) and reasoning.keys() - _KEYS:
        body[_AT] = {key: value for key, value in reasoning.items() if key not in _KEYS}
