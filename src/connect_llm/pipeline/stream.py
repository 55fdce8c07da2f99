"""The steps of a stream: the source's reader, the lifecycle, presenting, the target's writer."""

from typing import Final

from ..answer.presenting import Presenter
from ..core.conversion import Conversion
from ..core.deltas import DeltaTemplate, TemplatedDelta
from ..core.diagnostics import Diagnostic
from ..core.errors import ConversionError
from ..core.format import Format
from ..core.options import StreamOptions
from ..core.paths import ROOT, Json
from ..core.result import ConversionResult, Facts
from ..core.usage import Usage
from ..core.values import Values
from ..failures.reader import host_failure
from ..ir import natives
from ..ir.notes import notes_of
from ..ir.reading import Reading
from ..ir.stream import StreamWriter
from ..protocols.common.framing import FrameWriter
from ..stream.lifecycle import Lifecycle
from ..stream.reader import StreamReader
from .paster import Pasting
from .registry import Pair
from .relay import Relay
from .response import load_answer
from .same_format import StreamCopier, is_copied

_TEXTS: Final = (str, bytes)
_END_MARKERS: Final = ("[DONE]", b"[DONE]")
_TEMPLATE_AFTER: Final = 2  # repeats; a template takes a few to pay for itself


class ResponseStreamState:
    """One upstream stream on its way to a client. `Connect.new_response_stream` makes it; it is for one thread.

    Give `feed` the upstream's bytes until `done`, call `feed_eof`, and send what they return. Or give `accept` each
    decoded event, then call `finish`, or `fail` if a conversion broke; send every result, then `sse_end`.
    """

    def __init__(self, pair: Pair, options: object, job: Conversion) -> None:
        life = self._life = new_lifecycle(pair, options, job)
        self._pair = pair
        self._job = job
        self._copied = life.presenter is not None and life.presenter.copied
        self._reader: StreamReader = (
            StreamCopier(pair.source, life, job) if self._copied else pair.source.stream_reader(life, life.reading)
        )
        self._facts: Facts | None = None  # shared by the results of a run of repeats
        self._closed = False
        self._relay: Relay | None = None

    def feed(self, chunk: bytes | bytearray | memoryview) -> bytes:
        """Convert more of the upstream's body, cut anywhere. A fault in it ends the stream in the target's error."""
        return (self._relay or self._get_relay()).feed(chunk if type(chunk) is bytes else bytes(chunk))

    def feed_eof(self) -> bytes:
        """The upstream's connection has closed or broken: the client's last bytes, with its end marker."""
        return self._get_relay().feed_eof()

    def keep_alive(self) -> bytes:
        """Bytes that the client reads past, to send when `feed` has given none for a while."""
        return self._get_relay().keep_alive()

    @property
    def done(self) -> bool:
        """Whether `feed` or `feed_eof` has given the client's last byte, so that the host can stop reading."""
        return self._relay is not None and self._relay.done

    def _get_relay(self) -> Relay:
        """It is made when the host first gives or asks for bytes."""
        return self._relay or self._relay_to(self._pair.target.endpoint.writer(None))

    def _relay_to(self, writer: FrameWriter) -> Relay:
        source = self._pair.source
        pasting = Pasting(source, self._reader, self._life, writer)
        self._relay = Relay(self, pasting, source.endpoint, writer, self._job.options.max_payload_bytes)
        return self._relay

    def _end_pasting(self) -> None:
        if self._relay is not None:
            self._relay.pasting.catch_up()
            self._relay.pasting.paster = None

    def accept(self, event: object) -> list[ConversionResult]:
        """Convert one event, as a dict or JSON text, or `[DONE]`. After an upstream's error, events give nothing."""
        if self._closed:
            raise ConversionError("the stream is finished and takes no more events", status=502)
        try:
            body: Json | None
            if type(event) is dict:
                body, self._job.values.parsed = event, False
            else:
                body = load_event(event, self._job.values)
            repeat = self._reader.repeat
            if repeat is None or body is None or (text := repeat.text_of(body)) is None:
                return self._convert(body)
            # The short way: the event is one more delta of the open part.
            repeat.part.grow(text)
            if repeat.has_usage:
                self._life.tally.count(body)
                self._facts = None
        except ConversionError as error:
            self._job.blame_upstream(error)
            raise
        build, facts = repeat.build, self._facts
        if build is None:
            return []
        if facts is None:
            facts = self._facts = _facts_now(self._life, self._job)
        if body is event or repeat.matches <= _TEMPLATE_AFTER:  # a host that gives a dict most likely wants one back
            return [ConversionResult(build(text, None), facts)]
        if repeat.template is None:
            repeat.template = DeltaTemplate(build, self._life.writer.numbers, facts)
        return [TemplatedDelta(repeat.template, text, facts)]

    def _convert(self, body: Json | None) -> list[ConversionResult]:
        """The general way. None is the end marker, which proxies add to any stream."""
        life, self._facts = self._life, None
        if body is None:
            life.ended |= bool(self._pair.source.sse_end)
            return []
        if life.failure is None or self._copied:
            self._reader.take(body)
        else:  # the client has had the error, but what was used is still billed
            life.tally.count(self._pair.source.answer_in(body))
        return take_results(life, self._job)

    def finish(self) -> list[ConversionResult]:
        """The upstream has closed: the terminal events, or the target's error if the stream was cut short."""
        if self._closed:
            return []
        self._end_pasting()
        try:
            self._reader.close()
        except ConversionError as error:
            self._job.blame_upstream(error)
            raise
        self._closed = True
        return take_results(self._life, self._job)

    def fail(self, code: str, message: str) -> list[ConversionResult]:
        """End the stream in the target's error events. The client sees `message` as it is."""
        if self._closed:
            return []
        self._closed = True
        self._end_pasting()
        self._life.fail(host_failure(code, message), ROOT)
        return take_results(self._life, self._job)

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
        if self._relay is not None:
            self._relay.pasting.catch_up()
        return self._life.tally.so_far()

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What has been dropped or changed so far."""
        return self._job.losses.diagnostics()

    @property
    def finalized(self) -> bool:
        """Whether the client has been given the stream's end, normal or not."""
        return self._closed or self._life.failure is not None

    @property
    def sse_end(self) -> bytes:
        """The bytes that close the SSE stream: `[DONE]` for Chat and Interactions, else none."""
        return self.target.sse_end

    def __repr__(self) -> str:
        return f"<ResponseStreamState {self._job.route.converter} {'finalized' if self.finalized else 'open'}>"


