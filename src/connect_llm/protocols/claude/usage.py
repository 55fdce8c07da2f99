"""Usage. Here alone, input leaves out what was read from or written to the cache."""

from ...core.fields import dicts_in, mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import Counts, check_counts, read_usage

_FORMAT = Format.CLAUDE
_AT = "usage"
_NONE: Json = {}


def raw_usage(answer: Json) -> Json:
    return mapping(answer, _AT, ROOT)


def decode_usage(raw: Json) -> Counts:
    return read_usage(raw, _AT, _add_up)


def _add_up(counts: Json, raw: Json) -> Counts:
    split = counts.get("cache_creation") or _NONE
    short, long = split.get("ephemeral_5m_input_tokens") or 0, split.get("ephemeral_1h_input_tokens") or 0
    written = counts.get("cache_creation_input_tokens") or short + long
    cached, made = counts.get("cache_read_input_tokens") or 0, counts.get("output_tokens") or 0
    sent = (counts.get("input_tokens") or 0) + cached + written
    thought = (counts.get("output_tokens_details") or _NONE).get("thinking_tokens") or 0
    check_counts(sent | made | cached | thought | written | short | long)
    short = short if short or long else written
    return sent, +made, sent + made, +cached, +thought, +written, +short, +long, 0, 0, _FORMAT, raw


def billed_passes(raw: Json) -> list[Counts]:
    return [decode_usage(iteration) for _, iteration in dicts_in(raw, "iterations")]


def encode_usage(usage: Counts) -> Json:
    sent, made, _, cached, thought, written, short, long, _, _, _, _ = usage
    fresh = sent - cached - written
    body: Json = {
        "input_tokens": fresh if fresh > 0 else 0,
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": cached,
        "output_tokens": made,
    }
    if short > 0 or long > 0:
        body["cache_creation"] = {"ephemeral_5m_input_tokens": short, "ephemeral_1h_input_tokens": long}
    if thought > 0:
        body["output_tokens_details"] = {"thinking_tokens": thought}
    return body
