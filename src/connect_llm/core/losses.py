"""The log of what one conversion dropped or changed.

A loss is noted with its place still unspelled. It becomes a `Diagnostic` only if someone reads it.
"""

from itertools import islice
from typing import Final

from .diagnostics import SEVERITY, Diagnostic, Severity
from .paths import At, path_of
from .route import Route

_MOST_DISTINCT: Final = 1000  # past this many, losses fold by their code alone, so a payload cannot grow the log


class Losses:
    """It only grows, so the first `count` entries are the log as it stood at some earlier event of a stream."""

    def __init__(self, route: Route) -> None:
        self.route = route  # the hop that is running
        # By code and message, so that repeats fold into the first.
        self.found: dict[tuple[str, str], tuple[At, Severity, Route]] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Losses, (self.route,), {"found": self.found}

    def report(self, code: str, at: At, message: str, severity: Severity | None = None) -> None:
        key = (code, message)
        if key not in self.found:
            if len(self.found) >= _MOST_DISTINCT:
                key = (code, "more of the same")
            self.found.setdefault(key, (at, severity or SEVERITY[code], self.route))

    def diagnostics(self, count: int | None = None) -> tuple[Diagnostic, ...]:
        return tuple(
            Diagnostic(code, path_of(at), message, severity, route.source, route.target)
            for (code, message), (at, severity, route) in islice(self.found.items(), count)
        )