def new_lifecycle(pair: Pair, options: object, job: Conversion) -> Lifecycle:
    """One that presents the stream to the client, and writes the target's events."""
    source, target, notes = pair.source, pair.target, notes_of(job.context)
    presenter = Presenter(source.answer_traits, target.answer_traits, notes, is_copied(pair, notes), job)
    writer = target.stream_writer(job)
    writer.include_usage = notes.wants_usage
    if options is not None:
        _apply_options(options, presenter, writer)
    reading = Reading(source.format, True, notes, job.values, job.losses)
    return Lifecycle(reading, source.usage, presenter, writer, target.answer_traits.streams_many_choices)


def _apply_options(options: object, presenter: Presenter, writer: StreamWriter) -> None:
    if not isinstance(options, StreamOptions):
        raise TypeError(f"options must be a StreamOptions, not {type(options).__name__}; pass a context as context=")
    presenter.id, presenter.model = options.id, options.model or presenter.model
    if options.include_usage is not None:
        writer.include_usage = options.include_usage
    if not options.emit_sequence_number:
        writer.numbers = None


def load_event(event: object, values: Values) -> Json | None:
    """None for the end marker."""
    if isinstance(event, _TEXTS):
        if len(event) < 16 and event.strip() in _END_MARKERS:
            return None
        if type(body := values.load_any(event)) is dict:
            return body
    return load_answer(event, values)


def take_results(life: Lifecycle, job: Conversion) -> list[ConversionResult]:
    """The events that the writer has ready."""
    if life.reading.aside:
        natives.settle(life.reading, job)
    out = life.writer.out
    if not out:
        return []
    facts = _facts_now(life, job)
    results = []
    for value in out:  # a comprehension would cost a call, for what is mostly one event
        results.append(ConversionResult(value, facts))
    out.clear()
    return results


def _facts_now(life: Lifecycle, job: Conversion) -> Facts:
    return Facts(job.route, job.losses, len(job.losses.found), life.tally.record, True, job.values.exact)
