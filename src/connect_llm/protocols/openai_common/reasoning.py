"""Fitting an effort, and the sampling settings that it forbids, to a model."""

from typing import Final

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.request import FittedRequest
from ...models import ModelRules
from ...reasoning.effort import asks_for_amount, cannot_think, effort_of, exact_budget, fit_effort
from ..common.settings import report_setting

_SAMPLING: Final = ("temperature", "top_p", "top_k")
_BIASES: Final = ("presence_penalty", "frequency_penalty", "logit_bias")
_NOT_WHILE_THINKING: Final = ("temperature", "top_p", *_BIASES, "logprobs", "top_logprobs")
_MAY_BE_REFUSED: Final = frozenset(_SAMPLING + _NOT_WHILE_THINKING)


def effort_for(request: FittedRequest, accepted: tuple[str, ...], job: Conversion) -> str:
    """The effort to write, or "" for none."""
    intent, at = request.intent, request.intent_at
    if cannot_think(request, job) or not asks_for_amount(intent):
        return ""
    if exact_budget(intent):
        job.report("reasoning_budget_approximated", at, "the target takes an effort, and no exact budget")
    return fit_effort(effort_of(intent, at, job, request.rules.usual_effort), accepted, at, job)


def is_thinking(rules: ModelRules, effort: str) -> bool:
    return bool(rules.reasons) and (effort != "none" if effort else rules.thinks_by_default)


def thinking_forbids_sampling(rules: ModelRules, effort: str) -> bool:
    return not rules.sampling_while_thinking and is_thinking(rules, effort)


def fit_sampling(body: Json, effort: str, request: FittedRequest, job: Conversion) -> None:
    if _MAY_BE_REFUSED.isdisjoint(body):
        return
    rules = request.rules
    if thinking_forbids_sampling(rules, effort):
        _drop(_NOT_WHILE_THINKING, "is refused while the model reasons", body, request, job)
    if not rules.sampling:
        _drop(_SAMPLING, "is refused by this model", body, request, job)
    elif not rules.temperature_with_top_p and "temperature" in body and "top_p" in body:
        lesser = "temperature" if body["temperature"] == 1 else "top_p"
        _drop((lesser,), "is refused, as this model takes only one of temperature and top_p", body, request, job)


def _drop(names: tuple[str, ...], why: str, body: Json, request: FittedRequest, job: Conversion) -> None:
    for name in names:
        if name in body:
            report_setting(name, body.pop(name), request.place_of(name), why, job)
