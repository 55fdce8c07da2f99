"""A stream's usage. Events report it cumulatively, so each is laid over those before and nothing is summed."""

from ..core.conversion import Conversion
from ..core.errors import invalid
from ..core.jsontext import dumps
from ..core.paths import Json
from ..core.usage import Counts, Usage, overlay, read_record

_AT = "usage"
_LONGEST_RECORD = 2**16  # real ones are a few hundred bytes; one that grew with every event would make this quadratic
_FEW_KEYS = 32


def add_usage(raw: Json, job: Conversion) -> None:
    earlier = job.usage
    if earlier is None:
        job.usage = raw if job.parsed and not job.same_format else job.detach(raw, _AT)
        return
    merged = earlier.copy()  # results that have left hold the earlier one
    for key in raw:
        value = raw[key]
        if type(value) is int and value > 0:
            merged[key] = value
        elif key not in merged or merged[key] != value:  # details that are only repeated need no new copy
            change = overlay({key: merged.get(key)}, job.detach({key: value}, _AT))
            merged |= change
            if isinstance(value, dict):
                _check_size(change)
    if len(merged) > _FEW_KEYS:
        _check_size(merged)
    job.usage = merged


def _check_size(usage: Json) -> None:
    if len(dumps(usage)) > _LONGEST_RECORD:
        raise invalid(_AT, f"too large (the limit is {_LONGEST_RECORD} bytes)")


def usage_so_far(job: Conversion) -> Usage:
    return read_record(job.usage, job.route.source, job.route.decode_usage)


def checked_usage(job: Conversion) -> Counts | None:
    """For writing to a client, so a count that makes no sense raises."""
    return None if job.usage is None else job.route.decode_usage(job.usage)
