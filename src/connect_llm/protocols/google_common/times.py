"""Times as a protobuf `Timestamp` is spelt in JSON: RFC 3339."""

import time
from datetime import UTC, datetime
from typing import Final

from ...core.errors import invalid
from ...core.paths import At, Json

_YEAR_10000: Final = 253_402_300_800  # a `Timestamp` ends before it


def read_time(holder: Json, key: str, at: At) -> int | None:
    if holder.get(key) is None:
        return None
    try:
        moment = datetime.fromisoformat(holder[key])
        # Python would take a time that names no zone for the host's local one.
        return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())
    except (TypeError, ValueError, OverflowError):
        raise invalid((at, key), "expected an RFC 3339 time") from None


def write_time(seconds: int | None) -> str:
    """Empty for a time that is not known, or out of range."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)) if seconds and 0 < seconds < _YEAR_10000 else ""
