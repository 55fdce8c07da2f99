"""Between a stream and a response in this same format, with every field kept."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from ...core.conversion import Conversion
from ...core.fields import count, dicts_in
from ...core.paths import ROOT, Json
from ...ir.response import Response
from ...ir.stream import Buffer, StreamWriter
from ..common.joiner import Joiner, add_missing
from .wire import chunk_head

# The joiner skips what the stream reader puts together, since servers differ in how they send it.
_ANSWER_SKIPS = ("choices", "usage", "obfuscation", "p")  # the last two only pad a chunk
_CHOICE_SKIPS = ("index", "delta", "message", "logprobs", "finish_reason")
_DELTA_SKIPS = ("role", "index", "content", "tool_calls", "reasoning_details")
_CALL_SKIPS = ("index", "id", "type", "function", "custom")
_TEXT_KEYS = ("reasoning", "reasoning_content", "refusal", "transcript", "data", "arguments")  # come in pieces
_CHOICE_COST = 500  # against the buffer's limit


@dataclass(slots=True)
class _Choice:
    """What the chunks have said of one choice, beyond what the stream reader takes."""

    fields: Json = field(default_factory=dict)
    message: Json = field(default_factory=dict)
    logprobs: Json = field(default_factory=dict)
    calls: dict[str, Json] = field(default_factory=dict)  # by id
    latest_ids: dict[int, str] = field(default_factory=dict)  # by a call's index
    has_content: bool = False
    has_deltas: bool = False


class ChatJoiner(Joiner):
    def __init__(self, job: Conversion, buffer: Buffer) -> None:
        super().__init__(job, buffer)
        self.choices: dict[int, _Choice] = {}

    def feed(self, event: Json) -> None:
        self.keep_fields(self.fields, event, _ANSWER_SKIPS)
        for _, item in dicts_in(event, "choices"):
            index = count(item, "index", ROOT)
            if index not in self.choices:
                self.buffer.hold(_CHOICE_COST)
                self.choices[index] = _Choice()
            self._add_item(self.choices[index], item)

    def _add_item(self, choice: _Choice, item: Json) -> None:
        delta, message, logprobs = item.get("delta"), item.get("message"), item.get("logprobs")
        self.keep_fields(choice.fields, item, _CHOICE_SKIPS)
        if isinstance(logprobs, dict):
            self._merge(choice.logprobs, self.job.values.detach(logprobs, ROOT), ())
        if isinstance(delta, dict):
            choice.has_deltas = True
            self._add_delta(choice, self.job.values.detach(delta, ROOT))
        elif isinstance(message, dict) and choice.has_deltas:  # it only sums them up
            self.keep_fields(choice.message, message, _DELTA_SKIPS)
        elif isinstance(message, dict):
            self._add_delta(choice, self.job.values.detach(message, ROOT))

    def _add_delta(self, choice: _Choice, delta: Json) -> None:
        choice.has_content |= bool(delta.get("content"))
        self._merge(choice.message, delta, _DELTA_SKIPS)
        for _, fragment in dicts_in(delta, "tool_calls"):
            index = count(fragment, "index", ROOT)
            if fragment.get("id") or index not in choice.latest_ids:
                choice.latest_ids[index] = self.kept(str(fragment.get("id")))
            self.keep_fields(choice.calls.setdefault(choice.latest_ids[index], {}), fragment, _CALL_SKIPS)

    def _merge(self, holder: Json, delta: Json, skip: Container[str]) -> None:
        """As OpenAI's SDK joins deltas, except that a label which each one repeats, such as an id, stands once."""
        for key, value in delta.items():
            if key in skip:
                continue
            known = holder.get(key)
            if value and isinstance(value, str) and isinstance(known, str) and (key in _TEXT_KEYS or value != known):
                self.append(holder, key, value)
            elif isinstance(value, list) and known:
                self.extend(holder, key, value)
            elif isinstance(value, dict) and isinstance(known, dict):
                self._merge(known, value, ())
            elif value is not None:
                self.keep_fields(holder, {key: value}, ())

    def restore(self, answer: Json) -> None:
        for written in answer["choices"]:
            choice, message = self.choices.get(written["index"]), written["message"]
            if choice is None:
                continue
            _remove_stand_ins(written, choice)
            message.update((key, value) for key, value in choice.message.items() if value or key not in message)
            for call in message.get("tool_calls", ()):
                call.update(choice.calls.pop(call["id"], {}))
            add_missing(written, choice.fields)
            if choice.logprobs:
                written["logprobs"] = choice.logprobs


def _remove_stand_ins(written: Json, choice: _Choice) -> None:
    """The writer has its own keys for reasoning, a transcript and a legacy call. The upstream's keys replace them."""
    message, own = written["message"], choice.message
    if own.get("reasoning") and not own.get("reasoning_content"):
        message.pop("reasoning_content", None)
    if own.get("audio") and not choice.has_content:
        message["content"] = None
    if own.get("function_call") and not choice.calls and message.pop("tool_calls", None):
        written["finish_reason"] = written["finish_reason"].replace("tool_calls", "function_call")


def split_answer(body: Json, read: Response, writer: StreamWriter) -> list[Json]:
    """The answer's other fields go on the first chunk and on the last, as clients look in one or the other."""
    head = chunk_head(read.head)
    choices = dicts_in(body, "choices") or [(0, {})]
    chunks = [head | {"choices": [piece]} for index, choice in choices for piece in _split(choice, index)]
    if writer.include_usage and body.get("usage"):
        chunks.append(head | {"choices": [], "usage": body["usage"]})
    others = {key: value for key, value in body.items() if key != "usage"}
    add_missing(chunks[0], others)
    add_missing(chunks[-1], others)
    return chunks


def _split(choice: Json, index: int) -> Iterator[Json]:
    message = choice.get("delta") if choice.get("message") is None else choice["message"]  # as the reader takes it
    delta = {key: value for key, value in (message or {}).items() if key != "role" and value is not None}
    if calls := dicts_in(delta, "tool_calls"):
        delta["tool_calls"] = [{"type": "function"} | call | {"index": position} for position, call in calls]
    others = {key: value for key, value in choice.items() if key not in _CHOICE_SKIPS}
    logprobs = {"logprobs": choice["logprobs"]} if choice.get("logprobs") else {}
    finish = choice.get("finish_reason") or ("tool_calls" if calls else "stop")
    yield {"index": index, "delta": {"role": "assistant", "content": ""}, "finish_reason": None}
    yield {"index": index, "delta": delta, "finish_reason": None} | logprobs
    yield {"index": index, "delta": {}, "finish_reason": finish} | others
