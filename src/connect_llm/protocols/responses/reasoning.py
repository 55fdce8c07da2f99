"""The reasoning controls: `reasoning`, and the entry of `include` that brings the encrypted reasoning back."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...core.reasoning import NO_INTENT
from ...ir.reading import Reading, Shape
from ...ir.request import FittedRequest, Request
from ...models import Vendor
from ...reasoning.effort import checked_intent, shows_thoughts, without
from ..common.settings import report_setting
from ..openai_common.reasoning import effort_for, fit_sampling, thinking_forbids_sampling
from .wire import INCLUDE_LOGPROBS, INCLUDE_REASONING

_KEY: Final = "reasoning"
_CONTROLS: Final = Shape(
    ("effort", "summary", "generate_summary", "budget_tokens"), defaults={"context": "auto", "mode": "standard"}
)


def read_reasoning(payload: Json, request: Request, reading: Reading) -> None:
    controls = fields.mapping(payload, _KEY, ROOT)
    reading.set_aside(controls, _CONTROLS, _KEY)
    summary = fields.string(controls, "summary", _KEY) or fields.string(controls, "generate_summary", _KEY)
    effort, budget = fields.string(controls, "effort", _KEY), fields.integer(controls, "budget_tokens", _KEY)
    at = request.intent_at = (_KEY, "effort") if effort and budget is None else _KEY
    request.intent = checked_intent(at, "", effort, budget, summary != "none" if summary else None)


def write_reasoning(body: Json, request: FittedRequest, job: Conversion) -> None:
    effort = ""
    if request.intent is not NO_INTENT:
        effort = effort_for(request, accepted_efforts(body, request), job)
        if effort:
            body.setdefault(_KEY, {})["effort"] = effort
        _write_summary(body, request, job)
    fit_sampling(body, effort, request, job)
    include = body.get("include", [])
    if not isinstance(include, list):  # a copied request may hold anything
        return
    if INCLUDE_LOGPROBS in include and thinking_forbids_sampling(request.rules, effort):
        include.remove(INCLUDE_LOGPROBS)
        report_setting("logprobs", True, request.place_of("logprobs"), "is refused while the model reasons", job)
    if request.rules.reasons is not False and INCLUDE_REASONING not in include:
        body["include"] = [*include, INCLUDE_REASONING]  # nothing is stored, so reasoning lasts only if it comes to us


def accepted_efforts(body: Json, request: FittedRequest) -> tuple[str, ...]:
    """GPT-5 cannot search the web at minimal effort."""
    efforts = request.rules.efforts
    if "tools" in body and "minimal" in efforts and request.rules.vendor is Vendor.OPENAI and _has_search(body):
        return without(efforts, "minimal")
    return efforts


def _has_search(body: Json) -> bool:
    return any(str(tool.get("type")).startswith("web_search") for _, tool in fields.dicts_in(body, "tools"))


def _write_summary(body: Json, request: FittedRequest, job: Conversion) -> None:
    if shows_thoughts(request) and not request.intent.disabled and request.rules.reasons is not False:
        if request.rules.summaries:
            body.setdefault(_KEY, {})["summary"] = "auto"
        elif request.intent.include_thoughts:
            job.report("reasoning_visibility_unsupported", request.intent_at, "this model does not show its thoughts")


def clear_reasoning(body: Json) -> None:
    """Keys that an intent says nothing about stay."""
    controls = body.pop(_KEY, None)
    if isinstance(controls, dict) and controls.keys() - _CONTROLS.known:
        body[_KEY] = {key: value for key, value in controls.items() if key not in _CONTROLS.known}
