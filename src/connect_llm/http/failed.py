"""A failed attempt: what the client is told, and what only the host is."""

import math
import re
from collections.abc import Mapping
from typing import NamedTuple

from ..core.errors import ConversionError
from ..core.failure import Cause
from ..core.format import Format
from ..core.result import ErrorResult
from ..failures.secrets import FIXED_TEXT
from ..protocols.common.endpoint import Endpoint, peek
from .messages import JSON, json_bytes

# Another upstream would refuse these too, or else the client has to see them in order to compact.
REQUEST_FAULTS = (Cause.BAD_REQUEST, Cause.CONTEXT_OVERFLOW, Cause.TOO_LARGE, Cause.UNKNOWN_HISTORY)
# Under the upstream's own status, a client would take these for news of its own key, and ask its user to log in.
_ACCOUNT_FAULTS = FIXED_TEXT | {
    Cause.NO_CREDIT: "The upstream provider refused the gateway's request for a billing reason."
}
_WAITS = {  # the headers that say how long to wait, and what each may hold
    "retry-after": re.compile(r"[0-9]{1,9}(\.[0-9]{1,9})?|[A-Za-z]{3}, [0-9A-Za-z :]{20} GMT"),
    "retry-after-ms": re.compile(r"[0-9]{1,12}(\.[0-9]{1,9})?"),
}


class Failed(NamedTuple):
    cause: Cause
    status: int
    body: bytes
    upstream_message: str
    retry_after: float | None = None


def from_upstream(error: ErrorResult) -> Failed:
    status, body = error.status, error.json().encode()
    if error.cause in _ACCOUNT_FAULTS:
        ours = ConversionError(_ACCOUNT_FAULTS[error.cause], status=502)
        status, body = ours.status, json_bytes(ours.to_payload(error.target))
    return Failed(error.cause, status, body, error.upstream_message, error.retry_after)


def from_error(error: ConversionError, client: Format) -> Failed:
    body = json_bytes(error.to_payload(client))
    return Failed(Cause.of_status(error.status), error.status, body, str(error))


def error_headers(body: bytes, client: Endpoint) -> dict[str, str]:
    return {"content-type": JSON} | (client.error_headers(peek(body)) if client.error_headers else {})


def headers_of(failed: Failed, upstream_headers: Mapping[str, str], client: Endpoint) -> dict[str, str]:
    """Of the upstream's headers only the waits cross. The others can name the gateway's account."""
    headers = error_headers(failed.body, client)
    if failed.cause in _ACCOUNT_FAULTS:
        return headers | {"x-should-retry": "false"}  # OpenAI's and Anthropic's SDKs would retry a 502
    if failed.cause is Cause.RATE_LIMIT and client.least_wait:
        headers["retry-after"] = str(client.least_wait)
    if failed.retry_after is not None:
        headers["retry-after"] = str(math.ceil(failed.retry_after))
    for name, shape in _WAITS.items():
        if shape.fullmatch(upstream_headers.get(name, "")):
            headers[name] = upstream_headers[name]
    return headers
