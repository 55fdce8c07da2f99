"""Between efforts and budgets, for the targets that take only one of them."""

from dataclasses import dataclass
from typing import Any

from ..core.conversion import Conversion
from ..core.errors import ConversionError, invalid
from ..core.paths import At
from ..core.reasoning import Intent
from ..ir.request import Settings

_BUDGETS = {"minimal": 512, "low": 1024, "medium": 8192, "high": 24576, "xhigh": 32768, "max": 32768}
NO_INTENT = Intent()


@dataclass(slots=True)
class Controls:
    """What a protocol needs to write the reasoning controls into a finished request, and to drop what they forbid."""

    intent: Intent
    at: At
    family: str
    settings: Settings  # the source's, for their paths
    limit_is_clients: bool = True  # false when the token limit is the host's default, and so may grow

    def place_of(self, setting: str) -> At:
        return self.settings[setting][1] if setting in self.settings else setting


def intent_at(at: At, mode: Any = "", effort: Any = "", budget: Any = None, include_thoughts: Any = None) -> Intent:
    try:
        return Intent(mode, effort, budget, include_thoughts)
    except ConversionError as error:
        raise invalid(at, error.message) from None


def asks_for_amount(intent: Intent) -> bool:
    """False when the intent says only whether thoughts are shown."""
    return bool(intent.mode or intent.effort) or intent.budget is not None


def exact_budget(intent: Intent) -> int | None:
    return intent.budget if intent.budget and intent.budget > 0 and not intent.disabled else None


def effort_of(intent: Intent, at: At, job: Conversion, when_on: str = "high") -> str:
    """The effort asked for, else the one nearest to the budget."""
    if intent.disabled:
        return "none"
    if intent.effort == "ultra":
        return stand_in("ultra", {"ultra": "max"}, at, job)
    budget = exact_budget(intent)
    if intent.effort or budget is None:
        return intent.effort or when_on
    return effort_for_budget(budget)


def effort_for_budget(budget: int) -> str:
    return "low" if budget <= 1024 else "medium" if budget <= 8192 else "high"


def budget_for_effort(intent: Intent, at: At, job: Conversion) -> int | None:
    return _BUDGETS[effort_of(intent, at, job)] if intent.effort else None


def stand_in(
    effort: str, lacking: dict[str, str], at: At, job: Conversion, code: str = "reasoning_effort_mapped"
) -> str:
    if effort in lacking:
        job.report(code, at, f"effort {effort} became {lacking[effort]}")
    return lacking.get(effort, effort)
