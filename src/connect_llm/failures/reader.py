"""Finding an error in an answer, and reading it into a `Failure` that is fit for a client."""

import re

from ..core.failure import Cause, Failure
from ..core.fields import dicts_in, object_at
from ..core.paths import Json
from .classify import cause_of
from .codes import EXACT, FILTER_CODES, VAGUE
from .overflow import overflow_in
from .report import Report, exception_name, read_report
from .secrets import FIXED_TEXT, redacted

_LONGEST_CODE = 100
_WAIT_KEYS = ("resets_in_seconds", "retry_after", "retry_after_seconds", "retryAfter")  # each counts seconds
_LONGEST_WAIT = 10**8
_SECONDS_IN = {
    **dict.fromkeys(("ms", "millisecond"), 0.001),
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
}
_AMOUNT = rf"(\d{{1,7}}(?:\.\d{{1,12}})?) ?({'|'.join(_SECONDS_IN)})s?(?![a-z]) ?"
_WAIT = rf"(?:(?:try again|retry|resets?) (?:in|after)|wait) ~?((?:{_AMOUNT}){{1,4}})"


def is_error(payload: Json) -> bool:
    """Whether a response or a stream event is an error in place of content."""
    if payload.get("error") or payload.get("type") == "error" or payload.get("object") == "error":
        return True
    if "base_resp" in payload:  # MiniMax puts it in every answer, with a code of 0 if all is well
        outcome = payload["base_resp"]
        return isinstance(outcome, dict) and outcome.get("status_code") not in (None, 0, "0")
    if len(payload) == 1 and ("detail" in payload or "message" in payload or exception_name(payload)):
        return True  # FastAPI's, and AWS's
    return payload.get("success") is False or "__type" in payload  # Z.ai's, and AWS's with its type


def is_filter_notice(error: Json) -> bool:
    """Whether an entry of an answer's `errors` only says that a filter stopped it, which is a finish and no failure."""
    return isinstance(code := error.get("code"), str) and code.lower() in FILTER_CODES


def errors_in(answer: Json) -> list[Json]:
    """The objects that hold an error: the answer itself, its `errors`, Groq's extension, or OpenRouter's choices."""
    holders = [answer] if is_error(answer) else []
    if "errors" in answer and answer.get("status") == "failed":
        holders += [error for _, error in dicts_in(answer, "errors") if not is_filter_notice(error)]
    if type(extension := answer.get("x_groq")) is dict and extension.get("error"):
        holders.append(extension)
    choices = answer.get("choices")
    if type(choices) is list:
        for choice in choices:
            if type(choice) is dict and choice.get("error"):
                holders.append(choice)
    return holders


def read_failure(body: object, status: int = 0) -> Failure:
    """`status` is 0 for an error that came inside a successful response."""
    report = read_report(body, status)
    cause = cause_of(report)
    code = next((code for code in report.codes if not code.isdigit()), "")
    param = report.error.get("param")
    return Failure(
        cause,
        FIXED_TEXT.get(cause) or redacted(report.message) or "The upstream provider failed.",
        code="" if VAGUE.get(code.lower()) is Cause.SERVER_FAULT else redacted(code)[:_LONGEST_CODE],
        param=redacted(param) if isinstance(param, str) and cause not in FIXED_TEXT else None,
        retry_after=_seconds_to_wait(report),
        upstream_message=report.message,
        overflow=overflow_in(report) if cause is Cause.CONTEXT_OVERFLOW else None,
    )


def _seconds_to_wait(report: Report) -> float | None:
    """From a field, from Google's `RetryInfo`, or from words such as "try again in 1m30s"."""
    metadata = object_at(report.error, "metadata")  # OpenRouter's
    for seconds in *map(report.error.get, _WAIT_KEYS), *map(metadata.get, _WAIT_KEYS):
        if isinstance(seconds, (int, float)) and not isinstance(seconds, bool) and 0 <= seconds < _LONGEST_WAIT:
            return float(seconds)
    delays = [f"retry in {delay}" for detail in report.details if isinstance(delay := detail.get("retryDelay"), str)]
    for text in *delays, report.words:
        if found := re.search(_WAIT, text):
            return round(sum(float(amount) * _SECONDS_IN[unit] for amount, unit in re.findall(_AMOUNT, found[1])), 9)
    return None


def host_failure(code: str, message: str) -> Failure:
    cause = EXACT.get(code.lower()) or VAGUE.get(code.lower()) or Cause.SERVER_FAULT
    return Failure(cause, message, code, upstream_message=message, from_host=True)
