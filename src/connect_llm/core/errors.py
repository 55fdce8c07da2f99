"""The one exception."""

from collections.abc import Iterable
from typing import Final

from .advice import Advice
from .diagnostics import Diagnostic
from .failure import Cause, Failure
from .format import Format
from .lookup import protocol_of
from .paths import At, Json, path_of


class ConversionError(Exception):
    """A payload cannot be converted, or the loss policy refuses the result.

    `status` says whose fault it is: 400 for the client's request, 502 for the upstream's answer, 500 for one of the
    host's settings. `path` is the JSON path of the offending value, where there is one. `diagnostics` holds the losses
    that a policy refused. `message` is the cause, which a client may see; `advice` is what the host can do about it,
    and `str(error)` has both.
    """

    def __init__(
        self,
        message: str,
        diagnostics: Iterable[Diagnostic] = (),
        *,
        status: int = 400,
        path: str = "",
        advice: Advice | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.diagnostics = tuple(diagnostics)
        self.status = status
        self.path = path
        self.advice = advice
        self._cause: Cause | None = None  # where a format has a signal for it that the status does not give

    def __str__(self) -> str:
        return f"{self.message} ({self.advice.text})" if self.advice else str(self.message)

    def to_payload(self, format: Format | str) -> Json:
        """The error body to send, with `status`, to a client that speaks `format`."""
        cause = self._cause or Cause.of_status(self.status)
        failure = Failure(cause, self.message, param=self.path or None, status=self.status)
        return protocol_of(format).write_error(failure).body


def invalid(at: At, problem: str, advice: Advice | None = None, cause: Cause | None = None) -> ConversionError:
    path = path_of(at)
    error = ConversionError(f"{path}: {problem}", path=path, advice=advice)
    error._cause = cause
    return error


def misconfigured(setting: str, expected: str) -> ConversionError:
    """The host's fault, so neither a 400 nor a 502."""
    advice = Advice(setting, f"{setting} must be {expected}")
    return ConversionError("the gateway is misconfigured", status=500, advice=advice)


def wrong_type(at: At, expected: str, value: object) -> ConversionError:
    """Names the type that was found and never the value, which may be a prompt."""
    found = _JSON_TYPES.get(type(value)) or type(value).__name__
    return invalid(at, f"expected {expected}, found {found}")


_JSON_TYPES: Final[dict[type, str]] = {
    type(None): "nothing",
    bool: "a boolean",
    int: "an integer",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}
