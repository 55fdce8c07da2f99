"""The reasoning controls, which each maker spells in its own way among the model's own fields."""

from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...core.reasoning import NO_INTENT
from ...ir.reading import Reading, Shape
from ...ir.request import FittedRequest, Request, Thoughts
from ...reasoning.effort import asks_for_amount, cannot_think, checked_intent, effort_of, exact_budget, fit_effort
from ...request.thinking import RequestFacts, plan_thinking, refused_sampling
from ..common.claude_thinking import clear_effort, read_thinking, write_thinking
from ..common.settings import report_setting
from .wire import MODEL_FIELDS, is_claude

_CONFIG: Final = "inferenceConfig"
_NOVA_KEY: Final = "reasoningConfig"
REASONING_KEYS: Final = ("thinking", "reasoning_config", _NOVA_KEY, "reasoning_effort", "reasoning")
_NOVA: Final = Shape({"type", "maxReasoningEffort"})
_OPENAI: Final = Shape({"effort"})


def read_reasoning(payload: Json, request: Request, reading: Reading) -> None:
    given = fields.mapping(payload, MODEL_FIELDS, ROOT)
    effort, effort_at = _read_effort(payload, given, reading)
    key = "reasoning_config" if isinstance(given.get("reasoning_config"), dict) else "thinking"  # both are Claude's
    if thinking := fields.mapping(given, key, MODEL_FIELDS):
        read_thinking(thinking, (MODEL_FIELDS, key), effort, effort_at, request, reading)
        return
    mode = fields.string(fields.mapping(given, _NOVA_KEY, MODEL_FIELDS), "type", (MODEL_FIELDS, _NOVA_KEY))
    if mode or effort:
        request.intent_at = (MODEL_FIELDS, _NOVA_KEY) if mode else effort_at
        request.intent, request.thoughts = checked_intent(request.intent_at, mode, effort), Thoughts.EXPECTED


def _read_effort(payload: Json, given: Json, reading: Reading) -> tuple[str, At]:
    """The effort and its place, in whichever maker's spelling."""
    nova, openai = fields.mapping(given, _NOVA_KEY, MODEL_FIELDS), fields.mapping(given, "reasoning", MODEL_FIELDS)
    reading.set_aside(nova, _NOVA, (MODEL_FIELDS, _NOVA_KEY))
    reading.set_aside(openai, _OPENAI, (MODEL_FIELDS, "reasoning"))
    places: list[tuple[Json, str, At]] = [
        (fields.mapping(payload, "outputConfig", ROOT), "effort", "outputConfig"),
        (fields.mapping(given, "output_config", MODEL_FIELDS), "effort", (MODEL_FIELDS, "output_config")),
        (nova, "maxReasoningEffort", (MODEL_FIELDS, _NOVA_KEY)),
        (openai, "effort", (MODEL_FIELDS, "reasoning")),
        (given, "reasoning_effort", MODEL_FIELDS),
    ]
    if not isinstance(given.get("reasoning_config"), dict):
        places.append((given, "reasoning_config", MODEL_FIELDS))
    for holder, key, at in places:
        if effort := fields.string(holder, key, at):
            return effort, (at, key)
    return "", MODEL_FIELDS


def write_reasoning(body: Json, request: FittedRequest, job: Conversion) -> None:
    """The body may be a copy of the client's, which nobody has checked."""
    if request.intent is NO_INTENT and not request.settings and MODEL_FIELDS not in body:
        return
    config, model_fields = fields.mapping(body, _CONFIG, ROOT), fields.mapping(body, MODEL_FIELDS, ROOT)
    if is_claude(request.rules):
        _write_for_claude(body, config, model_fields, request, job)
    else:
        _write_for_others(config, model_fields, request, job)
    for key, value in ((_CONFIG, config), (MODEL_FIELDS, model_fields)):
        if value:
            body[key] = value
        else:
            body.pop(key, None)


def _write_for_claude(body: Json, config: Json, model_fields: Json, request: FittedRequest, job: Conversion) -> None:
    if request.intent is not NO_INTENT:
        limit = fields.integer(config, "maxTokens", _CONFIG) or request.rules.output_limit
        choice = fields.mapping(fields.mapping(body, "toolConfig", ROOT), "toolChoice", "toolConfig")
        facts = RequestFacts(limit, "any" in choice or "tool" in choice, lambda: _has_unsigned_turn(body))
        if (plan := plan_thinking(request, facts, job)) is not None:
            write_thinking(plan, model_fields)
            if plan.budget is not None:
                config["maxTokens"] = plan.raised_limit or limit
    places = {"temperature": (config, "temperature"), "top_p": (config, "topP"), "top_k": (model_fields, "top_k")}
    values = {name: holder[key] for name, (holder, key) in places.items() if key in holder}
    for name in refused_sampling(request, values, thinking_type(model_fields) not in (None, "disabled"), job):
        holder, key = places[name]
        del holder[key]


def thinking_type(model_fields: Json) -> object:
    """Claude's, among the model's own fields."""
    thinking = model_fields.get("thinking") or model_fields.get("reasoning_config")
    return thinking.get("type") if isinstance(thinking, dict) else None


def _has_unsigned_turn(body: Json) -> bool:
    """The assistant's turn starts after the last user message that has no tool result, and must open with thinking."""
    unsigned = False
    for _, message in reversed(fields.dicts_in(body, "messages")):
        blocks = [block for _, block in fields.dicts_in(message, "content")]
        if message.get("role") == "assistant":
            unsigned = not blocks or "reasoningContent" not in blocks[0]
        elif message.get("role") == "user" and not any("toolResult" in block for block in blocks):
            break
    return unsigned


def _write_for_others(config: Json, model_fields: Json, request: FittedRequest, job: Conversion) -> None:
    field, takes_sampling = request.rules.effort_field, request.rules.sampling
    effort = _effort(request, job) if asks_for_amount(request.intent) and not cannot_think(request, job) else ""
    if effort == "high" and field == _NOVA_KEY:  # at this effort Nova refuses a token limit and sampling
        if "maxTokens" in config:
            effort = fit_effort(effort, ("medium",), request.intent_at, job)
        else:
            takes_sampling = False
    if field == _NOVA_KEY and effort not in ("", "none"):
        model_fields[field] = {"type": "enabled", "maxReasoningEffort": effort}
    elif field != _NOVA_KEY and effort:
        model_fields[field] = {"effort": effort} if field == "reasoning" else effort
    if not takes_sampling:
        # Nova's own `inferenceConfig` holds its `topK`.
        places = {"temperature": (config, "temperature"), "top_p": (config, "topP"), "top_k": (model_fields, _CONFIG)}
        for name, (holder, key) in places.items():
            if key in holder:
                report_setting(name, holder.pop(key), request.place_of(name), "is refused in this request", job)


def _effort(request: FittedRequest, job: Conversion) -> str:
    intent, at, rules = request.intent, request.intent_at, request.rules
    if not rules.effort_field:
        job.report("unsupported_request_field", at, "this model has no known reasoning control in the target")
        return ""
    if exact_budget(intent):
        job.report("reasoning_budget_approximated", at, "an exact budget became an effort")
    return fit_effort(effort_of(intent, at, job, rules.usual_effort), rules.efforts, at, job)


def clear_reasoning(body: Json) -> None:
    model_fields = fields.mapping(body, MODEL_FIELDS, ROOT)
    for key in REASONING_KEYS:
        model_fields.pop(key, None)
    clear_effort(model_fields, "output_config")
    clear_effort(body, "outputConfig")
