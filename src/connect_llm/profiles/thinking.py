"""Writes the reasoning intent in a dialect's own controls.

A same-format request still holds the client's controls. The intent was read from them, so they are overwritten where
the dialect has the same field, and removed where it has not.
"""

from ..core.reasoning import Intent
from ..models.rules import EFFORT_SCALE
from ..reasoning.effort import asks_for_amount, effort_for_budget, exact_budget, nearest_effort
from .draft import Draft
from .tools import read_choice

_CONTROL_OBJECTS = ("reasoning", "thinking")  # an intent is read from these
_OFF = Intent("disabled")


def fit_thinking(draft: Draft) -> bool:
    """Returns whether the model will think."""
    thinks = _follow_intent(draft) if asks_for_amount(draft.intent) else _follow_switch(draft)
    if thinks and draft.intent.include_thoughts is False:
        _hide_thoughts(draft)
    return thinks


def _follow_intent(draft: Draft) -> bool:
    """For an intent that says whether to think, or how much."""
    switch, wanted = draft.dialect.thinking_switch, not draft.intent.disabled
    given = _given_switch(draft)
    if wanted and _must_not_think(draft):
        return _write_intent(draft, _OFF)
    if isinstance(given, bool) and given != wanted:
        draft.report("reasoning_overridden", switch, "gets the reasoning intent in place of this switch")
    return _write_intent(draft, draft.intent)


def _follow_switch(draft: Draft) -> bool:
    """With no such intent, the client's own switch decides, or else the model."""
    dialect, given = draft.dialect, _given_switch(draft)
    wanted = dialect.thinks_by_default if given is None else given not in (False, "disabled")
    if wanted and _must_not_think(draft):
        return _write_intent(draft, _OFF)
    thinks = wanted or dialect.always_thinks
    if thinks and not wanted and given is not None:
        draft.report("reasoning_overridden", dialect.thinking_switch, "cannot stop this model from thinking")
        _write_switch(draft, True)
    _remove_foreign_controls(draft)
    if not draft.intent.empty:  # it says only whether thoughts are shown
        draft.body.pop("reasoning_effort", None)  # the context's intent replaced it
        if thinks:
            _write_switch(draft, True)
    return thinks


def _write_intent(draft: Draft, intent: Intent) -> bool:
    """Returns whether the model will think."""
    dialect = draft.dialect
    thinks = dialect.always_thinks or not intent.disabled
    _remove_foreign_controls(draft)
    has_amount = _write_amount(draft, intent)
    # Where the amount and the switch share an object, as at OpenRouter, an amount alone turns thinking on.
    implies_switch = has_amount and _root(dialect.thinking_switch) == _root(dialect.effort_field)
    if not implies_switch or _given_switch(draft) is not None:
        _write_switch(draft, thinks)
    return thinks


def _given_switch(draft: Draft) -> object:
    """What the client set, if it speaks this dialect."""
    return draft.get(draft.dialect.thinking_switch) if draft.dialect.thinking_switch else None


def _write_switch(draft: Draft, on: bool) -> None:
    switch = draft.dialect.thinking_switch
    if switch.endswith(".type"):
        draft.set(switch, draft.dialect.thinking_on if on else "disabled")
    elif switch:
        draft.set(switch, on)


def _hide_thoughts(draft: Draft) -> None:
    for path, value in draft.dialect.hide_thoughts.items():
        draft.set(path, value)
    if not draft.dialect.hide_thoughts:
        draft.report("reasoning_visibility_unsupported", "reasoning", "cannot be told to hide its thoughts")


def _must_not_think(draft: Draft) -> bool:
    """Whether the server refuses thinking in this request, and can be told to stop. That is then reported."""
    dialect = draft.dialect
    if dialect.always_thinks or not dialect.thinking_switch:
        return False
    if dialect.thinks_only_in_streams and not draft.body.get("stream"):
        when = "outside a stream with this model"
    elif dialect.forced_choice == "unless_thinking" and read_choice(draft.body).forces:
        when = "when a call is forced"
    else:
        return False
    draft.report("provider_thinking_removed", dialect.thinking_switch, f"cannot think {when}")
    return True


def _root(path: str) -> str:
    return path.partition(".")[0]


def _remove_foreign_controls(draft: Draft) -> None:
    dialect = draft.dialect
    own = (dialect.thinking_switch, dialect.effort_field, dialect.budget_field)
    for key in _CONTROL_OBJECTS:
        if key in draft.body and key not in map(_root, own) and draft.body.pop(key) is not None:
            draft.report("provider_reasoning_dialect_removed", key, f"takes no {key} object")


def _write_amount(draft: Draft, intent: Intent) -> bool:
    """Writes an effort or a budget, never both, and returns whether it wrote one."""
    dialect = draft.dialect
    wanted = "none" if intent.disabled else intent.effort
    budget = exact_budget(intent)
    if budget and not dialect.budget_field:
        draft.report("reasoning_budget_approximated", "reasoning", "takes no thinking budget")
        wanted, budget = wanted or effort_for_budget(budget), None
    if not (wanted or budget or dialect.thinking_switch or dialect.thinks_by_default or dialect.always_thinks):
        wanted = "high"  # only an effort turns this model's thinking on
    effort = _fit_effort(wanted, bool(budget), draft)
    if dialect.effort_field != "reasoning_effort":
        draft.body.pop("reasoning_effort", None)
    draft.set(dialect.effort_field, effort or None)
    if budget or _root(dialect.budget_field) in _CONTROL_OBJECTS:
        draft.set(dialect.budget_field, budget)
    return bool(effort or budget)


def _fit_effort(wanted: str, has_budget: bool, draft: Draft) -> str:
    """The effort to write, or "" for none. Any change is reported."""
    dialect = draft.dialect
    efforts = EFFORT_SCALE if dialect.efforts is None else dialect.efforts
    offered = tuple(effort for effort in efforts if effort != "none" or not dialect.always_thinks)
    effort = nearest_effort(wanted, offered) if wanted and not has_budget else ""
    if effort == wanted:
        return effort
    if effort == "none":  # thinking that was asked for is never turned off
        effort = ""
    is_off_without_effort = dialect.thinking_switch or not (offered or dialect.thinks_by_default)
    if wanted == "none" and is_off_without_effort and not dialect.always_thinks:
        return ""
    outcome = f"became {effort}" if effort else "was dropped"
    draft.report(dialect.effort_code, dialect.effort_field, f"takes no effort {wanted} here, so it {outcome}")
    return effort
