"""Between efforts and budgets, and from an effort to the nearest that a model takes."""

from functools import lru_cache
from typing import Final

from ..core.conversion import Conversion
from ..core.errors import ConversionError, invalid, misconfigured
from ..core.paths import At
from ..core.reasoning import EFFORTS, NO_INTENT, Intent
from ..ir.request import EXPECTED, FittedRequest
from ..models.rules import EFFORT_SCALE

_BUDGETS: Final = {"minimal": 512, "low": 1024, "medium": 8192, "high": 24576, "xhigh": 32768, "max": 32768}
_RANKS: Final = {effort: rank for rank, effort in enumerate(EFFORTS)}
_shared_intent: Final = lru_cache(maxsize=256, typed=True)(Intent)  # there are few, and they are frozen


def checked_intent(
    at: At, mode: str = "", effort: str = "", budget: int | None = None, include_thoughts: bool | None = None
) -> Intent:
    """The intent of a request whose controls stand at `at`, which an error names."""
    if not (mode or effort) and budget is None and include_thoughts is None:
        return NO_INTENT
    try:
        return _shared_intent(mode, effort, budget, include_thoughts)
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
        return fit_effort("ultra", EFFORT_SCALE, at, job)
    if intent.effort:
        return intent.effort
    budget = exact_budget(intent)
    return when_on if budget is None else effort_for_budget(budget)


def effort_for_budget(budget: int) -> str:
    return "low" if budget <= 1024 else "medium" if budget <= 8192 else "high"


def budget_for_effort(intent: Intent, at: At, job: Conversion) -> int | None:
    return _BUDGETS[effort_of(intent, at, job)] if intent.effort else None


@lru_cache(maxsize=256)
def without(efforts: tuple[str, ...], *unwanted: str) -> tuple[str, ...]:
    return tuple(effort for effort in efforts if effort not in unwanted)


@lru_cache(maxsize=256)
def nearest_effort(effort: str, accepted: tuple[str, ...]) -> str:
    """A tie goes towards `high`. A wish to think never becomes `none`, unless nothing else is accepted."""
    if effort in accepted:
        return effort
    wanted, high = _RANKS[effort], _RANKS["high"]
    thinking = without(accepted, "none") or accepted
    return min(thinking, key=lambda other: (abs(_RANKS[other] - wanted), abs(_RANKS[other] - high)), default="")


def fit_effort(
    effort: str, accepted: tuple[str, ...], at: At, job: Conversion, code: str = "reasoning_effort_mapped"
) -> str:
    """The effort to write, or "" for a model that takes none."""
    nearest = nearest_effort(effort, accepted)
    if nearest != effort:
        job.report(code, at, f"effort {effort} became {nearest}" if nearest else "this model takes no effort")
    return nearest


def cannot_think(request: FittedRequest, job: Conversion) -> bool:
    """Whether the model refuses every reasoning control. A wish to think is then reported."""
    if request.rules.reasons is not False:
        return False
    if asks_for_amount(request.intent) and not request.intent.disabled:
        job.report("unsupported_request_field", request.intent_at, "this model does not reason")
    return True


def with_thoughts_to_show(request: FittedRequest) -> Intent:
    """A client that only asks to see thoughts expects a model that thinks unasked, as GPT-5 does at this effort."""
    intent, rules = request.intent, request.rules
    if asks_for_amount(intent) or not rules.reasons or rules.thinks_by_default:
        return intent
    return _shared_intent("", nearest_effort("medium", rules.efforts) or "medium", None, intent.include_thoughts)


def shows_thoughts(request: FittedRequest) -> bool | None:
    """Whether to ask the upstream for the model's thoughts. `None` leaves it to the upstream."""
    if request.intent.include_thoughts is None and request.thoughts is EXPECTED:
        return None if request.intent.disabled else True
    return request.intent.include_thoughts


def host_intent(job: Conversion) -> Intent | None:
    """The context's intent, which replaces the request's. An empty one replaces nothing."""
    preset: object = job.context.reasoning
    if preset is not None and not isinstance(preset, Intent):
        raise misconfigured("context.reasoning", "a Reasoning.Intent")
    return None if preset is None or preset.empty else preset
