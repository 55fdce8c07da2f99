"""One try at answering a client from one upstream.

The upstream's body is held until the client's status is certain. For an error or a whole answer, that is its end. For
a stream it is the first event that is more than an opening, because providers answer 200, open the stream, and only
then find that they are overloaded or the prompt too long. Such an error still gets a status of its own, and the host
can still fall back. From that event on a `Relay` does the work, and nothing is held.
"""

from dataclasses import dataclass

from ..connect import Connect
from ..core.context import ConversionContext
from ..core.diagnostics import Diagnostic
from ..core.errors import ConversionError
from ..core.failure import Cause
from ..core.format import Format
from ..core.paths import Json
from ..core.result import ConversionResult, ErrorResult
from ..core.usage import Usage
from ..failures.report import AWS_ERROR_HEADER
from ..pipeline.registry import protocol_of
from ..pipeline.relay import Relay
from ..pipeline.stream import ResponseStreamState
from ..protocols.common.endpoint import OptionalUsage, peek
from ..protocols.common.framing import FrameWriter
from ..protocols.common.weights import Weights
from .failed import REQUEST_FAULTS, Failed, from_error, from_upstream, headers_of
from .held import HeldBody
from .messages import JSON, Headers, UpstreamRequest, json_bytes, read_headers
from .recorder import Recorder
from .tokens import OutputMeter, estimate_request, estimate_usage

_CONNECT = Connect()
_LONGEST_ERROR = 2**20  # more of an error's body would tell us no more
_BROKEN_STREAM = ("upstream_stream_failed", "upstream_stream_truncated")
_NO_SUCH_CALL = (404, 405, 501)  # what a compatible server says to a counting call that it lacks


@dataclass(slots=True, kw_only=True)
class Plan:
    """What an exchange settles about one attempt before anything is sent."""

    client: Format
    upstream: Format
    context: ConversionContext
    prompt: Json  # the converted request
    diagnostics: tuple[Diagnostic, ...]  # of converting the request
    counts: bool  # the client wants a count of its tokens
    writer: FrameWriter | None  # None unless the client wants a stream
    unasked_usage: OptionalUsage | None  # set if the stream will carry usage that the client is not to see
    recorder: Recorder | None  # set if the answer is to leave records


