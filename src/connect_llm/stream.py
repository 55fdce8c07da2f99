"""The flow of a stream: decode, lifecycle, present, encode."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from . import responses
from .core.conversion import Conversion
from .core.diagnostics import Diagnostic
from .core.errors import ConversionError
from .core.format import Format
from .core.media import MediaResolver
from .core.options import StreamOptions
from .core.paths import ROOT, Json
from .core.result import ConversionResult, Snapshot, diagnostics_of
from .core.usage import Usage
from .core.values import Payload
from .ir.sink import Buffer, Encoder
from .passes.collect import Collector, replay
from .passes.failures import hide_secrets, host_failure, is_error, read_failure
from .passes.lifecycle import Lifecycle
from .passes.stream import PresentingSink
from .protocols.base import Decoder, Protocol
from .routes import Pair

_DONE = ("[DONE]", b"[DONE]")


class ResponseStreamState:
    """One upstream stream on its way to a client. `Connect.new_response_stream` makes it; it is for one thread.

    Give `accept` each decoded event, then call `finish`, or `fail` if the upstream or a conversion broke. Send every
    result that they return, then `sse_end`.
    """

    __slots__ = ("_closed", "_decoder", "_feed", "_job", "_life", "_out", "_pair", "_snapshot")

    def __init__(
        self, pair: Pair, options: StreamOptions | None, resolver: MediaResolver | None, job: Conversion
    ) -> None:
        options = options or StreamOptions()
        if options.include_usage is None and not job.context._notes.wants_usage:
            options = replace(options, include_usage=False)
        self._pair, self._job, self._closed = pair, job, False
        self._out: list[Json] = []
        buffer = Buffer(job.options.max_stream_buffer_bytes)
        encoder = pair.writer.stream_encoder(job, options, buffer, self._out)
        sink = PresentingSink(encoder, responses.presenter_for(pair, resolver, job), options.id, options.model)
        self._life = Lifecycle(sink, buffer, pair.writer.answer_traits.streams_many_choices, job)
        self._decoder: Decoder
        if pair.reader is pair.writer:
            self._decoder = _Copier(pair.reader, self._life, job, encoder)
        else:
            self._decoder = pair.reader.stream_decoder(pair.reader, self._life, job)
        self._feed: Callable[[Json], None] = self._decoder.feed
        self._snapshot = Snapshot(job.route, job.losses, 0, self._life.response.usage, True, False)

    def accept(self, event: Payload) -> list[ConversionResult]:
        """Convert one event, or `[DONE]`. After an upstream's error, further events give nothing."""
        job, life = self._job, self._life
        if self._closed:
            raise ConversionError("the stream is finished and takes no more events", status=502)
        try:
            if isinstance(event, dict):
                job.parsed = False
            elif (event := _load_event(event, life, job)) is None:  # type: ignore[assignment]
                return []
            if life.failed:
                self._decoder.after_failure(event)
            else:
                self._feed(event)
        except ConversionError as error:
            error.status = 502
            raise
        return self._results() if self._out else []

    def _results(self) -> list[ConversionResult]:
        job, snapshot, usage = self._job, self._snapshot, self._life.response.usage
        if snapshot.usage is not usage or snapshot.loss_count != len(job.losses) or snapshot.exact is not job.exact:
            snapshot = self._snapshot = Snapshot(job.route, job.losses, len(job.losses), usage, True, job.exact)
        out = self._out
        if len(out) == 1:
            return [ConversionResult(out.pop(), snapshot)]
        results = [ConversionResult(value, snapshot) for value in out]
        out.clear()
        return results

    def finish(self) -> list[ConversionResult]:
        """The upstream has closed: the terminal events, or the target's error if the stream was cut short."""
        if self._closed:
            return []
        try:
            self._decoder.close()
        except ConversionError as error:
            error.status = 502
            raise
        self._closed = True
        return self._results()

    def fail(self, code: str, message: str) -> list[ConversionResult]:
        """End the stream in the target's error events. The client sees `message` as it is."""
        if self._closed:
            return []
        self._closed = True
        self._life.fail(host_failure(code, message), at=ROOT)
        return self._results()

    def fail_responses_stream(self, code: str, message: str) -> list[ConversionResult]:
        """`fail`, for a Responses target only."""
        if self.target is not Format.OPENAI_RESPONSES:
            raise ConversionError("fail_responses_stream needs a Responses target; fail() serves any", status=502)
        return self.fail(code, message)

    @property
    def source(self) -> Format:
        """The upstream's format."""
        return self._job.route.source

    @property
    def target(self) -> Format:
        """The client's format."""
        return self._job.route.target

    @property
    def usage(self) -> Usage:
        """The upstream's token counts so far, whether or not the events carry them."""
        return self._life.response.usage

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What has been dropped or changed so far."""
        return diagnostics_of(self._job.losses)

    @property
    def finalized(self) -> bool:
        """Whether the client has been given the stream's end, normal or not."""
        return self._closed or self._life.failed

    @property
    def sse_end(self) -> bytes:
        """The bytes that close the SSE stream: `data: [DONE]` for Chat, else none."""
        return self._pair.writer.sse_end

    def __repr__(self) -> str:
        return f"<ResponseStreamState {self._job.route.converter} {'finalized' if self.finalized else 'open'}>"

    def _replay(self, payload: object) -> list[ConversionResult]:
        replay(responses.decode(self._pair.reader, responses.load_answer(payload, self._job), self._job), self._life)
        self._life.close()
        return self._results()


def _load_event(event: object, life: Lifecycle, job: Conversion) -> Json | None:
    if isinstance(event, (str, bytes)) and len(event) < 16 and event.strip() in _DONE:
        life.ended = True
        return None
    return responses.load_answer(event, job)


def collect(pair: Pair, events: Iterable[Payload], resolver: MediaResolver | None, job: Conversion) -> ConversionResult:
    life = Lifecycle(
        Collector(), Buffer(job.options.max_stream_buffer_bytes), pair.writer.answer_traits.many_choices, job
    )
    decoder = pair.reader.stream_decoder(pair.reader, life, job)
    for given in events:
        event = _load_event(given, life, job)
        if event is not None:
            (decoder.after_failure if life.failed else decoder.feed)(event)
    decoder.close()
    job.has_reasoning = True
    return responses.present(life.response, pair, resolver, job)


class _Copier(Decoder):
    """Passes on a stream in its own format, watching only for its usage and its end."""

    __slots__ = ("encoder", "model")

    def __init__(self, protocol: Protocol, life: Lifecycle, job: Conversion, encoder: Encoder) -> None:
        super().__init__(protocol, life, job)
        self.encoder = encoder
        self.model = responses.client_model(job)

    def feed(self, event: Json) -> None:
        job, life, protocol = self.job, self.life, self.protocol
        event = job.own(event, ROOT)
        answer = protocol.answer_in(event)
        job.parsed = False  # the usage that we keep must not be the event's own
        self.read_usage(answer)
        responses.restore_model(answer, protocol, self.model)
        if is_error(answer):
            hide_secrets(answer, read_failure(answer))
            job.report("upstream_stream_failed", "error", "the stream ends in an error")
            life.failed = True
        elif not life.ended:
            life.ended = protocol.is_final(event)
        self.encoder.follow(event)
        self.encoder.out.append(event)

    def after_failure(self, event: Json) -> None:
        self.feed(event)

    def close(self) -> None:
        if not self.life.ended:
            self.life.close()
