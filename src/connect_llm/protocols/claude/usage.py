"""Usage. Here alone, input leaves out what was read from or written to the cache."""

from ...core.fields import count, dicts_in, mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import Usage

_AT = "usage"


def raw_usage(answer: Json) -> Json:
    return mapping(answer, _AT, ROOT)


def decode_usage(raw: Json) -> Usage:
    split, at = mapping(raw, "cache_creation", _AT), (_AT, "cache_creation")
    short, long = count(split, "ephemeral_5m_input_tokens", at), count(split, "ephemeral_1h_input_tokens", at)
    written = count(raw, "cache_creation_input_tokens", _AT) or short + long
    cached, made = count(raw, "cache_read_input_tokens", _AT), count(raw, "output_tokens", _AT)
    sent = count(raw, "input_tokens", _AT) + cached + written
    thought = count(mapping(raw, "output_tokens_details", _AT), "thinking_tokens", (_AT, "output_tokens_details"))
    short = short if short or long else written
    return Usage(sent, made, sent + made, cached, thought, written, short, long, 0, 0, Format.CLAUDE, raw)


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
