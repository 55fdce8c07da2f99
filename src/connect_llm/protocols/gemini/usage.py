"""Usage. Gemini counts thoughts apart from the output, and what hosted tools read apart from the prompt."""

from typing import Final

from ...core.counts import USES_KEY, Counts
from ...core.fields import count, dicts_in, mapping, object_at
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import UsageFormat
from .spelling import Keys

_FORMAT: Final = Format.GEMINI
_AT: Final = "usageMetadata"
_COUNTS: Final = Keys(
    *(f"{name}TokenCount" for name in ("prompt", "toolUsePrompt", "candidates", "thoughts", "cachedContent", "total"))
)


def _find(answer: Json) -> Json:
    raw = answer.get(_AT)
    usage = raw if type(raw) is dict else mapping(answer, _AT if _AT in answer else "usage_metadata", ROOT)
    candidates = answer.get("candidates")
    first = candidates[0] if candidates and type(candidates) is list else None
    if usage and type(first) is dict and "groundingMetadata" in first and (searches := _count_searches(answer)):
        return usage | {USES_KEY: {"web_searches": searches}}
    return usage


def _count_searches(answer: Json) -> int:
    """Google bills each query that is not empty: https://ai.google.dev/gemini-api/docs/google-search#pricing."""
    searches = 0
    for _, candidate in dicts_in(answer, "candidates"):
        if isinstance(queries := object_at(candidate, "groundingMetadata").get("webSearchQueries"), list):
            searches += sum(map(bool, queries))
    return searches


def _read(raw: Json) -> Counts:
    counts = raw if "totalTokenCount" in raw else _COUNTS.camel(raw)
    reasoning = count(counts, "thoughtsTokenCount", _AT)
    sent = count(counts, "promptTokenCount", _AT) + count(counts, "toolUsePromptTokenCount", _AT)
    made = count(counts, "candidatesTokenCount", _AT) + reasoning
    total, cached = count(counts, "totalTokenCount", _AT), count(counts, "cachedContentTokenCount", _AT)
    usage = Counts(_FORMAT, raw, sent, made, total, cached, reasoning)
    if USES_KEY in raw:
        usage.take_uses(raw)
    return usage


def _write(usage: Counts) -> Json:
    reasoning = min(usage.reasoning_tokens, usage.output_tokens)
    body = {
        "promptTokenCount": usage.input_tokens,
        "candidatesTokenCount": usage.output_tokens - reasoning,
        "totalTokenCount": usage.total_tokens,
    }
    if reasoning:
        body["thoughtsTokenCount"] = reasoning
    if usage.cached_tokens:
        body["cachedContentTokenCount"] = usage.cached_tokens
    return body


USAGE: Final = UsageFormat(format=_FORMAT, find=_find, read=_read, write=_write)
