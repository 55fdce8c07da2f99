"""Writing a stream. Each piece of text is a chunk at once, and a call goes whole, when it ends."""

from ...core.conversion import Conversion
from ...core.failure import Failure
from ...core.paths import Json
from ...ir.notes import notes_of
from ...ir.parts import Citation, Hosted, HostedCall, HostedResult, Logprob, Thought, Whole, take_state
from ...ir.response import Response
from ...ir.stream import LiveCall, LivePart, LiveText, StreamWriter
from ..google_common.errors import write_error
from .content_writer import write_part
from .grounding_writer import NOT_KEPT, Metadata
from .response_writer import write_answer, write_head, write_logprobs


class GeminiStreamWriter(StreamWriter):
    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self._head: Json = {}  # every chunk repeats it
        self._metadata: Metadata | None = None  # it goes in the last chunk
        self._citations: list[Citation] = []
        self._keeps_text = bool(notes_of(job.context).searches)  # to count the bytes of cited spans
        self._texts: list[LiveText] = []

    def start(self, response: Response) -> None:
        self._head = write_head(response.head)

    def start_text(self, live: LiveText) -> None:
        head = self._head
        if isinstance(live.part, Thought):
            live.build = lambda text, number: _chunk(head, {"text": text, "thought": True})
        else:
            live.build = lambda text, number: _chunk(head, {"text": text})
            if self._keeps_text:
                live.keep()
            self._texts.append(live)

    def delta(self, live: LivePart, text: str) -> None:
        """A text's signature goes with its first piece."""
        super().delta(live, text)
        if isinstance(live, LiveText) and (state := take_state(live.part)):
            self.out[-1]["candidates"][0]["content"]["parts"][0]["thoughtSignature"] = state.data

    def end_text(self, live: LiveText) -> None: ...

    def start_call(self, live: LiveCall) -> None: ...

    def end_call(self, live: LiveCall) -> None:
        self.out.append(_chunk(self._head, write_part(live.call)))

    def whole(self, choice: int, part: Whole) -> None:
        self._keeps_text = self._keeps_text or isinstance(part, HostedCall)
        if isinstance(part, (HostedCall, HostedResult)) and part.tool is not Hosted.CODE:
            self._metadata = self._metadata or Metadata()
            self._metadata.add_work(part)
        else:
            self.out.append(_chunk(self._head, write_part(part)))

    def cite(self, choice: int, citation: Citation) -> None:
        self._metadata = self._metadata or Metadata()
        self._citations.append(citation)

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        if not self.out:  # the chunk with their text has left
            self.delta(live, "")
        self.out[-1]["candidates"][0]["logprobsResult"] = write_logprobs(logprobs)

    def finish(self, response: Response) -> None:
        self.out.append(write_answer(response, self.include_usage))
        if self._metadata is not None:
            self._metadata.add_citations(self._citations, self._text(), 0)
            self._metadata.write(self.out[-1]["candidates"][0])

    def _text(self) -> str:
        """All that was written, as spans count it. A text that was not kept is taken to be ASCII."""
        unknown = [live for live in self._texts if live.kept is None]
        if unknown and (span := next((each for each in self._citations if each.start < each.end), None)):
            self.job.report("citation_approximated", span.at, "no search was expected, so spans count characters")
        return "".join(NOT_KEPT * live.size if live.kept is None else live.text() for live in self._texts)

    def fail(self, response: Response, failure: Failure) -> None:
        self.out.append(write_error(failure).body)


def _chunk(head: Json, part: Json) -> Json:
    chunk = head.copy()
    chunk["candidates"] = [{"content": {"role": "model", "parts": [part]}, "index": 0}]
    return chunk
