"""A request's token limit: what the target and the model take, the host's cap, and a default where one is needed."""

from typing import Final, TypeVar

from ..core.advice import SET_TOKEN_LIMIT
from ..core.conversion import Conversion
from ..core.errors import invalid, misconfigured
from ..core.paths import At, Json, Number, path_of
from ..ir.request import FittedRequest

_Number = TypeVar("_Number", bound=Number)
# Above this Anthropic's SDKs expect an answer to take over ten minutes, and demand a stream.
_LONGEST_UNSTREAMED: Final = 21_000


def fit_limit(request: FittedRequest, job: Conversion) -> int:
    """The limit to write, for a request that has one, a target that needs one, or a host that has a cap."""
    traits = request.traits
    limit, at, most = request.limit, request.limit_at, highest_limit(request, job)
    if limit is None:
        if not traits.needs_limit:
            return max(most or 0, traits.least_limit)
        limit, request.default_limit = _default_limit(request, job), True
        return most if most is not None and limit > most else limit
    if most is not None and limit > most:
        whose = "the host's cap" if most == job.context.max_output_tokens else "the most that this model takes"
        job.report("parameter_adjusted", at, f"{path_of(at)} became {most}, {whose}")
        limit = most
    if limit >= traits.least_limit:
        return limit
    if traits.needs_limit:
        raise invalid(at, "Claude's token limit must be a positive integer")
    return adjusted(traits.least_limit, at, job)


def highest_limit(request: FittedRequest, job: Conversion) -> int | None:
    """The lower of the model's limit and the host's cap."""
    most = request.rules.output_limit
    if job.context.max_output_tokens is None:
        return most
    cap = _host_cap(job)
    return cap if most is None or cap is None else min(most, cap)


def _default_limit(request: FittedRequest, job: Conversion) -> int:
    """The host's default, else its cap, else the model's default."""
    chosen: object = job.options.claude_default_max_tokens
    if chosen is not None:
        given: object = chosen(request.model) if callable(chosen) else chosen
        if type(given) is not int or given <= 0:
            raise invalid(request.limit_at, "Claude's token limit must be a positive integer")
        return given
    if (cap := _host_cap(job)) is not None:
        return cap
    limit = request.rules.default_limit or request.rules.output_limit
    if limit is None:
        raise invalid("max_tokens", "Claude needs a token limit, and the request has none", SET_TOKEN_LIMIT)
    return limit if request.stream else min(limit, _LONGEST_UNSTREAMED)


def _host_cap(job: Conversion) -> int | None:
    cap = job.context.max_output_tokens
    if cap is not None and not (type(cap) is int and cap > 0):
        raise misconfigured("context.max_output_tokens", "a positive integer")
    return cap


def adjusted(value: _Number, at: At, job: Conversion) -> _Number:
    """Report that a setting became `value`, and return that."""
    job.report("parameter_adjusted", at, f"{path_of(at)} became {value}, the nearest value allowed")
    return value


def capped(limit: object, at: At, job: Conversion) -> int | None:
    """The limit to write in place of `limit`, or None to leave it. A request with no limit gets the cap."""
    cap = _host_cap(job)
    if cap is None or (limit is not None and not (isinstance(limit, (int, float)) and limit > cap)):
        return None
    if limit is not None:
        job.report("parameter_adjusted", at, f"{path_of(at)} became {cap}, the host's cap")
    return cap


def cap_in_place(holder: Json, keys: tuple[str, ...], at: At, job: Conversion) -> bool:
    """Cap a copied request's limit, under whichever of its spellings it has. True if anything changed."""
    changed = False
    for key in [key for key in keys if holder.get(key) is not None] or keys[:1]:
        limit = capped(holder.get(key), (at, key), job)
        if limit is not None:
            holder[key], changed = limit, True
    return changed
