"""What a conversion returns. Everything but `value` is worked out when it is read."""

from enum import StrEnum

from .diagnostics import Diagnostic, Severity
from .failure import Failure
from .format import Format
from .jsontext import dumps, to_utf8
from .lookup import protocol_of
from .losses import Losses
from .paths import Json
from .route import Route, Step
from .usage import Record, Usage


class Quality(StrEnum):
    """GOOD with no diagnostics, FAIR with only warnings, DISCOURAGED with an error."""

    GOOD = "good"
    FAIR = "fair"
    DISCOURAGED = "discouraged"


class Facts:
    """A conversion as it stood when a result left it. The results of one stream event share one."""

    __slots__ = ("exact", "loss_count", "losses", "route", "stream", "usage")

    def __init__(
        self, route: Route, losses: Losses, loss_count: int | None, usage: Record, stream: bool, exact: bool
    ) -> None:
        self.route = route
        self.losses = losses
        self.loss_count = loss_count  # how many of the losses had been found; None for all
        self.usage = usage
        self.stream = stream
        self.exact = exact  # the value may hold an `ExactFloat`

    def __reduce__(self) -> tuple[object, ...]:
        return Facts, (self.route, self.losses, self.loss_count, self.usage, self.stream, self.exact)


class ConversionResult:
    """A converted request, response or stream event."""

    __slots__ = ("_facts", "_value")

    def __init__(self, value: Json, facts: Facts) -> None:
        self._value = value
        self._facts = facts

    @property
    def value(self) -> Json:
        """The payload, which is the caller's to edit."""
        return self._value

    @value.setter
    def value(self, value: Json) -> None:
        self._value = value

    def json(self) -> str:
        """`value` as compact JSON text, with every digit that the source's numbers had."""
        text = dumps(self._value, self._facts.exact)
        return text if text.isascii() else to_utf8(text).decode()

    def sse(self) -> bytes:
        """The event as one server-sent event, framed as the target's clients expect."""
        text, route = self.json(), self._facts.route
        if not text.isascii():  # some SSE readers end a line at these, as `str.splitlines` does
            text = text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
        if route.event_name_key:
            name = self._value.get(route.event_name_key)
            if isinstance(name, str) and name.isprintable():
                return f"event: {name}\ndata: {text}\n\n".encode()
        elif route.bare_errors and self._value.get("error"):
            return f"{text}\n".encode()
        return f"data: {text}\n\n".encode()

    @property
    def source(self) -> Format:
        """The format that was read."""
        return self._facts.route.source

    @property
    def target(self) -> Format:
        """The format of `value`."""
        return self._facts.route.target

    @property
    def converter(self) -> str:
        """`<source>_to_<target>`, or `identity`."""
        return self._facts.route.converter

    @property
    def steps(self) -> tuple[Step, ...]:
        """The hops that were run; none for the same format."""
        return self._facts.route.steps

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What was dropped or changed; in a stream, up to this event."""
        return self._facts.losses.diagnostics(self._facts.loss_count)

    @property
    def quality(self) -> Quality:
        """The worst of the diagnostics, as one word."""
        severities = {diagnostic.severity for diagnostic in self.diagnostics}
        if Severity.ERROR in severities:
            return Quality.DISCOURAGED
        return Quality.FAIR if severities else Quality.GOOD

    @property
    def usage(self) -> Usage:
        """The upstream's token counts; in a stream, up to this event."""
        return protocol_of(self.source).usage.read_record(self._facts.usage)

    @property
    def stream(self) -> bool:
        """True for a stream event, and for a request that asks the upstream to stream."""
        return self._facts.stream

    def __reduce__(self) -> tuple[object, ...]:
        """A compiled class can be unpickled only through its `__init__`."""
        return ConversionResult, (self.value, self._facts)

    def __repr__(self) -> str:
        codes = [diagnostic.code for diagnostic in self.diagnostics]
        return f"<ConversionResult {self.converter} keys={list(self.value)} diagnostics={codes}>"


class ErrorResult(ConversionResult):
    """An upstream's error, converted. Send `value` with `status`.

    `cause` is the kind of failure, and `retry_after` the wait in seconds that the body asked for, if any.
    `upstream_message` is the original text, for the host's log only: it can quote the gateway's key.
    """

    __slots__ = ("cause", "retry_after", "status", "upstream_message")

    def __init__(self, body: ConversionResult, status: int, failure: Failure) -> None:
        super().__init__(body.value, body._facts)
        self.status = status
        self.cause = failure.cause
        self.retry_after = failure.retry_after
        self.upstream_message = failure.upstream_message

    def __reduce__(self) -> tuple[object, ...]:
        failure = Failure(self.cause, "", retry_after=self.retry_after, upstream_message=self.upstream_message)
        return ErrorResult, (ConversionResult(self.value, self._facts), self.status, failure)

    def __repr__(self) -> str:
        return f"<ErrorResult {self.converter} status={self.status} retry_after={self.retry_after}>"
