"""From a dialect to the rules for one request: those of its model, its target and its thinking."""

import re
from dataclasses import replace
from functools import lru_cache

from ..core.format import Format
from ..models.names import Vendor
from ..models.rules import ModelRules
from ..schemas.rules import GEMINI_CHAT
from .dialect import Dialect, Overrides

_GEMINI_TOOLS: Overrides = {"tool_name": "[a-zA-Z_].*", "schemas": GEMINI_CHAT}


@lru_cache(maxsize=256)
def while_thinking(dialect: Dialect) -> Dialect:
    return replace(dialect, **dialect.while_thinking)


@lru_cache(maxsize=256)
def variant_for(dialect: Dialect, model: str, rules: ModelRules, target: Format) -> Dialect:
    def matches(pattern: str) -> bool:
        return re.search(pattern, model, re.IGNORECASE) is not None

    overrides = next((overrides for pattern, overrides in dialect.models.items() if matches(pattern)), {})
    dialect = replace(dialect, **overrides)
    limit = next((limit for pattern, limit in dialect.output_limits.items() if matches(pattern)), dialect.output_limit)
    media = () if dialect.text_only and matches(dialect.text_only) else dialect.media
    dialect = replace(dialect, output_limit=limit, media=media)
    if dialect.hosts_vendors and rules.vendor is not Vendor.UNKNOWN:
        dialect = replace(dialect, **_within_model(dialect, rules), **_thinking_of_model(dialect, rules))
    return replace(dialect, **dialect.targets.get(target, {}))


def _within_model(dialect: Dialect, rules: ModelRules) -> Overrides:
    """What both the server and the model take."""
    media = {"image": rules.images, "audio": rules.audio, "video": rules.video}
    settings = {
        **dict.fromkeys(("temperature", "top_p", "top_k"), rules.sampling),
        **dict.fromkeys(("presence_penalty", "frequency_penalty"), rules.penalties),
        **dict.fromkeys(("logprobs", "top_logprobs"), rules.logprobs),
        "stop": rules.stop,
        "parallel_tool_calls": rules.parallel_calls_setting,
    }
    changes: dict[str, object] = {
        "output_limit": dialect.output_limit or rules.output_limit,
        "drop": (*dialect.drop, *(key for key, taken in settings.items() if not taken)),
        "media": tuple(kind for kind in dialect.media if media[kind]),
        "most_tools": dialect.most_tools or rules.most_tools,
        "json_schema": dialect.json_schema and rules.output_schema,
        "json_mode": dialect.json_mode and rules.json_mode,
        "json_with_tools": dialect.json_with_tools and rules.json_with_tools,
        "prefill": dialect.prefill and rules.prefill,
        "signs_calls": dialect.signs_calls and rules.checks_signatures,
    }
    if rules.most_choices:
        changes["ranges"] = {**dialect.ranges, "n": (1, rules.most_choices)}
    if not rules.forced_choice:
        changes["tool_choices"] = ("none",)
    if rules.vendor is Vendor.ANTHROPIC:
        changes["max_temperature"] = 1
        if not rules.adaptive_thinking:
            changes["forced_choice"] = "unless_thinking"
    if rules.vendor is Vendor.GOOGLE:
        changes.update(_GEMINI_TOOLS)
    return changes


def _thinking_of_model(dialect: Dialect, rules: ModelRules) -> Overrides:
    if rules.reasons is None:
        return {}
    shared = tuple(effort for effort in rules.efforts if dialect.efforts is None or effort in dialect.efforts)
    return {
        "efforts": shared if rules.reasons else (),
        "thinks_by_default": rules.reasons and rules.thinks_by_default,
        "always_thinks": dialect.always_thinks or not rules.stops_thinking,
    }
