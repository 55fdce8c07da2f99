"""Claude's spelling of its thinking controls, which its own format and Converse share."""

from collections.abc import Callable
from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import At, Json
from ...ir import natives
from ...ir.notes import NO_NOTES
from ...ir.reading import Reading, Shape
from ...ir.request import FittedRequest, Request, Thoughts
from ...reasoning.effort import checked_intent
from ...request.thinking import ThinkingMode, ThinkingPlan
from .layout import KeyReader

_THINKING: Final = Shape({"type", "budget_tokens", "display"})
_DEFAULT_DISPLAY: Final = {"enabled": Thoughts.EXPECTED, "adaptive": Thoughts.AS_NAMED_MODEL}
_MODE_WORDS: Final = {
    ThinkingMode.OFF: "disabled",
    ThinkingMode.MANUAL: "enabled",
    ThinkingMode.ADAPTIVE: "adaptive",
    ThinkingMode.BETWEEN_TOOLS: "between_tools",
}


def read_thinking(thinking: Json, at: At, effort: str, effort_at: At, request: Request, reading: Reading) -> None:
    reading.set_aside(thinking, _THINKING, at)
    display = fields.string(thinking, "display", at)
    mode, budget = fields.string(thinking, "type", at), fields.integer(thinking, "budget_tokens", at)
    if effort and mode:
        checked_intent(effort_at, effort=effort)  # so that a bad effort is refused under its own path
    request.intent_at = effort_at if effort and not thinking else at
    request.intent = checked_intent(request.intent_at, mode, effort, budget, display != "omitted" if display else None)
    if not display and mode in _DEFAULT_DISPLAY:
        request.thoughts = _DEFAULT_DISPLAY[mode]


def write_thinking(plan: ThinkingPlan, holder: Json) -> None:
    """All of the plan but its token limit."""
    thinking: Json = {"type": _MODE_WORDS[plan.mode]}
    if plan.budget is not None:
        thinking["budget_tokens"] = plan.budget
    if plan.shows_thoughts is not None:
        thinking["display"] = "summarized" if plan.shows_thoughts else "omitted"
    holder["thinking"] = thinking
    if plan.effort:
        holder.setdefault("output_config", {})["effort"] = plan.effort


def clear_effort(holder: Json, key: str) -> None:
    """Take the effort out of the output config under `key`, and remove that if it held nothing else."""
    config = holder.pop(key, None)
    if isinstance(config, dict) and config.keys() - {"effort"}:
        holder[key] = {name: value for name, value in config.items() if name != "effort"}


def plan_again(
    body: Json,
    request: FittedRequest,
    read: KeyReader,
    clear: Callable[[Json], None],
    write: Callable[[Json, FittedRequest, Conversion], None],
    job: Conversion,
) -> None:
    """For a copy that we changed: its budget may no longer fit, and its open turn may have lost its signed thinking."""
    reading = Reading(job.route.target, False, NO_NOTES, job.values, job.losses)
    read(body, request, reading)
    natives.settle(reading, job)
    clear(body)
    write(body, request, job)
