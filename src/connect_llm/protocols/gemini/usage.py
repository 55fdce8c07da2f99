"""Usage. Here alone, output leaves out the thoughts."""

from ...core.fields import mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import Counts, check_counts, read_usage
from .spelling import Keys

_FORMAT = Format.GEMINI
_AT = "usageMetadata"
_COUNTS = Keys(
    f"{name}TokenCount" for name in ("prompt", "toolUsePrompt", "candidates", "thoughts", "cachedContent", "total")
)


def raw_usage(answer: Json) -> Json:
    raw = answer.get(_AT)
    return raw if type(raw) is dict else mapping(answer, _AT if _AT in answer else "usage_metadata", ROOT)


def decode_usage(raw: Json) -> Counts:
    return read_usage(raw, _AT, _add_up)


def _add_up(counts: Json, raw: Json) -> Counts:
    if "totalTokenCount" not in counts:
        counts = _COUNTS.camel(counts)
    thought, cached = counts.get("thoughtsTokenCount") or 0, counts.get("cachedContentTokenCount") or 0
    sent = (counts.get("promptTokenCount") or 0) + (counts.get("toolUsePromptTokenCount") or 0)
    made = (counts.get("candidatesTokenCount") or 0) + thought
    total = counts.get("totalTokenCount") or sent + made
    check_counts(sent | made | total | cached | thought)
    return sent, made, +total, +cached, +thought, 0, 0, 0, 0, 0, _FORMAT, raw


def encode_usage(usage: Counts) -> Json:
    sent, made, total, cached, thought, _, _, _, _, _, _, _ = usage
    thought = thought if thought < made else made
    body = {"promptTokenCount": sent, "candidatesTokenCount": made - thought, "totalTokenCount": total}
    if thought > 0:
        body["thoughtsTokenCount"] = thought
    if cached > 0:
        body["cachedContentTokenCount"] = cached
    return body
