"""What went wrong, in terms that every format can spell."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Final, NamedTuple

from .paths import At, Json


class Cause(Enum):
    """The kind of a failure, whichever provider reported it and whichever format will spell it."""

    BAD_REQUEST = auto()
    CONTEXT_OVERFLOW = auto()
    UNKNOWN_HISTORY = auto()  # the request names earlier turns by id, and we do not hold them
    BAD_KEY = auto()
    NO_CREDIT = auto()
    QUOTA_SPENT = auto()  # a plan's allowance for hours or days is used up, so a retry soon is in vain
    FORBIDDEN = auto()
    NOT_FOUND = auto()
    TOO_LARGE = auto()  # in bytes
    RATE_LIMIT = auto()
    SERVER_FAULT = auto()
    OVERLOADED = auto()
    TIMEOUT = auto()

    @staticmethod
    def of_status(status: int) -> "Cause":
        """The cause that an HTTP status alone suggests."""
        return _BY_STATUS.get(status) or (Cause.BAD_REQUEST if 400 <= status < 500 else Cause.SERVER_FAULT)


_BY_STATUS: Final = {
    401: Cause.BAD_KEY,
    402: Cause.NO_CREDIT,
    403: Cause.FORBIDDEN,
    404: Cause.NOT_FOUND,
    408: Cause.TIMEOUT,
    413: Cause.TOO_LARGE,
    429: Cause.RATE_LIMIT,
    498: Cause.OVERLOADED,  # Groq, when its flex tier is full
    503: Cause.OVERLOADED,
    504: Cause.TIMEOUT,
    524: Cause.TIMEOUT,  # Cloudflare, in front of a slow provider
    529: Cause.OVERLOADED,
}


class Overflow(NamedTuple):
    """By how much a prompt is too long, which tells a client how much to cut."""

    tokens: int
    limit: int


@dataclass(slots=True)
class Failure:
    cause: Cause
    message: str  # fit for the client
    code: str = ""
    param: str | None = None
    retry_after: float | None = None
    upstream_message: str = ""
    from_host: bool = False  # the host chose the code, so it is written as given
    at: At = "error"  # in the upstream's payload
    status: int = 0  # set by a host that has already chosen its HTTP status
    overflow: Overflow | None = None


class ErrorReply(NamedTuple):
    """A failure as a format spells it."""

    status: int
    body: Json
