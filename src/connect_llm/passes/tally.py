"""A stream's usage. Events report it cumulatively, so each is laid over those before and nothing is summed."""

import marshal

from ..core.conversion import Conversion
from ..core.errors import invalid
from ..core.paths import Json
from ..core.usage import NO_USAGE, Usage, overlay, read_record, record_of

_LONGEST_RECORD = 2**16  # real ones are a few hundred bytes; one that grew with every event would make this quadratic


def add_usage(raw: Json, job: Conversion) -> None:
    if job.usage_record:
        values = raw.values()
        if not (job.usage_keys.keys() <= raw.keys() and all(values) and dict not in map(type, values)):
            raw = overlay(marshal.loads(job.usage_record), raw)
    record = record_of(raw, job)
    if len(record) > _LONGEST_RECORD:
        raise invalid("usage", f"too large (the limit is {_LONGEST_RECORD} bytes)")
    job.usage_record, job.usage_keys = record, raw.copy()


def usage_so_far(job: Conversion) -> Usage:
    return read_record(job.usage_record, job.route.source, job.route.decode_usage)


def checked_usage(job: Conversion) -> Usage:
    """For writing to a client, so a count that makes no sense raises."""
    return job.route.decode_usage(marshal.loads(job.usage_record)) if job.usage_record else NO_USAGE
