"""Errors."""

from ...core.failure import Cause, Failure
from ...core.paths import Json

_ERRORS = {
    Cause.BAD_REQUEST: (400, "INVALID_ARGUMENT"),
    Cause.CONTEXT_OVERFLOW: (400, "INVALID_ARGUMENT"),
    Cause.BAD_KEY: (401, "UNAUTHENTICATED"),
    Cause.NO_CREDIT: (400, "FAILED_PRECONDITION"),
    Cause.FORBIDDEN: (403, "PERMISSION_DENIED"),
    Cause.NOT_FOUND: (404, "NOT_FOUND"),
    Cause.TOO_LARGE: (400, "INVALID_ARGUMENT"),
    Cause.RATE_LIMIT: (429, "RESOURCE_EXHAUSTED"),
    Cause.SERVER_FAULT: (500, "INTERNAL"),
    Cause.OVERLOADED: (503, "UNAVAILABLE"),
    Cause.TIMEOUT: (504, "DEADLINE_EXCEEDED"),
}
_TOO_LONG = "exceeds the maximum number of tokens allowed"  # clients compact on these words


def encode_error(failure: Failure) -> tuple[int, Json]:
    status, name = _ERRORS[failure.cause]
    message = failure.message
    if failure.cause is Cause.CONTEXT_OVERFLOW and _TOO_LONG not in message:
        message = f"The input token count {_TOO_LONG}. {message}"
    error: Json = {"code": failure.status or status, "message": message, "status": name}
    if failure.retry_after is not None:
        error["details"] = [
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{failure.retry_after:g}s"}
        ]
    return status, {"error": error}
