"""How Claude is to think in one request, whichever format carries it.

Older models think within a budget of tokens ("manual" thinking), newer ones decide for themselves and take an effort
("adaptive"), and some take both. A protocol states the facts of its request and spells the plan that it gets back.
See https://platform.claude.com/docs/en/build-with-claude/extended-thinking and .../adaptive-thinking.
"""

from collections.abc import Callable, Mapping
from enum import Enum, auto
from typing import Final

from ..core.conversion import Conversion
from ..core.errors import misconfigured
from ..ir.request import UNWANTED, FittedRequest
from ..reasoning.effort import (
    asks_for_amount,
    budget_for_effort,
    cannot_think,
    effort_of,
    exact_budget,
    fit_effort,
    nearest_effort,
    without,
)
from .limit import highest_limit

_LEAST_BUDGET: Final = 1024
_LEAST_TOP_P: Final = 0.95  # that Claude takes while it thinks
_SAMPLING: Final = ("temperature", "top_p", "top_k")


class ThinkingMode(Enum):
    OFF = auto()
    MANUAL = auto()
    ADAPTIVE = auto()
    BETWEEN_TOOLS = auto()  # it thinks only after a tool's result


class RequestFacts:
    """What decides whether manual thinking is accepted. They are taken from the body, so a copy has them too."""

    def __init__(self, limit: int | None, forces_call: bool, has_unsigned_turn: Callable[[], bool]) -> None:
        self.limit = limit  # of output tokens, thinking included
        self.forces_call = forces_call
        # Whether the unfinished turn lacks signed thinking. It is a function, as it walks the history.
        self.has_unsigned_turn = has_unsigned_turn


class ThinkingPlan:
    def __init__(
        self,
        mode: ThinkingMode,
        effort: str = "",
        shows_thoughts: bool | None = None,
        budget: int | None = None,
        raised_limit: int | None = None,
    ) -> None:
        self.mode = mode
        self.effort = effort  # empty to send none
        self.shows_thoughts = shows_thoughts  # None leaves it to the model
        self.budget = budget  # of manual thinking
        self.raised_limit = raised_limit  # to send in place of the request's token limit


def plan_thinking(request: FittedRequest, facts: RequestFacts, job: Conversion) -> ThinkingPlan | None:
    """None if the request is to say nothing about thinking. Every departure from the intent is reported."""
    intent, rules = request.intent, request.rules
    if cannot_think(request, job):
        return None
    if intent.disabled:
        return _least_thinking(request, job)
    if not asks_for_amount(intent) and not (rules.thinks_by_default and rules.adaptive_thinking):
        if intent.include_thoughts:
            message = "thoughts are wanted, but thinking is not on"
            job.report("reasoning_visibility_unsupported", request.intent_at, message)
        return None
    if rules.manual_thinking and (exact_budget(intent) or not rules.adaptive_thinking):
        return _manual_thinking(request, facts, job)
    return _adaptive_thinking(request, job)


def _least_thinking(request: FittedRequest, job: Conversion) -> ThinkingPlan:
    rules = request.rules
    if rules.stops_thinking or not rules.adaptive_thinking:
        return ThinkingPlan(ThinkingMode.OFF)
    message = "this model always thinks, so it thinks little"
    job.report("claude_thinking_disable_unsupported", request.intent_at, message)
    mode = ThinkingMode.BETWEEN_TOOLS if rules.between_tools else ThinkingMode.ADAPTIVE
    return ThinkingPlan(mode, nearest_effort("low", rules.efforts))


def _adaptive_thinking(request: FittedRequest, job: Conversion) -> ThinkingPlan:
    intent, rules = request.intent, request.rules
    if exact_budget(intent):
        job.report("claude_budget_adjusted", request.intent_at, "this model takes an effort, and no exact budget")
    effort = _effort(request, job) if asks_for_amount(intent) else ""
    if intent.mode == "between_tools" and rules.between_tools:
        return ThinkingPlan(ThinkingMode.BETWEEN_TOOLS, effort)
    if intent.include_thoughts is None and rules.hides_thoughts and request.thoughts is not UNWANTED:
        return ThinkingPlan(ThinkingMode.ADAPTIVE, effort, shows_thoughts=True)
    return ThinkingPlan(ThinkingMode.ADAPTIVE, effort, intent.include_thoughts)


