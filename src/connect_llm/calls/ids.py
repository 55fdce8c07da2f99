"""Call ids, on the way to a client and on the way back.

An upstream's id reaches the client unchanged if it can: it must be new to the conversation, legal for the client,
and sure to survive the return. Any other is tagged, which makes it unique and lets the next request undo it:

    <id>_cl1<form><issuer: 4 hex digits><8 hex digits>

where the form is `p` for the plain id, `b` for the id in base64, and `n` for none.
"""

import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence, Set
from functools import lru_cache
from typing import Final

from ..core.conversion import Conversion
from ..core.digest import digest
from ..core.format import Format
from ..core.paths import At, Json
from ..ir.parts import Call
from ..ir.request import Round
from ..ir.traits import IdRules

_TAG: Final = "_cl1"
_TAGGED: Final = re.compile(rf"(?P<stem>[A-Za-z0-9_-]+){_TAG}(?P<form>[pbn])(?P<issuer>[0-9a-f]{{4}})[0-9a-f]{{8}}")
_PLAIN: Final = re.compile(r"[A-Za-z0-9_-]+")


class ClientIds:
    """Gives out the ids of one answer."""

    def __init__(self, rules: IdRules, upstream_rules: IdRules, seed: str, history: Set[str], issuer: str) -> None:
        self.rules = rules
        self.upstream_rules = upstream_rules
        self.seed = seed
        self.history = history
        self.issuer = issuer
        self.given: set[str] = set()

    def give(self, upstream_id: str) -> str:
        id, attempt = upstream_id, len(self.history) + len(self.given)
        fits = id and _fits(id, self.rules) and _fits(id, self.upstream_rules)
        while not fits or id in self.given or id in self.history:
            id, fits, attempt = self._tagged(upstream_id, attempt), True, attempt + 1
            if self.rules.always_short and len(id) > self.rules.longest:
                id = self._tagged("", attempt)
        self.given.add(id)
        return id

    def _tagged(self, id: str, attempt: int) -> str:
        if not id:
            stem, form = "call", "n"
        elif _PLAIN.fullmatch(id):
            stem, form = id, "p"
        else:
            stem, form = urlsafe_b64encode(id.encode("utf-8", "replace")).decode().rstrip("="), "b"
        return f"{stem}{_TAG}{form}{self.issuer}{digest(f'{self.seed} {attempt}')[:8]}"


def assign_upstream_ids(rounds: Sequence[Round], calls: list[Call], rules: IdRules, job: Conversion) -> set[str]:
    """Give a request's calls ids that the target takes. Returns the ids that the client used.

    Nearly always they are good as they are, which one look at all of them joined can tell.
    """
    ids = [call.id for call in calls]
    client_ids, joined = set(ids), "".join(ids)
    distinct = len(client_ids) == len(ids) and "" not in client_ids
    short = len(joined) <= rules.longest or max(map(len, ids)) <= rules.longest
    if not (distinct and short and _is_legal(joined, rules)) or _TAG in joined:
        _rewrite(rounds, rules, issuer_tag(job.route.target, job.context.upstream_id))
    return client_ids


def _rewrite(rounds: Sequence[Round], rules: IdRules, issuer: str) -> None:
    last_used: dict[str, Round] = {}
    for round in rounds:
        for call in round.calls:
            own = _untagged(call.id, issuer) if _TAG in call.id else None
            if own == "" and rules.optional:
                call.id = ""
                continue
            if own and rules.takes_own_back and last_used.get(own) is not round:
                id = own
            else:
                id = own or call.id or f"call_{len(last_used)}"
                while id in last_used or not _fits(id, rules):
                    id = f"call_{digest(f'{id} {len(last_used)}')[:24]}"
            call.id = id
            last_used[id] = round


def shorten_tagged(holder: Json, key: str, at: At, rules: IdRules, job: Conversion) -> None:
    """For a request that is only copied. Our tag may have made an id too long for the client's own format."""
    id = holder.get(key)
    if isinstance(id, str) and len(id) > rules.longest and _TAGGED.fullmatch(id):
        holder[key] = f"call_{digest(id)[:24]}"
        job.report("tool_call_id_rewritten", (at, key), "a tagged call id is too long for the target")


def _untagged(id: str, issuer: str) -> str | None:
    """The upstream's own id, which is empty if it gave none. None unless we tagged it for this issuer."""
    found = _TAGGED.fullmatch(id)
    if not found or found["issuer"] != issuer:
        return None
    if found["form"] != "b":
        return found["stem"] if found["form"] == "p" else ""
    try:
        return urlsafe_b64decode(found["stem"] + "==").decode()
    except ValueError:
        return None


def _fits(id: str, rules: IdRules) -> bool:
    return len(id) <= rules.longest and _is_legal(id, rules)


def _is_legal(id: str, rules: IdRules) -> bool:
    return rules.pattern is None or rules.pattern.fullmatch(id) is not None


@lru_cache(maxsize=256)
def issuer_tag(format: Format, upstream_id: str) -> str:
    return digest(f"{format} {upstream_id}")[:4]
