"""The reasoning controls: OpenAI's own, and OpenRouter's and DeepSeek's objects."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...core.reasoning import NO_INTENT, Intent
from ...ir.reading import Reading, Shape
from ...ir.request import EXPECTED, FittedRequest, Request
from ...reasoning.effort import checked_intent, without
from ..openai_common.reasoning import effort_for, fit_sampling, is_thinking

KEYS: Final = ("reasoning_effort", "reasoning", "thinking")
_MAPPED: Final = "reasoning_effort_mapped"
_REASONING: Final = Shape({"effort", "max_tokens", "enabled", "exclude"})
_THINKING: Final = Shape({"type", "budget_tokens"})
_MODES: Final = {None: "", True: "enabled", False: "disabled"}  # by `reasoning.enabled`


def read_reasoning(payload: Json, request: Request, reading: Reading) -> None:
    request.thoughts = EXPECTED  # there is no common way to ask, and most servers show them unasked
    effort = fields.string(payload, "reasoning_effort", ROOT)
    if effort == "default":  # Groq's word for none given
        effort = ""
    if "reasoning" in payload or "thinking" in payload:
        request.intent_at = next((key for key in KEYS if payload.get(key)), "reasoning")
        request.intent = _read_objects(payload, effort, request.intent_at, reading)
    else:
        request.intent = checked_intent("reasoning_effort", "", effort)


def _read_objects(payload: Json, effort: str, at: At, reading: Reading) -> Intent:
    """Clients send several spellings at once, so that any server finds one. Together they are one intent."""
    reasoning, thinking = fields.mapping(payload, "reasoning", ROOT), fields.mapping(payload, "thinking", ROOT)
    reading.set_aside(reasoning, _REASONING, "reasoning")
    reading.set_aside(thinking, _THINKING, "thinking")
    enabled = fields.boolean(reasoning, "enabled", "reasoning")
    exclude = fields.boolean(reasoning, "exclude", "reasoning")
    budget = fields.integer(reasoning, "max_tokens", "reasoning")
    mode = checked_intent(("thinking", "type"), fields.string(thinking, "type", "thinking")).mode
    return checked_intent(
        at,
        mode=mode or _MODES[enabled],
        effort=effort or fields.string(reasoning, "effort", "reasoning"),
        budget=fields.integer(thinking, "budget_tokens", "thinking") if budget is None else budget,
        include_thoughts=None if exclude is None else not exclude,
    )


def write_reasoning(body: Json, request: FittedRequest, job: Conversion) -> None:
    effort = choose_effort(body, request, job)
    if effort or request.intent is not NO_INTENT:
        _write_controls(body, effort, request, job)
    fit_sampling(body, effort, request, job)


def choose_effort(body: Json, request: FittedRequest, job: Conversion) -> str:
    rules, effort = request.rules, ""
    if request.intent is not NO_INTENT:
        accepted = rules.efforts if rules.chat_max_effort else without(rules.efforts, "max")
        effort = effort_for(request, accepted, job)
    if not rules.chat_tools_with_effort and body.get("tools") and is_thinking(rules, effort):
        effort = _effort_beside_tools(effort, request, job)
    return effort


def _effort_beside_tools(effort: str, request: FittedRequest, job: Conversion) -> str:
    """From GPT-5.4, Chat refuses functions beside an effort: "use /v1/responses or set reasoning_effort to 'none'"."""
    rules = request.rules
    at = request.intent_at if effort else "tools"
    if rules.thinks_by_default and rules.chat_tools_with_default_effort:
        if effort:
            job.report(_MAPPED, at, "beside tools in this format, this model keeps its default effort")
        return ""
    if rules.stops_thinking:
        job.report(_MAPPED, at, "this model cannot reason beside tools in this format; use Responses")
        return "none"
    message = "this model always reasons, so OpenAI refuses its tools in this format; use Responses"
    job.report("tools_with_reasoning_unsupported", at, message)
    return ""


def _write_controls(body: Json, effort: str, request: FittedRequest, job: Conversion) -> None:
    shown, rules = request.intent.include_thoughts, request.rules
    if effort:
        body["reasoning_effort"] = effort
    if job.options.open_router_dialect:
        reasoning = ({"effort": effort} if effort else {}) | ({} if shown is None else {"exclude": not shown})
        if reasoning:
            body["reasoning"] = reasoning
    elif shown is False and not (request.intent.disabled or rules.hides_thoughts or rules.reasons is False):
        message = "the target cannot be told to hide its thoughts"
        job.report("reasoning_visibility_unsupported", request.intent_at, message)


def clear_reasoning(body: Json) -> None:
    for key in KEYS:
        body.pop(key, None)
