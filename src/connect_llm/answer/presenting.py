"""The rules for presenting an answer to a client, which whole responses and streams share."""

import os
import time
from typing import Final

from ..calls.ids import ClientIds, issuer_tag
from ..core.conversion import Conversion
from ..core.failure import Cause, Failure
from ..core.paths import At, label
from ..ir import natives
from ..ir.notes import Notes
from ..ir.parts import Call, Citation, Compaction, File, Hosted, Native, Refusal, Text, Thought, WebPage, Whole
from ..ir.response import FAILED, FILTERED, LENGTH, OTHER, STOP, TOOL_CALLS, UNFINISHED, Choice, Finish, Head, Reason
from ..ir.traits import AnswerTraits, CarrierStyle
from ..reasoning.carriers import BlockCarrier, Carrier, PartCarrier, TurnCarrier
from ..request.media import fit_answer_file
from .calls import CallRestorer

_BLOCK: Final = CarrierStyle.BLOCK
_TURN: Final = CarrierStyle.TURN
_BARE_FINISHES: Final = {reason: Finish(reason) for reason in Reason}  # no one changes a finish, so answers share these


class Presenter:
    """Serves one answer.

    A `copied` answer stays in its own format, and passes through here only to be collected or to get our error. It has
    nothing to restore or seal, and what the IR cannot give back is put back from its own events, so is no loss.
    """

    def __init__(
        self, source_traits: AnswerTraits, traits: AnswerTraits, notes: Notes, copied: bool, job: Conversion
    ) -> None:
        context = job.context  # read now: while a stream runs, the host may use it for another attempt
        self.traits = traits  # of the client's format
        self.notes = notes
        self.copied = copied
        self.job = job
        self.id = ""  # of the answer; a host may choose it
        self.model = context.origin_model or notes.asked_model
        # Reasoning between tags becomes a part of its own, but only for a client of another format.
        self.lifts_tags = source_traits.tagged_reasoning and source_traits is not traits
        self.wants_summary = notes.wants_summary and traits.summaries
        self._source_traits = source_traits
        self._upstream_id = context.upstream_id
        self._upstream_model = context.upstream_model
        self._calls: CallRestorer | None = None

    def name_answer(self, head: Head) -> None:
        """Give the answer an id, a time, and the model name that the client asked for."""
        head.id = self.id = self.id or head.id or self.traits.id_prefix + os.urandom(12).hex()
        head.model = self.model or head.model or self._upstream_model
        if head.created is None and self.traits.needs_time:
            head.created = int(time.time())

    def calls(self) -> CallRestorer:
        if self._calls is None:
            issuer = issuer_tag(self.job.route.source, self._upstream_id)
            ids = ClientIds(self.traits.ids, self._source_traits.ids, self.id, self.notes.call_ids, issuer)
            self._calls = CallRestorer(ids, self.notes.tools, self.copied, self.job)
        return self._calls

    def new_carrier(self) -> Carrier:
        """For one choice."""
        job, style, repeats = self.job, self.traits.carrier, self.traits.repeats_reasoning
        if style is _BLOCK:
            return BlockCarrier(job.route.source, self._upstream_id, job.losses, repeats)
        if style is _TURN:
            carrier = TurnCarrier(job.route.source, self._upstream_id, job.losses, repeats)
            carrier.id_is_due = job.options.reasoning_in_call_ids
            return carrier
        return PartCarrier(job.route.source, self._upstream_id, job.losses, repeats)

    def shows(self, part: Whole, media_code: str) -> bool:
        """Whether the client can be given this part. If not, that is reported."""
        if isinstance(part, Native):
            return natives.keeps(part, self.job)
        if isinstance(part, File):
            return self.copied or fit_answer_file(part, self.traits, media_code, self.job)
        if isinstance(part, Compaction):
            if part.state is not None:  # it is the upstream's own, and not the summary that the client asked for
                self._report("compaction_in_envelope", part.at, "a compaction summary travels only in an envelope")
            return part.state is None
        if part.tool in self.traits.hosted:
            return self.job.route.source is not self.job.route.target  # in its own format, `native` stands for it
        if part.tool is not Hosted.CODE and self.traits.citations:
            self._report("search_as_citations", part.at, f"the target shows only the pages of {part.tool}")
        else:
            self._report("hosted_tool_artifact_omitted", part.at, f"the target cannot show the work of {part.tool}")
        return False

    def shows_citation(self, citation: Citation) -> bool:
        is_page = isinstance(citation.source, WebPage)
        shown = self.traits.citations if is_page else self.traits.document_citations
        if not shown:
            self._report(citation.code, citation.at, "citations have no equivalent in the target")
        elif not is_page:
            self._report("citation_approximated", citation.at, "a citation names its document only by its title")
        return shown and not self.copied

    def shows_logprobs(self, at: At) -> bool:
        if not self.traits.logprobs:
            self.job.report_key("unsupported_response_field", at, "logprobs")
        return self.traits.logprobs

    def note_summary(self, thought: Thought) -> None:
        if thought.summary:
            message = "this reasoning is a summary, and is not history"
            self._report("reasoning_summary_not_replayable", thought.at, message)

    def refusal(self, refusal: Refusal) -> Refusal | Text:
        if self.traits.refusals:
            return refusal
        self.job.report("refusal_as_text", refusal.at, "a refusal became text")
        return Text(refusal.text)

    def finish(self, finish: Finish, calls: int, lost_calls: int, refused: bool) -> Finish:
        """The finish as the client is to see it. Upstreams often say "stop" after calls, so the parts decide."""
        reason = finish.reason
        if reason is OTHER or reason is UNFINISHED or reason is FAILED:  # a failed first choice never gets here
            message = f"the finish reason {label(finish.word)} has no equivalent in the target"
            self._report("finish_reason_approximated", finish.at, message)
        if reason is UNFINISHED:
            reason = LENGTH
        elif reason is not LENGTH and reason is not FILTERED:
            if refused and self.traits.refusal_finishes:
                reason = FILTERED
            elif calls:
                reason = TOOL_CALLS
            else:
                reason = LENGTH if lost_calls else STOP
        if self.copied or (finish.stop_sequence is not None and reason is STOP):
            return Finish(reason, finish.word if self.copied else "", finish.at, finish.stop_sequence)
        return _BARE_FINISHES[reason]

    def _report(self, code: str, at: At, message: str) -> None:
        if not self.copied:
            self.job.report(code, at, message)


def failed_turn(finish: Finish) -> Failure:
    """A failed turn is an error: its calls must not run."""
    message = f"The upstream model's turn failed: {label(finish.word)}."
    return Failure(Cause.SERVER_FAULT, message, upstream_message=message, at=finish.at)


def as_summary(choice: Choice) -> Failure | None:
    """Make the choice one `Compaction` part, or return why it is not whole. The client drops its history for it."""
    text = "".join([part.text for part in choice.parts if isinstance(part, Text)]).strip()
    if choice.finish.reason is not STOP:
        fault = f"it ended with {choice.finish.reason}"
    elif any(isinstance(part, (Call, Refusal)) for part in choice.parts):
        fault = "it refused, or called a tool"
    elif not text:
        fault = "it has no text"
    else:
        choice.parts, choice.finish = [Compaction(text, choice.at)], Finish(STOP)
        choice.citations, choice.logprobs = [], []
        return None
    message = f"The upstream model's answer is no whole summary: {fault}."
    return Failure(Cause.SERVER_FAULT, message, upstream_message=message, at=choice.finish.at)
