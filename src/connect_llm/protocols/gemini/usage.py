"""Usage. Here alone, output leaves out the thoughts."""

from ...core.fields import mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import Usage, read_usage
from .spelling import Keys

_FORMAT = Format.GEMINI
_AT = "usageMetadata"
_COUNTS = Keys(
    f"{name}TokenCount" for name in ("prompt", "toolUsePrompt", "candidates", "thoughts", "cachedContent", "total")
)


def raw_usage(answer: Json) -> Json:
    raw = answer.get(_AT)
    return raw if type(raw) is dict else mapping(answer, _AT if _AT in answer else "usage_metadata", ROOT)


def decode_usage(raw: Json) -> Usage:
    return read_usage(raw, _AT, _FORMAT, _add_up)


def _add_up(raw: Json) -> tuple[int, ...]:
    get = (raw if "totalTokenCount" in raw else _COUNTS.camel(raw)).get
    thought, cached = +(get("thoughtsTokenCount") or 0), +(get("cachedContentTokenCount") or 0)
    sent = (get("promptTokenCount") or 0) + (get("toolUsePromptTokenCount") or 0)
    made = (get("candidatesTokenCount") or 0) + thought
    return sent, made, +(get("totalTokenCount") or sent + made), cached, thought, 0, 0, 0, 0, 0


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
