"""Fits a request's top-level settings to a dialect."""

from ..core.errors import invalid
from ..core.fields import integer, is_absent, number, string
from ..core.paths import ROOT, Json, Number, label
from ..protocols.chat.wire import SETTING_KEYS
from ..protocols.common.settings import SETTINGS
from ..request.stops import cut_in_answer, usable_stops
from .dialect import Dialect
from .draft import Draft

_SETTINGS = {key: SETTINGS[name] for key, name in SETTING_KEYS.items()}
_DEFAULTS = {key: setting.default for key, setting in _SETTINGS.items()} | {
    "tool_choice": "auto",
    "modalities": ["text"],
}
_USUAL_LOSS = "unsupported_request_field"
_LOSSES = {key: setting.code for key, setting in _SETTINGS.items() if setting.code != _USUAL_LOSS} | {
    "response_format": "response_format_omitted",
    "tools": "tools_omitted",
    "tool_choice": "tool_choice_omitted",
    "web_search_options": "hosted_tool_omitted",
}


def fit_parameters(draft: Draft) -> None:
    body, dialect = draft.body, draft.dialect
    _fit_token_limit(draft)
    for old, new in dialect.rename.items():
        value = body.pop(old, None)
        if value is not None and body.setdefault(new, value) != value:
            draft.report(_USUAL_LOSS, old, f"takes no {old}, and {new} is set")
    if "stop" in body:
        _fit_stop(draft)
    _drop_refused(draft)
    for key in dialect.ignored:
        if key in body and _asks_for_something(key, body[key]):
            draft.report(_LOSSES.get(key, "provider_parameter_ignored"), key, f"ignores {key} here")
    _fit_sampling(draft)
    _fit_service_tier(draft)
    draft.set_missing(dialect.set_always)
    if body.get("stream") and body.get("tools"):
        draft.set_missing(dialect.set_with_streamed_tools)


def _fit_token_limit(draft: Draft) -> None:
    body, spellings, highest = draft.body, draft.places.limits, draft.dialect.output_limit
    given = [key for key in spellings if body.get(key) is not None]
    if not (given and (draft.dialect.token_field or highest)):
        return
    winner = given[0]
    limit = integer(body, winner, ROOT) or 0
    if limit < 1:
        raise invalid(winner, "expected a positive integer")
    if body[given[-1]] != limit:
        draft.report("provider_token_limit_overridden", given[-1], f"takes one token limit, and {winner} counts")
    field = draft.dialect.token_field or winner
    for key in spellings:
        if key != field:
            body.pop(key, None)
    if highest and limit > highest:
        limit = highest
        draft.report("parameter_adjusted", field, f"lets this model write at most {highest} tokens")
    body[field] = limit


def refuses(dialect: Dialect, field: str) -> bool:
    return field in dialect.drop or (dialect.known_fields is not None and field not in dialect.known_fields)


def _drop_refused(draft: Draft) -> None:
    body, dialect = draft.body, draft.dialect
    streams = body.get("stream")
    if not streams or refuses(dialect, "stream_options"):  # even from `extra_body`, where an exchange asks for usage
        body.pop("stream_options", None)
    refused = [key for key in body if key in dialect.drop]
    if dialect.known_fields is not None:
        hosts_own = draft.job.context.extra_body or {}  # a field newer than our list
        refused += [key for key in body if key not in dialect.known_fields and key not in hosts_own]
    if streams and body.get("tools"):
        refused += dialect.drop_with_streamed_tools
    for key in refused:
        if _asks_for_something(key, body.pop(key, None)):
            draft.report(_LOSSES.get(key, _USUAL_LOSS), (key,), f"takes no {label(key)} here")


def _asks_for_something(key: str, value: object) -> bool:
    if key == "web_search_options":
        return value is not None  # even an empty one turns search on
    return key != "stream_options" and not is_absent(value) and value != _DEFAULTS.get(key)


def _fit_sampling(draft: Draft) -> None:
    body, dialect = draft.body, draft.dialect
    if dialect.max_temperature is not None:
        _clamp(draft, "temperature", 0, dialect.max_temperature)
    for key, (lowest, highest) in dialect.ranges.items():
        if key in body:
            _clamp(draft, key, lowest, highest)
    if not dialect.greedy_top_p and body.get("temperature") == 0 and body.get("top_p") not in (None, 1):
        body["top_p"] = 1
        draft.report("parameter_adjusted", "top_p", "takes only a top_p of 1 at temperature 0")


def _clamp(draft: Draft, key: str, lowest: Number, highest: Number) -> None:
    """The bounds may be integers, as those of `n` must be, and then stay so."""
    value = number(draft.body, key, ROOT)
    if value is not None and not lowest <= value <= highest:
        draft.body[key] = lowest if value < lowest else highest
        code = draft.dialect.codes.get(key, "parameter_adjusted")
        draft.report(code, key, f"takes {key} only from {lowest} to {highest} here")


def _most_stops(dialect: Dialect) -> int | None:
    return 0 if "stop" in dialect.drop or "stop" in dialect.ignored else dialect.most_stops


def has_excess_stops(body: Json, dialect: Dialect) -> bool:
    if not (given := body.get("stop")):
        return False
    most = _most_stops(dialect)
    return most is not None and (len(given) if isinstance(given, list) else 1) > most


def _fit_stop(draft: Draft) -> None:
    body, dialect = draft.body, draft.dialect
    given, most = body["stop"], _most_stops(dialect)
    if isinstance(given, str) and most == 1:
        body["stop"] = [given]  # GLM's schema has only the array
    elif has_excess_stops(body, dialect):
        stops = usable_stops(given, "stop", draft.job)
        body["stop"] = stops[:most]
        cut_in_answer(stops[most:], "stop", draft.notes, draft.job)
    if body["stop"] == []:
        del body["stop"]


def _fit_service_tier(draft: Draft) -> None:
    tiers = draft.dialect.service_tiers
    if tiers is None or not (tier := string(draft.body, "service_tier", ROOT)):
        return
    draft.set("service_tier", tier if tier in tiers.values() else tiers.get(tier))
    if "service_tier" not in draft.body and tier not in ("auto", "default"):
        draft.report(_USUAL_LOSS, "service_tier", "has no such service tier")
