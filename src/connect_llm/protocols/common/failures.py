"""Reading any provider's error.

Errors keep to no format: compatible servers and proxies borrow each other's shapes and codes, and say "too long"
only in words. So one reader serves all, and each protocol only writes.
"""

import re
from typing import Any

from ...core.failure import Cause, Failure
from ...core.paths import Json

_CODES = {
    Cause.CONTEXT_OVERFLOW: "context_length_exceeded too_many_prompt_tokens model_context_window_exceeded",
    Cause.NO_CREDIT: "insufficient_quota credit_balance_exhausted billing_error failed_precondition"
    " billing_hard_limit_reached billing_not_active",
    Cause.BAD_KEY: "invalid_api_key authentication_error api_key_invalid unauthenticated",
    Cause.FORBIDDEN: "permission_error permission_denied",
    Cause.NOT_FOUND: "not_found_error not_found model_not_found",
    Cause.TOO_LARGE: "request_too_large",
    Cause.RATE_LIMIT: "rate_limit_exceeded slow_down rate_limit_error resource_exhausted ratelimitreached",
    Cause.OVERLOADED: "server_is_overloaded overloaded_error overloaded unavailable",
    Cause.TIMEOUT: "timeout_error deadline_exceeded timeout",
}
_VAGUE_CODES = {  # providers give these with any status, so the status knows better
    Cause.BAD_REQUEST: "invalid_request_error invalid_argument invalid_prompt invalid_request bad_request",
    Cause.SERVER_FAULT: "server_error api_error internal",
}
_CAUSES = {code: cause for cause, codes in _CODES.items() for code in codes.split()}
_VAGUE_CAUSES = {code: cause for cause, codes in _VAGUE_CODES.items() for code in codes.split()}
_OVERFLOW = re.compile(
    r"(prompt|input) (is )?too long|maximum (context|prompt) length|exceeds? (the )?(model's )?(available )?context"
    r"|exceeds the maximum number of tokens allowed|context (length|window|size) (is )?exceeded|max context length",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(
    r"(incorrect|invalid|expired|missing) (x-)?api[ _-]?key|api[ _-]?key (is )?(not valid|invalid|expired)",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"credit balance is too low|insufficient (balance|credits?|funds)", re.IGNORECASE)
_KEY = re.compile(r"\b(?:sk-|xai-|gsk_|pplx-|AIza)[\w*.-]{8,}|(?<=Bearer )[\w*.-]{16,}|(?<=[?&]key=)[\w*.-]+")
_WAIT = re.compile(r"(?:try again|retry) (?:in|after) (\d{1,6}(?:\.\d{1,12})?) ?(ms|s)", re.IGNORECASE)
_FIXED_TEXT = {  # the upstream's own words can quote the gateway's key or account
    Cause.BAD_KEY: "The upstream provider did not accept the gateway's credentials.",
    Cause.NO_CREDIT: "The upstream provider refused the request for a billing reason.",
    Cause.FORBIDDEN: "The upstream provider does not allow the gateway this request.",
}
_LONGEST_MESSAGE = 8000


def is_error(payload: Json) -> bool:
    """Whether a response or a stream event is an error in place of content."""
    if payload.get("error") or payload.get("type") == "error" or payload.get("object") == "error":
        return True
    return len(payload) == 1 and "detail" in payload


def errors_in(answer: Json) -> list[Json]:
    """The objects that hold an error: the answer itself, or its choices, where OpenRouter puts one."""
    holders = [answer] if is_error(answer) else []
    choices = answer.get("choices")
    for choice in choices if type(choices) is list else ():
        if type(choice) is dict and choice.get("error"):
            holders.append(choice)
    return holders


def read_failure(body: Any, status: int = 0) -> Failure:
    """`status` is 0 for an error that came inside a successful response."""
    if isinstance(body, list) and body:
        body = body[0]
    outer = body if isinstance(body, dict) else {"message": body}
    error = outer["error"] if isinstance(outer.get("error"), dict) else outer
    details = [d for d in error["details"] if isinstance(d, dict)] if isinstance(error.get("details"), list) else []
    labels = [*(d.get("reason") for d in details), error.get("code"), error.get("status"), error.get("type")]
    codes = [label for label in labels if isinstance(label, str) and label not in ("", "error") and not label.isdigit()]
    if status < 400:
        status = next((int(str(label)) for label in labels if _is_status(label)), 0)
    message = _message(error)
    cause = _cause(codes, status, message)
    shown = _FIXED_TEXT.get(cause) or _KEY.sub("[redacted]", message) or "The upstream provider failed."
    code = codes[0][:100] if codes and _VAGUE_CAUSES.get(codes[0].lower()) is not Cause.SERVER_FAULT else ""
    param = error.get("param") if isinstance(error.get("param"), str) else None
    return Failure(cause, shown, code, param, _retry_after(details, message), message)


def host_failure(code: str, message: str) -> Failure:
    return Failure(_cause([code], 0, ""), message, code, upstream_message=message, from_host=True)


def _is_status(label: Any) -> bool:
    return (
        400 <= label < 600
        if type(label) is int
        else isinstance(label, str) and bool(re.fullmatch("[45][0-9][0-9]", label))
    )


def _message(error: Json) -> str:
    said = [error.get("message"), error.get("error"), error.get("detail")]
    if isinstance(error.get("message"), dict):
        said.append(error["message"].get("detail"))
    texts = [text for text in map(_text, said) if text][:1]
    if isinstance(error.get("metadata"), dict):  # OpenRouter puts the provider's own words here
        texts.append(_text(error["metadata"].get("raw")))
    return ": ".join(filter(None, texts))[:_LONGEST_MESSAGE]


def _text(value: Any) -> str:
    if isinstance(value, list):  # FastAPI's validation errors
        return "; ".join(item["msg"] for item in value if isinstance(item, dict) and isinstance(item.get("msg"), str))
    if isinstance(value, dict):
        value = value.get("message") or (value["error"].get("message") if isinstance(value.get("error"), dict) else "")
    return value.strip() if isinstance(value, str) else ""


def _cause(codes: list[str], status: int, message: str) -> Cause:
    known = [_CAUSES[code.lower()] for code in codes if code.lower() in _CAUSES]
    if Cause.CONTEXT_OVERFLOW in known or (status != 429 and _OVERFLOW.search(message)):
        return Cause.CONTEXT_OVERFLOW
    if _BAD_KEY.search(message):
        return Cause.BAD_KEY
    if _NO_CREDIT.search(message) or status == 402:
        return Cause.NO_CREDIT
    if known or status:
        return known[0] if known else Cause.of_status(status)
    return next((_VAGUE_CAUSES[code.lower()] for code in codes if code.lower() in _VAGUE_CAUSES), Cause.SERVER_FAULT)


def _retry_after(details: list[Json], message: str) -> float | None:
    delays = [f"retry in {detail['retryDelay']}" for detail in details if isinstance(detail.get("retryDelay"), str)]
    found = next(filter(None, map(_WAIT.search, [*delays, message])), None)
    return float(found[1]) / (1000 if found[2].lower() == "ms" else 1) if found else None


def overflow_counts(message: str) -> tuple[int, int] | None:
    """The tokens sent and the most allowed, if the message gives both."""
    counts = sorted(
        {int(count.replace(",", "")) for count in re.findall(r"(?<![\w.-])\d[\d,]{3,11}(?![\w-])", message)}
    )
    limit = re.search(r"(?:length is|length of|allowed \(|> )\s?(\d[\d,]{2,11})", message)
    most = int(limit[1].replace(",", "")) if limit else None
    return (counts[-1], most) if most and counts and counts[-1] > most else None


def hide_secrets(payload: Json, failure: Failure) -> None:
    """Edit an error that is passed on in its own format, so that nothing in it can quote the gateway's key."""
    payload.update(_redacted(payload))
    if failure.cause in _FIXED_TEXT:
        error = payload["error"] if isinstance(payload.get("error"), dict) else payload
        for key in error.keys() - {"type", "object", "code", "status", "param", "sequence_number"}:
            del error[key]
        error["message" if error is not payload or is_error(error) else "error"] = failure.message
        for key in payload.keys() & {"message", "detail"}:
            payload[key] = failure.message


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _redacted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_redacted(item) for item in value]
    return _KEY.sub("[redacted]", value) if isinstance(value, str) else value
