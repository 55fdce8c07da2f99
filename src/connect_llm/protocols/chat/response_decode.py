"""Reading a response."""

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, At, Json
from ...core.usage import NO_USAGE
from ...ir.parts import Annotations
from ...ir.response import OTHER, STOP, Choice, Response
from ...passes.failures import read_failure
from ..openai_common.annotations import read_logprobs
from .content_decode import first_text, read_assistant
from .wire import FINISHES

# What is read, then bookkeeping, whose loss is none.
ANSWER_KEYS = frozenset(
    {
        *("id", "object", "created", "model", "choices", "usage", "x_groq"),
        *("service_tier", "system_fingerprint", "obfuscation", "p", "provider", "metadata", "request_id"),
        *("prompt_filter_results", "latency_checkpoint", "usage_breakdown", "timings", "time_info"),
    }
)
ANSWER_CODES = {"citations": "citations_omitted", "search_results": "citations_omitted"}
CHOICE_KEYS = frozenset(
    {
        *("index", "message", "delta", "finish_reason", "logprobs", "error", "usage"),
        *("native_finish_reason", "stop_reason", "matched_stop", "content_filter_results", "content_filter_offsets"),
    }
)


def decode_response(payload: Json, job: Conversion) -> Response:
    job.drop_others(payload, ANSWER_KEYS, ROOT, ANSWER_CODES)
    fields.required_array(payload, "choices", ROOT)
    response = Response(*read_head(payload), [], NO_USAGE)
    for item, at in fields.mappings(payload, "choices", ROOT):
        if item.get("error"):
            response.failure = read_failure(item)
            break
        job.drop_others(item, CHOICE_KEYS, at)
        parts = read_assistant(fields.required_mapping(item, "message", at), (at, "message"), job)
        if item.get("logprobs") and (logprobs := read_choice_logprobs(item, at, job)):
            text = first_text(parts)
            text.annotations = text.annotations or Annotations(at)
            text.annotations.logprobs = logprobs
        raw = fields.string(item, "finish_reason", at)
        response.choices.append(
            Choice(
                parts, FINISHES.get(raw, OTHER) if raw else STOP, raw, (at, "finish_reason"), at, len(response.choices)
            )
        )
    return response


def read_head(payload: Json) -> tuple[str, str, int | None]:
    created = fields.number(payload, "created", ROOT)
    return fields.string(payload, "id", ROOT), fields.string(payload, "model", ROOT), int(created) if created else None


def read_choice_logprobs(choice: Json, at: At, job: Conversion) -> list[Json]:
    logprobs, at = fields.mapping(choice, "logprobs", at), (at, "logprobs")
    job.drop_others(logprobs, {"content"}, at)
    return read_logprobs(logprobs, "content", at, job)
