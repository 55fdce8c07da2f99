"""The working state of one conversion, which decoders, passes and encoders share."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from .context import ConversionContext
from .diagnostics import SEVERITY, Severity
from .paths import At, Json, label
from .result import Losses, Route
from .values import Values

_NO_DEFAULTS: Mapping[str, Any] = {}


@dataclass(slots=True)
class CacheMark:
    """A prompt cache breakpoint. The conversion lists them all, and reports those that no encoder has `written`."""

    field: str  # cache_control or prompt_cache_breakpoint
    ttl: str
    at: At
    written: bool = False


class Conversion(Values):
    __slots__ = ("context", "has_reasoning", "is_answer", "losses", "marks", "route")

    def __init__(self, route: Route, context: ConversionContext, is_answer: bool) -> None:
        Values.__init__(self, context.options)
        self.route = route
        self.context = context
        self.is_answer = is_answer
        self.losses: Losses = {}
        self.marks: list[CacheMark] = []
        self.has_reasoning = False  # decoders set it, so that the passes over reasoning can be skipped

    def report(self, code: str, at: At, message: str, severity: Severity | None = None) -> None:
        """Note a loss. Repeats fold into the first."""
        key = (code, message)
        if key not in self.losses:
            self.losses[key] = (at, severity or SEVERITY[code], self.route)

    def drop_field(self, at: At, key: object, code: str = "") -> None:
        code = code or ("unsupported_response_field" if self.is_answer else "unsupported_request_field")
        self.report(code, (at, str(key)), f"{label(key)} has no equivalent in the target")

    def drop_type(self, code: str, at: At, kind: object) -> None:
        self.report(code, at, f"type {label(kind)} has no equivalent in the target")

    @property
    def keeps_opaque(self) -> bool:
        return self.route.source is self.route.target

    def keep_opaque(self, value: Json, at: At) -> Json:
        """A part that only the source's format can hold. It is not worth copying for any other."""
        return self.own(value, at) if self.keeps_opaque else {}

    def drop_others(
        self,
        holder: Json,
        known: Set[str],
        at: At,
        codes: Mapping[str, str] = _NO_DEFAULTS,
        defaults: Mapping[str, Any] = _NO_DEFAULTS,
        default_code: str = "",
    ) -> None:
        """Report each key of `holder` that its reader does not know, unless its value is empty or the default."""
        if holder.keys() <= known:
            return
        for key, value in holder.items():
            if key not in known and not is_absent(value) and not (key in defaults and defaults[key] == value):
                self.drop_field(at, key, codes.get(key, default_code))


def is_absent(value: object) -> bool:
    """Zero and false are values; null and empty strings, arrays and objects are not."""
    return not value and not isinstance(value, (int, float))
