"""The life of a stream as a whole: its start, its choices, and its end, which is normal or an error.

A choice is `finished` when its finish reason comes, and the stream has `ended` when the upstream says that it is
over. Neither writes a terminal event, because usage may follow. `close` does, once no more events will come: the
normal ones if the stream has ended or every choice has finished, and else an error. After `fail` nothing is written.
"""

from collections.abc import Callable

from ..core.conversion import Conversion
from ..core.failure import Cause, Failure
from ..core.paths import ROOT, At
from ..core.usage import NO_USAGE
from ..ir.response import FAILED, NO_FINISH, Choice, Response
from ..ir.sink import LivePart, Sink
from .flow import Flow
from .presenting import failed_turn
from .tally import checked_usage, usage_so_far

_CUT = "upstream_stream_truncated"
_MOST_CHOICES = 128


class Lifecycle:
    __slots__ = ("delta", "ended", "failed", "flows", "job", "many_choices", "response", "sink", "started")

    def __init__(self, sink: Sink, delta: Callable[[LivePart, str], None], many_choices: bool, job: Conversion) -> None:
        job.room = job.options.max_stream_buffer_bytes
        self.sink = sink
        self.delta = delta
        self.many_choices = many_choices
        self.job = job
        self.response = Response("", "", None, [], NO_USAGE)
        self.flows: dict[int, Flow] = {}
        self.started = self.failed = False
        self.ended = False  # the upstream has said that the stream is over

    def describe(self, id: str, model: str, created: int | None = None) -> None:
        """Before the stream starts. Some servers open with a chunk in which these are blank."""
        self.response.id, self.response.model, self.response.created = id, model, created or None

    def start(self) -> None:
        if not self.started:
            self.started = True
            self.sink.start(self.response)

    def flow(self, index: int, at: At = ROOT) -> Flow | None:
        """None for a choice that the target cannot keep."""
        if index not in self.flows:
            if index and not (self.many_choices and 0 < index < _MOST_CHOICES):
                self.job.report("multiple_choices_omitted", at, "the target keeps the first answer")
                return None
            if not self.started:
                self.start()
            choice = Choice([], at, index)
            self.flows[index] = Flow(choice, self.sink.for_choice(choice), self.delta, self.job)
        return self.flows[index]

    def first(self) -> Flow:
        flow = self.flows.get(0) or self.flow(0)
        assert flow is not None
        return flow

    def finish(self, flow: Flow, reason: str, raw: str, at: At) -> None:
        if reason != FAILED:
            flow.finish(reason, raw, at)
        else:
            self.fail(failed_turn(raw, at))

    def fail(self, failure: Failure, code: str = "upstream_stream_failed", at: At | None = None) -> None:
        if not self.failed:
            self.failed = True
            self.job.report(
                code,
                failure.at if at is None else at,
                "the stream stopped early" if code == _CUT else "the stream ends in an error",
            )
            self.response.failure, self.response.usage = failure, usage_so_far(self.job)
            self.sink.error(self.response)

    def close(self) -> None:
        """The upstream has no more to say."""
        if self.failed:
            return
        flows = self.flows
        if self.ended and not flows:
            self.first()
        complete = bool(flows)
        for index in sorted(flows) if len(flows) > 1 else flows:
            flow = flows[index]
            if self.ended and not flow.finished:
                flow.finish(*NO_FINISH)
            complete &= flow.finished
            self.response.choices.append(flow.choice)
        if complete:
            self.response.usage = checked_usage(self.job)
            self.sink.finish(self.response)
        else:
            failure = Failure(Cause.SERVER_FAULT, "The upstream stream ended before it was complete.")
            self.fail(failure, _CUT, ROOT)