class Attempt:
    """One try at one upstream. `Exchange.attempt` makes it; it is for one thread or task.

    POST `request`, unless it is None. Give the answer's head to `begin` and its body to `feed`, until `done`. Call
    `feed_eof` at the end, however the connection ended. These calls return the client's bytes, and none before `status`
    and `headers` are set. So at the first bytes, either fall back if `may_fall_back`, or send that head and the bytes.
    """

    __slots__ = (
        "_answer",
        "_endpoint",
        "_failed",
        "_held",
        "_meter",
        "_plan",
        "_relay",
        "_upstream_headers",
        "_upstream_status",
        "headers",
        "request",
        "status",
    )

    def __init__(self, plan: Plan, request: UpstreamRequest | None) -> None:
        self.request = request
        self.status = 0
        self.headers: dict[str, str] = {}
        self._plan = plan
        self._endpoint = protocol_of(plan.upstream).endpoint
        self._upstream_status = 0
        self._upstream_headers: dict[str, str] = {}
        self._held = HeldBody(self._endpoint, plan.context.options.max_payload_bytes)
        self._meter = OutputMeter(self._endpoint.weights)
        self._relay: Relay | None = None
        self._answer: ConversionResult | ResponseStreamState | None = None  # has the usage and the diagnostics
        self._failed: Failed | None = None  # if that was known before the first byte

    def begin(self, status: int, headers: Headers) -> None:
        """Take the head of the upstream's answer."""
        if self._upstream_status:
            raise RuntimeError("begin() came twice; a retry needs a new attempt")
        self._upstream_status, self._upstream_headers = status, read_headers(headers)

    def feed(self, chunk: bytes) -> bytes:
        """Take more of the upstream's body, decompressed and cut anywhere. Returns what to send, often nothing."""
        if self._relay is not None:
            return self._relay.feed(chunk)
        if self.done:
            return b""
        if not self._upstream_status:
            raise RuntimeError("feed() came before begin()")
        try:
            return self._hold(chunk)
        except ConversionError as error:
            return self.fail(error)

    def feed_eof(self, *, timed_out: bool = False) -> bytes:
        """The upstream's connection has closed, broken, timed out or never opened. Returns the client's last bytes.

        An answer that was already whole stays whole.
        """
        if self._relay is not None:
            return self._relay.feed_eof()
        if self.done:
            return b""
        try:
            self._held.feed_eof()
            last = self._conclude()
        except ConversionError as error:
            last = self.fail(error)
        if timed_out and self._failed is not None and self._upstream_status < 300:
            return self._refuse(from_error(ConversionError("The upstream timed out.", status=504), self._plan.client))
        return last

    def fail(self, error: ConversionError) -> bytes:
        """End the answer in an error of the host's own. Returns the client's last bytes."""
        if self._relay is not None:
            return self._relay.fail(error)
        return b"" if self.done else self._refuse(from_error(error, self._plan.client))

    def keep_alive(self) -> bytes:
        """Bytes that keep a streaming client waiting, to send when it has had none for a while.

        There are none until the upstream's stream has opened. If they are the first, they set `status` to 200, and an
        error can then only come as an event.
        """
        if self._relay is not None:
            return self._relay.keep_alive()
        if self.done or self._plan.writer is None or not self._held.streams:
            return b""
        return self._begin_relay(self._plan.writer).feed(self._take_held()) or self.keep_alive()

    @property
    def done(self) -> bool:
        """Whether the client has had its last byte, so that the host can stop reading."""
        return self.status != 0 if self._relay is None else self._relay.done

    @property
    def cause(self) -> Cause | None:
        """Why the attempt failed, or None if it has not."""
        failed = self._failure()
        return None if failed is None else failed.cause

    @property
    def upstream_message(self) -> str:
        """What went wrong, for the host's log only: it can quote the gateway's key."""
        failed = self._failure()
        return "" if failed is None else failed.upstream_message

    @property
    def may_fall_back(self) -> bool:
        """Whether it failed before the client's first byte, in a way that another upstream might not."""
        return self._failed is not None and self._failed.cause not in REQUEST_FAULTS

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        """What was dropped or changed in the request, and in the answer so far."""
        return self._plan.diagnostics + (() if self._answer is None else self._answer.diagnostics)

    @property
    def usage(self) -> Usage:
        """The upstream's token counts so far, whether or not the client sees them."""
        return Usage.empty() if self._answer is None else self._answer.usage

    def estimate_usage(self) -> Usage:
        """`usage.billed`, if the answer was whole and had usage. Else an estimate, whose `reported` is false.

        It keeps the counts that did arrive. An attempt that failed before any answer began has used nothing.
        """
        known = self.usage.billed
        if self._plan.counts or (known.reported and self.done and self.cause is None):
            return known
        weights = self._weights()
        output = round(self._meter.tokens() * weights.text_scale)
        if self._failed is not None and not output:
            return known
        return estimate_usage(known, self._plan.prompt, output, weights)

    def records(self) -> dict[str, bytes]:
        """What the answer leaves for the store, by key: nothing until it is `done`, and nothing if it failed.

        Write them before you send the last bytes, since the client's next request can follow at once.
        """
        recorder = self._plan.recorder
        if recorder is None or not self.done or self.cause is not None:
            return {}
        return recorder.records()

    def __repr__(self) -> str:
        return f"<Attempt {self._plan.upstream} for {self._plan.client} status={self.status} done={self.done}>"

    def _hold(self, chunk: bytes) -> bytes:
        held, writer = self._held, self._plan.writer
        if self._upstream_status >= 300:
            held.data += chunk
            return self._conclude() if len(held.data) > _LONGEST_ERROR else b""
        for event in held.feed(chunk):
            if writer is None:
                self._meter.add_event(event)
            if self._endpoint.ends_with(event):
                return self._conclude()
            if writer is not None and not self._endpoint.is_opening(peek(event)):
                if self._opens_in_failure():
                    return self._conclude()
                return self._begin_relay(writer).feed(self._take_held())
        return b""

    def _opens_in_failure(self) -> bool:
        """Whether the held events already end the stream. They are tried on a state that is then thrown away."""
        trial = self._new_stream()
        for event in self._held.events:
            trial.accept(event)
        return trial.finalized

    def _conclude(self) -> bytes:
        """Answer from what is held, which is all that there will be."""
        plan, held, status = self._plan, self._held, self._upstream_status
        if plan.counts and (self.request is None or status in _NO_SUCH_CALL):
            return self._count(b"")
        if status >= 300:
            body, kind = bytes(held.data), self._upstream_headers.get(AWS_ERROR_HEADER, "")
            return self._send(_CONNECT.convert_error(plan.upstream, plan.client, status, body, error_type=kind))
        if not held.data:
            raise ConversionError("The connection to the upstream failed.", status=502)
        if plan.counts:
            return self._count(bytes(held.data))
        if not held.streams:
            return self._conclude_whole(bytes(held.data))
        if not held.events:
            raise ConversionError("The upstream's answer is neither JSON nor a stream of events.", status=502)
        result = _CONNECT.collect_stream(plan.upstream, plan.client, held.events, plan.context)
        if plan.writer is not None and not isinstance(result, ErrorResult):
            relay = self._begin_relay(plan.writer)
            return relay.feed(self._take_held()) + relay.feed_eof()
        return self._send(result)

    def _conclude_whole(self, body: bytes) -> bytes:
        plan = self._plan
        result = _CONNECT.convert_response(plan.upstream, plan.client, body, plan.context)
        if not result.usage.reported and not isinstance(result, ErrorResult):
            self._meter.add_answer(body)
        if plan.writer is None or isinstance(result, ErrorResult):
            return self._send(result)
        events = _CONNECT.replay_response(plan.upstream, plan.client, body, context=plan.context)
        self._answer = result
        self._set_stream_head(plan.writer)
        return b"".join([*map(plan.writer.event, events), plan.writer.end()])

    def _count(self, upstream_answer: bytes) -> bytes:
        """The upstream's count in the client's shape, or an estimate if its answer has none."""
        client, upstream = protocol_of(self._plan.client).endpoint.counting, self._endpoint.counting
        assert client is not None
        counted = None if upstream is None else peek(upstream_answer).get(upstream.count_key)
        self.status, self.headers = 200, {"content-type": JSON}
        if type(counted) is not int or counted < 0:
            counted = estimate_request(self._plan.prompt, self._weights())
            self.headers["x-token-count"] = "estimate"
        return json_bytes(client.answer | {client.count_key: counted})

    def _weights(self) -> Weights:
        context = self._plan.context
        return self._endpoint.weights.for_model(context.model_family or context.upstream_model)

    def _send(self, result: ConversionResult) -> bytes:
        self._answer = result
        if isinstance(result, ErrorResult):
            return self._refuse(from_upstream(result))
        if self._plan.recorder is not None:
            self._plan.recorder.add_response(result.value)
        self.status, self.headers = 200, {"content-type": JSON}
        return result.json().encode()

    def _refuse(self, failed: Failed) -> bytes:
        self._failed, self.status = failed, failed.status
        self.headers = headers_of(failed, self._upstream_headers, protocol_of(self._plan.client).endpoint)
        return failed.body

    def _set_stream_head(self, writer: FrameWriter) -> None:
        # The last header keeps nginx from holding events back.
        self.headers = {"content-type": writer.content_type, "cache-control": "no-cache", "x-accel-buffering": "no"}
        self.status = 200

    def _new_stream(self) -> ResponseStreamState:
        return _CONNECT.new_response_stream(self._plan.upstream, self._plan.client, context=self._plan.context)

    def _begin_relay(self, writer: FrameWriter) -> Relay:
        plan = self._plan
        self._set_stream_head(writer)
        self._answer = self._new_stream()
        self._relay = self._answer._relay_to(writer)
        self._relay.watch = self._meter.add_event
        if plan.unasked_usage is not None:
            self._relay.edit = plan.unasked_usage.hide
        return self._relay

    def _take_held(self) -> bytes:
        data, self._held = bytes(self._held.data), HeldBody(self._endpoint, 0)
        return data

    def _failure(self) -> Failed | None:
        """A relayed stream's failure is worked out only when the host asks, as few hosts do and few streams fail."""
        plan, relay = self._plan, self._relay
        if relay is None or not any(diagnostic.code in _BROKEN_STREAM for diagnostic in self.diagnostics):
            return self._failed
        if relay.last_error:
            result = _CONNECT.collect_stream(plan.upstream, plan.client, [relay.last_error], plan.context)
            if isinstance(result, ErrorResult):
                return from_upstream(result)
        return from_error(relay.fault or ConversionError("The upstream's stream broke off.", status=502), plan.client)