def _effort(request: FittedRequest, job: Conversion) -> str:
    at, rules = request.intent_at, request.rules
    accepted = without(rules.efforts, "minimal")  # Claude's APIs have no such word
    return fit_effort(effort_of(request.intent, at, job, rules.usual_effort), accepted, at, job)


def _manual_thinking(request: FittedRequest, facts: RequestFacts, job: Conversion) -> ThinkingPlan | None:
    if facts.forces_call:
        obstacle = "a tool call is forced"
    elif facts.has_unsigned_turn():
        obstacle = "the open turn has no signed thinking"
    elif facts.limit is not None and (plan := _plan_within(facts.limit, request, job)) is not None:
        return plan
    else:
        obstacle = "the token limit leaves no room for the least budget"
    job.report("claude_thinking_removed", request.intent_at, f"thinking is off, as {obstacle}")
    return None


def _plan_within(limit: int, request: FittedRequest, job: Conversion) -> ThinkingPlan | None:
    """The budget must be below the token limit, of which it is a part. None if even the least is not."""
    intent, raised = request.intent, _raised_limit(limit, request, job)
    limit = raised or limit
    budget = _budget_below(limit, request, job)
    if budget < _LEAST_BUDGET:
        job.report("claude_budget_adjusted", request.intent_at, f"a thinking budget is at least {_LEAST_BUDGET}")
    if limit <= _LEAST_BUDGET:
        return None
    effort = _effort(request, job) if intent.effort and request.rules.adaptive_thinking else ""
    shows_thoughts = False if intent.include_thoughts is False else None  # manual thinking is shown by default
    return ThinkingPlan(ThinkingMode.MANUAL, effort, shows_thoughts, max(budget, _LEAST_BUDGET), raised)


def _raised_limit(limit: int, request: FittedRequest, job: Conversion) -> int | None:
    """A limit that the client did not choose makes room for a budget that it did."""
    budget, highest = exact_budget(request.intent), highest_limit(request, job)
    if not (budget and budget >= limit and request.default_limit) or (highest is not None and limit + budget > highest):
        return None
    job.report("claude_max_tokens_raised", request.intent_at, "the default token limit grew by the thinking budget")
    return limit + budget


def _budget_below(limit: int, request: FittedRequest, job: Conversion) -> int:
    """The budget that was asked for if it fits, and else at most the host's share of the limit."""
    at, asked, fraction = request.intent_at, exact_budget(request.intent), job.options.thinking_budget_percentage
    if asked and asked < limit:
        return asked
    if not 0 < fraction <= 1:
        raise misconfigured("Options.thinking_budget_percentage", "a fraction, such as 0.6")
    share = min(int(limit * fraction), limit - 1)
    budget = min(share, budget_for_effort(request.intent, at, job) or share)
    if asked:
        job.report("claude_budget_adjusted", at, "the thinking budget does not fit under the token limit")
    return budget


def refused_sampling(request: FittedRequest, values: Mapping[str, object], thinks: bool, job: Conversion) -> list[str]:
    """Which of `temperature`, `top_p` and `top_k` must leave `values`. Each is reported, unless it is the default."""
    top_p = values.get("top_p")
    refused: tuple[str, ...] = ()
    if not request.rules.sampling or (thinks and isinstance(top_p, (int, float)) and top_p < _LEAST_TOP_P):
        refused = _SAMPLING
    elif thinks:
        refused = ("temperature", "top_k")
    elif top_p is not None and "temperature" in values and not request.rules.temperature_with_top_p:
        refused = ("temperature",) if values["temperature"] == 1 else ("top_p",)
    present = [name for name in refused if name in values]
    for name in present:
        if values[name] != 1 or name == "top_k":
            job.report("claude_sampling_removed", request.place_of(name), f"{name} is refused in this request")
    return present
