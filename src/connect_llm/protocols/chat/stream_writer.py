"""Writing a stream. Parts have no start or end here: each chunk only adds to one key of its choice's message."""

from typing import Final

from ...core.conversion import Conversion
from ...core.failure import Failure
from ...core.paths import Json
from ...ir.natives import report_native
from ...ir.notes import notes_of
from ...ir.parts import Citation, File, Logprob, Native, Refusal, Text, Thought, Whole
from ...ir.response import Response
from ...ir.stream import LiveCall, LiveText, StreamWriter
from ..openai_common.errors import write_error
from .content_writer import write_call, write_choice_logprobs, write_citation, write_file
from .details import entries_of
from .response_writer import as_client_knows, finish_word, report_further_call, write_function_call
from .wire import USAGE, chunk_head

_DELTA_KEYS: Final = {Text: "content", Refusal: "refusal", Thought: "reasoning_content"}


class _Written:
    """What one choice has had so far."""

    def __init__(self) -> None:
        self.calls = 0
        self.images = 0
        self.citations: list[Json] = []  # sent at the end: OpenAI's SDK cannot join two lists of them


class ChatStreamWriter(StreamWriter):
    def __init__(self, job: Conversion) -> None:
        super().__init__(job)
        self._head: Json = {}
        self._choices: dict[int, _Written] = {}
        self._notes = notes_of(job.context)  # read now, as the host may use the context for another attempt
        self._legacy = self._notes.legacy_calls

    def start(self, response: Response) -> None:
        self._head = chunk_head(response.head)
        self._open(0)

    def start_text(self, live: LiveText) -> None:
        self._open(live.choice)
        head, index, key = self._head, live.choice, _DELTA_KEYS[type(live.part)]
        live.build = lambda text, number: _chunk(head, index, {key: text})

    def end_text(self, live: LiveText) -> None: ...

    def start_call(self, live: LiveCall) -> None:
        written = self._open(live.choice)
        if self._legacy:
            self._start_function_call(live, written)
            return
        head, index, position = self._head, live.choice, written.calls
        item = {"index": position, **write_call(as_client_knows(live.call, self._notes))}
        kind = item["type"]
        key = "input" if kind == "custom" else "arguments"
        item[kind][key] = ""
        self._write(live.choice, {"tool_calls": [item]})
        live.build = lambda text, number: _chunk(head, index, {"tool_calls": [{"index": position, kind: {key: text}}]})
        written.calls += 1

    def _start_function_call(self, live: LiveCall, written: _Written) -> None:
        if written.calls:
            report_further_call(live.call, self.job)
            return
        self._write(live.choice, {"function_call": write_function_call(live.call, self.job) | {"arguments": ""}})
        head, index = self._head, live.choice
        live.build = lambda text, number: _chunk(head, index, {"function_call": {"arguments": text}})
        written.calls += 1

    def end_call(self, live: LiveCall) -> None: ...

    def whole(self, choice: int, part: Whole) -> None:
        if isinstance(part, File):
            written = self._open(choice)
            self._write(choice, {"images": [{"index": written.images, **write_file(part)}]})
            written.images += 1
        elif isinstance(part, Native):  # it is Chat's own, but clients expect a delta's content to be a string
            report_native(part, self.job)

    def cite(self, choice: int, citation: Citation) -> None:
        self._open(choice).citations.append(write_citation(citation))

    def logprobs(self, live: LiveText, logprobs: list[Logprob]) -> None:
        if not self.out:  # the delta that they belong to has left
            self._write(live.choice, {})
        self.out[-1]["choices"][0]["logprobs"] = write_choice_logprobs(logprobs)

    def finish(self, response: Response) -> None:
        for choice in response.choices:
            if citations := self._open(choice.index).citations:
                self._write(choice.index, {"annotations": citations})
            if choice.state is not None:
                self._write(choice.index, {"reasoning_details": entries_of(choice.state)})
            self._write(choice.index, {}, finish_word(choice, self._legacy))
        if self.include_usage and response.usage is not None:
            self.out.append(self._head | {"choices": [], "usage": USAGE.object_for(response.usage)})

    def fail(self, response: Response, failure: Failure) -> None:
        self.out.append(write_error(failure).body)

    def _open(self, index: int) -> _Written:
        """A choice's first chunk names the role."""
        if index not in self._choices:
            self._choices[index] = _Written()
            self._write(index, {"role": "assistant", "content": ""})
        return self._choices[index]

    def _write(self, index: int, delta: Json, finish: str | None = None) -> None:
        self.out.append(_chunk(self._head, index, delta, finish))


def _chunk(head: Json, index: int, delta: Json, finish: str | None = None) -> Json:
    chunk = head.copy()
    chunk["choices"] = [{"index": index, "delta": delta, "finish_reason": finish}]
    return chunk
