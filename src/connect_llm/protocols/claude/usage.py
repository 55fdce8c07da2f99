"""Usage. Here alone, input leaves out what was read from or written to the cache."""

from ...core.fields import dicts_in, mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import Usage, read_usage

_FORMAT = Format.CLAUDE
_AT = "usage"
_NONE: Json = {}


def raw_usage(answer: Json) -> Json:
    return mapping(answer, _AT, ROOT)


def decode_usage(raw: Json) -> Usage:
    return read_usage(raw, _AT, _FORMAT, _add_up)


def _add_up(raw: Json) -> tuple[int, ...]:
    split = raw.get("cache_creation") or _NONE
    short, long = +(split.get("ephemeral_5m_input_tokens") or 0), +(split.get("ephemeral_1h_input_tokens") or 0)
    written = +(raw.get("cache_creation_input_tokens") or short + long)
    cached, made = +(raw.get("cache_read_input_tokens") or 0), +(raw.get("output_tokens") or 0)
    sent = (raw.get("input_tokens") or 0) + cached + written
    thought = +((raw.get("output_tokens_details") or _NONE).get("thinking_tokens") or 0)
    return sent, made, sent + made, cached, thought, written, short if short or long else written, long, 0, 0


def billed_passes(raw: Json) -> list[Usage]:
    return [decode_usage(iteration) for _, iteration in dicts_in(raw, "iterations")]


def encode_usage(usage: Usage) -> Json:
    body: Json = {
        "input_tokens": max(0, usage.input_tokens - usage.cached_tokens - usage.cache_write_tokens),
        "cache_creation_input_tokens": usage.cache_write_tokens,
        "cache_read_input_tokens": usage.cached_tokens,
        "output_tokens": usage.output_tokens,
    }
    if usage.cache_write_5m_tokens or usage.cache_write_1h_tokens:
        body["cache_creation"] = {
            "ephemeral_5m_input_tokens": usage.cache_write_5m_tokens,
            "ephemeral_1h_input_tokens": usage.cache_write_1h_tokens,
        }
    if usage.reasoning_tokens:
        body["output_tokens_details"] = {"thinking_tokens": usage.reasoning_tokens}
    return body
