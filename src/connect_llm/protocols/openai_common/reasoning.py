"""Fitting an effort, and the sampling settings that it forbids, to a model."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...core.reasoning import NO_INTENT
from ...ir.request import Request
from ...models import OpenAIModel
from ...passes.effort import asks_for_amount, effort_of, exact_budget, stand_in
from ..common.settings import SETTINGS, report_setting

_SAMPLING = frozenset({"temperature", "top_p", "presence_penalty", "frequency_penalty", "logprobs", "top_logprobs"})


def effort_for(model: OpenAIModel, request: Request, job: Conversion) -> str:
    """The effort to write, or "" for none."""
    intent = request.intent
    if intent is NO_INTENT or not asks_for_amount(intent):
        return ""
    if model.reasons is False:
        if not intent.disabled:
            job.report("unsupported_request_field", request.intent_at, "this model does not reason")
        return ""
    if exact_budget(intent):
        job.report(
            "reasoning_budget_approximated", request.intent_at, "the target takes an effort, and no exact budget"
        )
    return stand_in(effort_of(intent, request.intent_at, job), model.efforts, request.intent_at, job)


def drop_sampling(body: Json, model: OpenAIModel, effort: str, request: Request, job: Conversion) -> bool:
    """True if the model will reason, and so refuses the sampling settings."""
    thinking = bool(model.reasons) and (effort != "none" if effort else model.thinks_by_default)
    if thinking and not _SAMPLING.isdisjoint(body):
        for name in SETTINGS:
            if name in _SAMPLING and name in body:
                report_setting(name, body.pop(name), request.place_of(name), "is refused while the model reasons", job)
    return thinking
