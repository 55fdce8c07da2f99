"""Presenting one choice of a stream to the client: a sink that stands in front of the writer.

The rules are those of a whole response, in `answer/` and `reasoning/carriers.py`. What is particular to a stream is
when each can be applied.
"""

from ..answer.calls import Rewrite
from ..answer.presenting import Presenter, as_summary
from ..answer.sources import HostedWork
from ..answer.unasked import withhold
from ..calls.arguments import parse_object, report_invalid
from ..core.failure import Failure
from ..core.jsontext import whole_characters
from ..core.paths import ROOT
from ..core.values import Values
from ..ir.hosted_work import size_of
from ..ir.parts import (
    Call,
    Citation,
    Compaction,
    HostedCall,
    HostedResult,
    Logprob,
    Part,
    Refusal,
    Text,
    Thought,
    Whole,
)
from ..ir.response import Choice
from ..ir.stream import PART_COST, Discarder, LiveCall, LivePart, LiveText, PartSink, StreamWriter


class PresentedChoice(PartSink):
    def __init__(self, presenter: Presenter, writer: StreamWriter, index: int) -> None:
        self.presenter = presenter
        self.writer = writer
        self.index = index
        self.carrier = presenter.new_carrier()
        # A reasoning block that is over. The writer hears of its end only when the next thing begins, so that a
        # signature on that can share the block's envelope.
        self.block: LiveText | None = None
        self.rewrites: dict[LiveCall, Rewrite] = {}  # for the open calls that need one
        self.work: HostedWork | None = None  # once there is a citation or a hosted tool
        self.upstream_length = 0  # of the upstream's texts that have ended
        self.calls = 0  # that the client gets
        self.lost_calls = 0
        self.refused = False

    def start_text(self, live: LiveText) -> None:
        part = live.part
        if self.presenter.notes.answer_only and withhold(part, self.presenter.job):
            live.withheld = True
            return
        if self.work is not None:
            live.offset += self.work.added
        if type(part) is Refusal:
            self.refused = True
            part = live.part = self.presenter.refusal(part)
        self._make_way(part, not live.empty)
        if type(part) is Thought:
            self.presenter.note_summary(part)
            if self.carrier.repeats_reasoning:
                live.keep()
        elif not live.empty:
            self.carrier.place(part)
        if not live.empty or (self.carrier.uses_blocks and type(part) is Thought):  # an empty block may get an envelope
            self.writer.start_text(live)

    def end_text(self, live: LiveText) -> None:
        if live.withheld:
            return
        if type(live.part) is Thought:
            self.carrier.after_thought(live.part, live.text(), live.size)
            if self.carrier.uses_blocks:
                self.block = live
                return
        elif isinstance(live.part, Text):
            self.carrier.after_text(live.size)
            self.upstream_length += live.size
        if not live.empty:
            self.writer.end_text(live)

    def _make_way(self, part: Part, shown: bool) -> None:
        self.carrier.before(part, shown)
        if self.carrier.uses_blocks and (shown or isinstance(part, (Text, Thought))):
            self._end_block()

    def _end_block(self) -> None:
        """Put what is new in an envelope on the reasoning block just before, or else on an empty one."""
        envelope = self.carrier.seal_new()
        if envelope is None:
            return
        block, self.block = self.block, None
        if block is None or not isinstance(block.part, Thought):
            block = LiveText(self.index, self.writer.buffer, Thought("", ROOT, envelope), 0, True)
            self.writer.start_text(block)
        else:
            block.part.state = envelope
        self.writer.end_text(block)

    def start_call(self, live: LiveCall) -> None:
        rewrite = self.presenter.calls().restore(live.call)
        if rewrite is not None:
            self.rewrites[live] = rewrite
        live.withheld = rewrite is not None or not self.presenter.traits.streams_arguments
        self._make_way(live.call, True)
        self.carrier.place(live.call)
        self.writer.start_call(live)
        self.calls += 1

    def end_call(self, live: LiveCall) -> None:
        call, traits = live.call, self.presenter.traits
        given = call.arguments
        self.carrier.after_call(call)
        rewrite = self.rewrites.pop(live, None)
        usable = self.presenter.calls().fit_arguments(call, rewrite, not traits.streams_arguments, live.cut_off)
        if traits.streams_arguments:
            if not usable:
                call.arguments = {}  # the call has been announced, and must end
            self._send_rest(live, live.withheld or call.arguments is not given)
        elif not usable:
            self.calls -= 1
            self.lost_calls += 1
            self.carrier.recall(call)
            return
        self.writer.end_call(live)
        if not traits.repeats_calls:
            call.arguments = ""
            live.buffer.release(live.size)

    def _send_rest(self, live: LiveCall, unsent: bool) -> None:
        """`unsent` says that the client has not had these arguments as deltas."""
        call, job = live.call, self.presenter.job
        if unsent:
            if isinstance(call.arguments, str):
                text = call.arguments = whole_characters(call.arguments)
            else:
                text = job.values.dumps(call.arguments)
            if text:
                self.writer.delta(live, text)
        elif self.presenter.traits.object_arguments and not _is_object(call, job.values):
            report_invalid(call, job)  # the fragments have left, so nothing else can be done

    def delta(self, live: LivePart, text: str) -> None:
        self.writer.delta(live, text)

    def whole(self, choice: int, part: Whole) -> None:
        if self.presenter.notes.answer_only and withhold(part, self.presenter.job):
            return
        if not isinstance(part, (HostedCall, HostedResult)):
            self._show(choice, part)
            return
        self.writer.buffer.hold(PART_COST + size_of(part))
        presented = self._work().present(part, self.upstream_length)
        if isinstance(presented, Text):
            self._insert_text(presented)
        else:
            self._show(choice, presented)

    def _work(self) -> HostedWork:
        if self.work is None:
            self.work = HostedWork(self.presenter, self.index)
        return self.work

    def _insert_text(self, part: Text) -> None:
        """Text of our own. `start_text` moves it by all that `work` has added, which already includes this text."""
        text, length = part.text, self.upstream_length
        live = LiveText(self.index, self.writer.buffer, part, length - len(text), not text)
        self.start_text(live)
        if text:
            live.grow(text)
            self.writer.delta(live, text)
        self.end_text(live)
        self.upstream_length = length  # `end_text` took it for the upstream's

    def _show(self, choice: int, part: Whole) -> None:
        shown = self.presenter.shows(part, "stream_media_omitted")
        self._make_way(part, shown)
        if shown:
            self.writer.whole(choice, part)

    def cite(self, choice: int, citation: Citation) -> None:
        if self.presenter.shows_citation(citation):
            self.writer.cite(choice, self._work().cite(citation))

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        if logprobs and self.presenter.shows_logprobs(("choices", live.choice)):
            self.writer.logprobs(live, logprobs)

    def _add_sources(self, work: HostedWork) -> None:
        for citation in work.uncited():
            self.writer.cite(self.index, citation)
        if pages := work.unlisted():
            for part in work.made_up_search(pages):
                self._show(self.index, part)

    def end_choice(self, choice: Choice) -> None:
        if self.work is not None:
            self._add_sources(self.work)
        if self.carrier.uses_blocks:
            self._end_block()
        choice.state = self.carrier.close()
        self.carrier.report_unsent()
        choice.finish = self.presenter.finish(choice.finish, self.calls, self.lost_calls, self.refused)


class SummarySink(Discarder):
    """For a request for compaction. The writer gets nothing until the summary is known to be whole."""

    def __init__(self, choice: Choice, writer: StreamWriter) -> None:
        super().__init__(writer.job)
        self._choice = choice
        self._writer = writer

    def start_text(self, live: LiveText) -> None:
        super().start_text(live)
        if isinstance(live.part, Text):
            live.keep()

    def end_text(self, live: LiveText) -> None:
        if not isinstance(live.part, Thought):
            live.part.text = live.text()
            self._choice.parts.append(live.part)

    def start_call(self, live: LiveCall) -> None:
        super().start_call(live)
        self._choice.parts.append(live.call)

    def end_choice(self, choice: Choice) -> Failure | None:
        failure = as_summary(choice)
        if failure is None and isinstance(summary := choice.parts.pop(), Compaction):
            self._writer.whole(choice.index, summary)
        return failure


def _is_object(call: Call, values: Values) -> bool:
    """Arguments that are still blank here were cut off, so they do not count as `{}`."""
    return not isinstance(call.arguments, str) or parse_object(call.arguments, call.at, values) is not None
