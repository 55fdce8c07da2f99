"""Between a stream and a whole answer."""

from collections import defaultdict, deque

from ..core.conversion import Conversion
from ..ir.hosted_work import size_of
from ..ir.parts import Citation, Compaction, File, HostedCall, HostedResult, Inline, Logprob, Native, Text, Whole
from ..ir.response import Choice, Response
from ..ir.stream import PART_COST, Discarder, LiveCall, LiveText
from .choice import ChoiceStream
from .lifecycle import Lifecycle


class Collector(Discarder):
    """Fills in the lifecycle's response, as the source's response reader would have."""

    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self._found: defaultdict[int, Choice] = defaultdict(lambda: Choice([]))

    def start_text(self, live: LiveText) -> None:
        super().start_text(live)
        live.keep()
        self._found[live.choice].parts.append(live.part)

    def end_text(self, live: LiveText) -> None:
        live.part.text = live.text()

    def start_call(self, live: LiveCall) -> None:
        super().start_call(live)
        self._found[live.choice].parts.append(live.call)

    def whole(self, choice: int, part: Whole) -> None:
        native = part.native if isinstance(part, (HostedCall, HostedResult)) else part
        if isinstance(native, Native):  # the caller may use its event again before the stream is over
            native.value = self.job.values.own(native.value, native.at)
        self.buffer.hold(PART_COST + self._size_of(part))
        self._found[choice].parts.append(part)

    def _size_of(self, part: Whole) -> int:
        match part:
            case File():
                return len(part.source.base64 if isinstance(part.source, Inline) else part.as_url())
            case HostedCall() | HostedResult():
                return size_of(part) + (0 if part.native is None else self._size_of(part.native))
            case Compaction():
                return len(part.text)
            case Native():
                return len(self.job.values.dumps(part.value))

    def cite(self, choice: int, citation: Citation) -> None:
        self._found[choice].citations.append(citation)

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        self.hold_logprobs(logprobs)
        self._found[live.choice].logprobs += logprobs

    def finish(self, response: Response) -> None:
        for choice in response.choices:
            found = self._found[choice.index]
            choice.parts, choice.citations, choice.logprobs = found.parts, found.citations, found.logprobs


def replay(response: Response, life: Lifecycle) -> None:
    """Feed a whole answer to a lifecycle, as the source's stream reader would have."""
    life.response.head = response.head
    if response.failure is not None:
        life.fail(response.failure, code="upstream_response_failed")
    for choice in response.choices:
        stream = life.choice(choice.index, choice.at) if life.failure is None else None
        if stream is not None:
            _replay_parts(choice, stream)
            life.finish(stream, choice.finish)
    life.ended = True


def _replay_parts(choice: Choice, stream: ChoiceStream) -> None:
    """Each citation comes while the text that it ends in is open, which is where every format can take one."""
    waiting = deque(sorted(choice.citations, key=lambda citation: citation.end))
    logprobs = choice.logprobs  # they all go with the first text
    for part in choice.parts:
        stream.add(part)
        if isinstance(part, Text) and part.text:
            stream.logprobs(logprobs, choice.at)
            logprobs = []
            while waiting and waiting[0].end <= stream.text_length():
                stream.cite(waiting.popleft())
        stream.end_text()
    stream.logprobs(logprobs, choice.at)
    for citation in waiting:
        stream.cite(citation)
