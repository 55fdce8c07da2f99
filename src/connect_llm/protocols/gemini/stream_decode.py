"""Reading a stream."""

from ...core import fields
from ...core.conversion import Conversion
from ...core.jsontext import dumps
from ...core.paths import ROOT, At, Json
from ...ir.response import FILTERED, STOP
from ...ir.sink import TEXT, LiveCall
from ...passes.failures import is_error, read_failure
from ...passes.lifecycle import Flow, Lifecycle
from ..base import Decoder, Protocol
from .content_decode import CALL_KEYS, PART_KEYS, read_call, read_signature
from .partial_args import PartialArguments
from .response_decode import (
    is_blocked,
    read_answer,
    read_answer_part,
    read_candidate,
    read_finish,
    read_head,
    read_logprobs,
)


class StreamDecoder(Decoder):
    __slots__ = ("partial",)

    def __init__(self, protocol: Protocol, life: Lifecycle, job: Conversion) -> None:
        super().__init__(protocol, life, job)
        self.partial: dict[Flow, tuple[LiveCall, PartialArguments]] = {}  # calls that will continue

    def feed(self, event: Json) -> None:
        life, job = self.life, self.job
        self.read_usage(event)
        if "candidates" not in event and is_error(event):
            life.fail(read_failure(event))
            return
        event = read_answer(event, job)
        if not life.started:
            life.describe(*read_head(event))
        for given, at in fields.mappings(event, "candidates", ROOT):
            flow = life.flow(fields.count(given, "index", at), at)
            if flow is not None:
                self._candidate(given, at, flow)
        if "promptFeedback" in event and is_blocked(event, job):
            life.first().finish(FILTERED, "")
        if "error" in event and is_error(event):
            life.fail(read_failure(event))

    def _candidate(self, given: Json, at: At, flow: Flow) -> None:
        candidate, items = read_candidate(given, at, self.job)
        for index, item in enumerate(items):
            where = (at, "content", "parts", index)
            if isinstance(item, dict) and len(item) == 1 and isinstance(text := item.get("text"), str):
                flow.text(TEXT, text, where)
            elif not (isinstance(item, dict) and self._continues_call(PART_KEYS.camel(item), where, flow)):
                part = read_answer_part(item, where, self.job)
                if part is not None:
                    flow.add(part)
        if candidate.get("logprobsResult"):
            flow.annotate(read_logprobs(candidate, at))
        if "finishReason" in candidate and (finish := read_finish(candidate, at)):
            self._end_call(flow, whole=finish[0] == STOP)
            flow.finish(*finish)

    def _continues_call(self, item: Json, at: At, flow: Flow) -> bool:
        """Take the part if it is a piece of a call whose arguments are streamed."""
        if item.get("functionCall") is None:
            return False
        call, where = CALL_KEYS.camel(fields.mapping(item, "functionCall", at)), (at, "functionCall")
        if call.get("name"):
            self._end_call(flow, whole=True)
            if not (call.get("willContinue") or call.get("partialArgs")):
                return False
            head = read_call(call, read_signature(item, at, self.job), where, self.job)
            arguments, head.arguments = PartialArguments(head.arguments), ""
            self.partial[flow] = (flow.begin_call(head), arguments)
        elif flow not in self.partial:
            return not call  # an empty call closes one that has already ended
        for fragment, place in fields.mappings(call, "partialArgs", where):
            self.life.buffer.take(self.partial[flow][1].add(fragment, place, self.job.options.max_depth))
        if not call.get("willContinue") and not call.get("partialArgs"):
            self._end_call(flow, whole=True)
        return True

    def _end_call(self, flow: Flow, whole: bool) -> None:
        if flow in self.partial:
            call, arguments = self.partial.pop(flow)
            text = dumps(arguments.whole(), self.job.exact)
            flow.arguments(call, text if whole else text[:-1])  # what was cut off must not read as complete
            call.cut_off = not whole
            flow.end_call(call)

    def end(self) -> None:
        for flow in list(self.partial):
            self._end_call(flow, whole=False)
