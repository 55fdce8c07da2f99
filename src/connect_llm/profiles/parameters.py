"""Fits a Chat request's top-level settings to a dialect."""

from collections.abc import Mapping
from typing import Any

from ..core.adaptation import Adaptation
from ..core.conversion import is_absent
from ..core.diagnostics import ERRORS
from ..core.errors import invalid
from ..core.fields import integer, mapping, number
from ..core.paths import ROOT, Json
from .dialect import Dialect

_LOSS_CODES = {
    "stop": "stop_sequences_omitted",
    "n": "multiple_choices_omitted",
    "response_format": "response_format_omitted",
    "tools": "tools_omitted",
    "tool_choice": "tool_choice_omitted",
    "web_search_options": "hosted_tool_omitted",
    "parallel_tool_calls": "parallel_tool_limit_approximated",
    "prompt_cache_key": "prompt_cache_control_omitted",
    "prompt_cache_options": "prompt_cache_control_omitted",
    "prompt_cache_retention": "prompt_cache_control_omitted",
}
_DEFAULTS = {
    "n": 1,
    "store": False,
    "logprobs": False,
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "tool_choice": "auto",
    "parallel_tool_calls": True,
}


def fit_parameters(request: Json, dialect: Dialect, adaptation: Adaptation) -> None:
    if dialect.token_field:
        _move_token_limit(request, dialect.token_field, adaptation)
    for old, new in dialect.rename.items():
        value = request.pop(old, None)
        if value is not None and request.setdefault(new, value) != value:
            adaptation.warning("unsupported_request_field", old, f"{dialect.name} takes no {old}, and {new} is set")
    for key in dialect.drop:
        if _asks_for_something(request, key):
            _report(key, "unsupported_request_field", f"{dialect.name} takes no {key}", adaptation)
        request.pop(key, None)
    for key in dialect.ignored:
        if _asks_for_something(request, key):
            _report(key, "provider_parameter_ignored", f"{dialect.name} ignores {key}", adaptation)
    highest = dialect.max_temperature
    if highest is not None and (number(request, "temperature", ROOT) or 0) > highest:
        request["temperature"] = highest
        adaptation.warning("parameter_adjusted", "temperature", f"{dialect.name} takes a temperature up to {highest}")
    if not dialect.json_schema and wants_json_schema(request):
        request["response_format"] = {"type": "json_object"}
        adaptation.error("response_format_omitted", "response_format", f"{dialect.name} has JSON mode, but no schemas")
    if dialect.set_with_streamed_tools and request.get("stream") and request.get("tools"):
        _set_missing(request, dialect.set_with_streamed_tools)
    if dialect.set_with_reasoning_history and any(m.get(dialect.reasoning_field) for m in request["messages"]):
        _set_missing(request, dialect.set_with_reasoning_history)


def wants_json_schema(request: Json) -> bool:
    return mapping(request, "response_format", ROOT).get("type") == "json_schema"


def get_field(request: Json, path: str) -> Any:
    parent, _, key = path.rpartition(".")
    return (mapping(request, parent, ROOT) if parent else request).get(key)


def set_field(request: Json, path: str, value: object) -> None:
    """`None` removes the field."""
    parent, _, key = path.rpartition(".")
    holder = mapping(request, parent, ROOT) if parent else request
    if value is None:
        holder.pop(key, None)
        return
    holder[key] = value
    if parent:
        request[parent] = holder


def _set_missing(request: Json, values: Mapping[str, bool]) -> None:
    for path, value in values.items():
        if get_field(request, path) is None:
            set_field(request, path, value)


def _move_token_limit(request: Json, token_field: str, adaptation: Adaptation) -> None:
    winner = "max_tokens" if request.get("max_completion_tokens") is None else "max_completion_tokens"
    limit = integer(request, winner, ROOT)
    if limit is not None and limit < 1:
        raise invalid(winner, "expected a positive integer")
    if request.get("max_tokens") not in (None, limit):
        adaptation.warning("provider_token_limit_overridden", "max_tokens", "max_completion_tokens replaced max_tokens")
    for key in {"max_tokens", "max_completion_tokens"} - {token_field}:
        request.pop(key, None)
    if limit is not None:
        request[token_field] = limit


def _asks_for_something(request: Json, key: str) -> bool:
    value = request.get(key)
    if key == "web_search_options":
        return value is not None  # Even an empty one turns search on.
    return key != "stream_options" and not is_absent(value) and value != _DEFAULTS.get(key)


def _report(key: str, usual_code: str, message: str, adaptation: Adaptation) -> None:
    code = _LOSS_CODES.get(key, usual_code)
    (adaptation.error if code in ERRORS else adaptation.warning)(code, key, message)
