"""Fitting a copied request to another model."""

from ...core.fields import dicts_in
from ...core.paths import ROOT, Json
from ...core.reasoning import NO_INTENT
from ...request.history import FILLER
from ..common.refit import Refit
from ..common.settings import report_setting
from ..openai_common.reasoning import effort_for, fit_sampling, thinking_forbids_sampling
from ..openai_common.request_writer import refit_choice
from ..openai_common.wire import SETTING_KEYS
from .content_reader import read_part
from .reasoning import accepted_efforts, read_reasoning
from .request_writer import OUTLETS
from .wire import INCLUDE_LOGPROBS, INCLUDE_REASONING

_SUMMARY_KEYS = ("summary", "generate_summary")


def refit_request(body: Json, refit: Refit) -> None:
    refit.limit(body, "max_output_tokens", ROOT)
    refit.settings(body, SETTING_KEYS, ROOT, OUTLETS)
    if isinstance(body.get("text"), dict):
        refit.settings(body["text"], {"verbosity": "verbosity"}, "text", OUTLETS)
    refit_choice(body, refit)
    for index, tool in dicts_in(body, "tools"):
        refit.strictness(tool, ("tools", index))
    _refit_input(body, refit)
    if refit.writes_controls:
        _refit_reasoning(body, refit)


def _refit_input(body: Json, refit: Refit) -> None:
    items = dicts_in(body, "input")
    for index, item in items:
        key = "content" if "content" in item else "output"
        refit.parts(item, key, ("input", index), read_part, {"type": "input_text"})
    for index, last in items[-1:]:
        if last.get("role") == "assistant" and refit.needs_user_turn(("input", index)):
            body["input"].append({"role": "user", "content": FILLER})


def _refit_reasoning(body: Json, refit: Refit) -> None:
    request, rules, job = refit.request, refit.rules, refit.job
    request.intent = refit.read_intent(body, read_reasoning)
    effort = effort_for(request, accepted_efforts(body, request), job)
    if rules.reasons is False:
        body.pop("reasoning", None)
        _exclude(INCLUDE_REASONING, body)  # "Encrypted content is not supported with this model"
    elif request.intent is not NO_INTENT:
        controls = body["reasoning"]
        if effort:
            controls["effort"] = effort
        else:
            controls.pop("effort", None)
        for key in _SUMMARY_KEYS:
            if not rules.summaries and controls.pop(key, None):
                job.report("reasoning_visibility_unsupported", "reasoning", "this model does not show its thoughts")
    fit_sampling(body, effort, request, job)
    if (thinking_forbids_sampling(rules, effort) or not rules.logprobs) and _exclude(INCLUDE_LOGPROBS, body):
        report_setting("logprobs", True, "include", "asks for log probabilities, which this model refuses here", job)


def _exclude(name: str, body: Json) -> bool:
    """Whether `include` had this entry."""
    include = body.get("include")
    if not isinstance(include, list) or name not in include:
        return False
    body["include"] = [entry for entry in include if entry != name]
    return True
