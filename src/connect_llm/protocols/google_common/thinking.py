"""How much a Gemini model is to think. Gemini 3 takes a level, and Gemini 2.5 a budget of tokens.

See https://ai.google.dev/gemini-api/docs/thinking.
"""

from typing import Final

from ...core.conversion import Conversion
from ...ir.request import FittedRequest
from ...reasoning.effort import (
    asks_for_amount,
    budget_for_effort,
    cannot_think,
    effort_of,
    exact_budget,
    fit_effort,
    shows_thoughts,
    without,
)

_OFF: Final = 0
_DYNAMIC: Final = -1  # the budget that lets the model decide


class Thinking:
    """The controls to write. Google refuses a level beside a budget, so at most one of them is set."""

    def __init__(self, level: str = "", budget: int | None = None, shown: bool | None = None) -> None:
        self.level = level
        self.budget = budget
        self.shown = shown  # whether the answer is to hold the thoughts; None leaves that to the upstream


def choose_thinking(request: FittedRequest, job: Conversion) -> Thinking:
    if cannot_think(request, job):
        return Thinking()
    shown = shows_thoughts(request)
    if not asks_for_amount(request.intent):
        return Thinking(shown=shown)
    if request.rules.thinking_levels:
        return Thinking(level=choose_level(request.rules.efforts, request, job), shown=shown)
    budget = _choose_budget(request, job)
    return Thinking(budget=budget, shown=None if budget == _OFF else shown)


def choose_level(efforts: tuple[str, ...], request: FittedRequest, job: Conversion) -> str:
    """The nearest among the efforts that the model takes, or "" if it takes none."""
    intent, at, rules = request.intent, request.intent_at, request.rules
    if exact_budget(intent):
        job.report("gemini_budget_to_level", at, "this model takes a thinking level, and no exact budget")
    levels = without(efforts, "none", "max")  # no level is named after these
    return fit_effort(effort_of(intent, at, job, rules.usual_effort), levels, at, job, "gemini_effort_mapped")


def _choose_budget(request: FittedRequest, job: Conversion) -> int:
    intent, at, rules = request.intent, request.intent_at, request.rules
    wanted = _OFF if intent.disabled else exact_budget(intent) or budget_for_effort(intent, at, job) or _DYNAMIC
    if wanted == _DYNAMIC or (wanted == _OFF and rules.stops_thinking):
        return wanted
    budget = min(max(wanted, rules.least_budget), rules.most_budget)
    if budget != wanted:
        job.report("gemini_budget_adjusted", at, f"the thinking budget became {budget}, the nearest allowed")
    return budget
