"""The streamed answer to a request for compaction."""

from ..answer.summary import as_summary
from ..core.failure import Failure
from ..ir.parts import Citation, Compaction, Logprob, Text, Thought, Whole
from ..ir.response import Choice
from ..ir.stream import LiveCall, LivePart, LiveText, PartSink, StreamWriter


class SummarySink(PartSink):
    """Stands in front of the writer, and gives it nothing until the summary is known to be whole."""

    def __init__(self, choice: Choice, writer: StreamWriter) -> None:
        self._choice = choice
        self._writer = writer

    def start_text(self, live: LiveText) -> None:
        live.withheld = True
        if isinstance(live.part, Text):
            live.keep()

    def end_text(self, live: LiveText) -> None:
        if not isinstance(live.part, Thought):
            live.part.text = live.text()
            self._choice.parts.append(live.part)

    def start_call(self, live: LiveCall) -> None:
        live.withheld = True
        self._choice.parts.append(live.call)

    def end_call(self, live: LiveCall) -> None: ...

    def delta(self, live: LivePart, text: str) -> None: ...

    def whole(self, choice: int, part: Whole) -> None: ...

    def cite(self, choice: int, citation: Citation) -> None: ...

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None: ...

    def end_choice(self, choice: Choice) -> Failure | None:
        """Write the summary, or return why there is none."""
        failure = as_summary(choice)
        if failure is None and isinstance(summary := choice.parts.pop(), Compaction):
            self._writer.whole(choice.index, summary)
        return failure
