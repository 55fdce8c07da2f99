"""One call of the library, as the code that fits, presents and writes knows it. Its variable is always `job`."""

from .context import ConversionContext
from .diagnostics import Severity
from .errors import ConversionError
from .losses import Losses
from .media import Media, MediaResolver
from .paths import At, Json, label
from .result import ConversionResult, Facts
from .route import Route
from .usage import Record
from .values import Values


class Conversion:
    def __init__(self, route: Route, context: object, resolver: MediaResolver | None = None) -> None:
        if context is None:
            context = ConversionContext()
        elif not isinstance(context, ConversionContext):
            raise TypeError(f"context must be a ConversionContext, not {type(context).__name__}")
        options = context.options
        self.route = route
        self.context = context
        self.options = options
        self.values = Values(options.max_depth, options.max_payload_bytes, route.source)
        self.losses = Losses(route)
        self.resolver = resolver
        self.resolved: dict[str, Media] | None = None  # by URL, so that the resolver is asked once for each
        self.hosts_error: ConversionError | None = None  # raised by the host's resolver, or its iterator of events

    def report(self, code: str, at: At, message: str, severity: Severity | None = None) -> None:
        """Note a loss. Repeats fold into the first."""
        self.losses.report(code, at, message, severity)

    def report_key(self, code: str, at: At, key: object) -> None:
        """Note that a key of the object at `at` does not cross."""
        self.losses.report(code, (at, str(key)), f"{label(key)} has no equivalent in the target")

    def result(self, value: Json, stream: bool, usage: Record) -> ConversionResult:
        return ConversionResult(value, Facts(self.route, self.losses, None, usage, stream, self.values.exact))

    def blame_upstream(self, error: ConversionError) -> None:
        """An error in converting an answer is the upstream's fault, unless the host's own code raised it."""
        if error is not self.hosts_error:
            error.status = 502
