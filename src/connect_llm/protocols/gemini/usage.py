"""Usage. Here alone, output leaves out the thoughts."""

from ...core.fields import count, mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import Usage
from .spelling import Keys

_AT = "usageMetadata"
_COUNTS = Keys(
    f"{name}TokenCount" for name in ("prompt", "toolUsePrompt", "candidates", "thoughts", "cachedContent", "total")
)


def raw_usage(answer: Json) -> Json:
    return mapping(answer, _AT if _AT in answer else "usage_metadata", ROOT)


def decode_usage(raw: Json) -> Usage:
    counts = raw if "totalTokenCount" in raw else _COUNTS.camel(raw)
    thought, cached = count(counts, "thoughtsTokenCount", _AT), count(counts, "cachedContentTokenCount", _AT)
    sent = count(counts, "promptTokenCount", _AT) + count(counts, "toolUsePromptTokenCount", _AT)
    made = count(counts, "candidatesTokenCount", _AT) + thought
    total = count(counts, "totalTokenCount", _AT) or sent + made
    return Usage(sent, made, total, cached, thought, 0, 0, 0, 0, 0, Format.GEMINI, raw)


def encode_usage(usage: Usage) -> Json:
    thought = min(usage.reasoning_tokens, usage.output_tokens)
    body = {
        "promptTokenCount": usage.input_tokens,
        "candidatesTokenCount": usage.output_tokens - thought,
        "totalTokenCount": usage.total_tokens,
    }
    if thought:
        body["thoughtsTokenCount"] = thought
    if usage.cached_tokens:
        body["cachedContentTokenCount"] = usage.cached_tokens
    return body
