"""Between a stream and a complete answer."""

from ..core.jsontext import dumps
from ..ir.parts import Annotations, File, Opaque, Part, Refusal, Text, Thought
from ..ir.response import Choice, Response
from ..ir.sink import REFUSAL, SUMMARY, TEXT, Encoder, LiveCall, LivePart, PartSink
from .lifecycle import Lifecycle


class Collector(Encoder):
    """Writes no events: it fills in the lifecycle's response, as the source's response decoder would have."""

    __slots__ = ("parts",)
    parts: dict[int, list[Part]]

    def start(self, response: Response) -> None:
        self.parts = {}

    def for_choice(self, choice: Choice) -> PartSink:
        self.parts[choice.index] = choice.parts
        return self

    def finish(self, response: Response) -> None:
        pass

    def error(self, response: Response) -> None:
        pass

    def part_start(self, part: LivePart) -> None:
        part.withheld = True
        if isinstance(part, LiveCall):
            part.slot = part.call
        elif part.kind is TEXT:
            part.slot, part.chunks = Text(""), []
        elif part.kind is REFUSAL:
            part.slot, part.chunks = Refusal("", part.at), []
        else:
            part.slot, part.chunks = Thought("", part.at, summary=part.kind is SUMMARY), []
        self.parts[part.choice].append(part.slot)

    def part_end(self, part: LivePart) -> None:
        if not isinstance(part, LiveCall):
            part.slot.text = part.text
        if isinstance(part.slot, (Text, Thought)):
            part.slot.state = part.state

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        self.hold_logprobs(annotations.logprobs)
        if part.slot.annotations is None:
            part.slot.annotations = annotations
        else:
            part.slot.annotations.citations += annotations.citations
            part.slot.annotations.logprobs += annotations.logprobs

    def whole(self, choice: int, part: File | Opaque) -> None:
        self.job.hold(len(part.data) if isinstance(part, File) else len(dumps(part.value)))
        self.parts[choice].append(part)


def replay(response: Response, life: Lifecycle) -> None:
    """Feed a complete answer to a lifecycle, as the source's stream decoder would have."""
    life.describe(response.id, response.model, response.created)
    if response.failure is not None:
        life.fail(response.failure, "upstream_response_failed")
    for choice in response.choices:
        flow = None if life.failed else life.flow(choice.index, choice.at)
        if flow is not None:
            for part in choice.parts:
                flow.add(part)
                flow.end_run()
            flow.choice.stop_sequence, flow.choice.own = choice.stop_sequence, choice.own
            life.finish(flow, choice.finish, choice.raw_finish, choice.finish_at)
    life.ended = True
