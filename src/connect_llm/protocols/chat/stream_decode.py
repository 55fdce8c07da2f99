"""Reading a stream.

Compatible servers number, name and identify their calls in every way imaginable, so an index is only a key here,
and a new id, or a new name after whole arguments, means a new call.
"""

from dataclasses import dataclass, field

from ...core import fields
from ...core.context import ToolKey
from ...core.conversion import Conversion
from ...core.errors import wrong_type
from ...core.jsontext import dumps
from ...core.paths import ROOT, At, Json
from ...ir.parts import Annotations, Call, Text
from ...ir.response import OTHER
from ...ir.sink import REFUSAL, SUMMARY, TEXT, THOUGHT, LiveCall
from ...passes.failures import is_error, read_failure
from ...passes.lifecycle import Flow, Lifecycle
from ..base import Decoder, Protocol
from ..openai_common.annotations import read_citations
from . import details
from .content_decode import ASSISTANT_KEYS, read_arguments, read_content, read_part, read_signature, reasoning_text
from .response_decode import ANSWER_CODES, ANSWER_KEYS, CHOICE_KEYS, read_choice_logprobs, read_head
from .wire import FINISHES

_COMMON_KEYS = frozenset({"role", "content", "reasoning_content", "reasoning", "tool_calls"})
_FRAGMENT_KEYS = frozenset({"index", "id", "type", "function", "custom", "extra_content"})


@dataclass(slots=True)
class _Choice:
    flow: Flow
    at: At  # of its deltas
    by_index: dict[int | None, tuple[str, LiveCall]] = field(default_factory=dict)  # with the upstream's id
    by_id: dict[tuple[int | None, str], LiveCall] = field(default_factory=dict)
    latest: tuple[str, LiveCall] | None = None
    details: list[Json] = field(default_factory=list)  # fragments since the last reasoning ended


class StreamDecoder(Decoder):
    __slots__ = ("choice_width", "choices", "width")

    def __init__(self, protocol: Protocol, life: Lifecycle, job: Conversion) -> None:
        super().__init__(protocol, life, job)
        self.choices: dict[int, _Choice] = {}
        self.width = self.choice_width = -1  # a stream's chunks repeat their keys, so look again only on a change

    def feed(self, event: Json) -> None:
        if (len(event) != self.width or event.get("usage") is not None or "error" in event) and not self._chunk(event):
            return
        choices = event.get("choices")
        if not isinstance(choices, list):
            choices = fields.array(event, "choices", ROOT)
        for item in choices:
            if not isinstance(item, dict):
                raise wrong_type(("choices", choices.index(item)), "an object", item)
            index = item.get("index", 0)
            choice = self.choices.get(index) if type(index) is int else None
            if choice is None or len(item) != self.choice_width:
                choice = self._choice(item, ("choices", choices.index(item)))
                if choice is None:
                    continue
            delta = item.get("delta")
            if not isinstance(delta, dict):
                delta = fields.mapping(item, "delta", choice.flow.choice.at)
            text = delta.get("content")
            if isinstance(text, str) and len(delta) == 1 and not choice.details:
                choice.flow.text(TEXT, text, choice.at)
            else:
                self._delta(delta, choice)
            if item.get("finish_reason") or item.get("logprobs"):
                self._after_delta(item, event, choice)

    def _chunk(self, event: Json) -> bool:
        """Read all that surrounds the choices. False if the chunk is an error."""
        life = self.life
        self.read_usage(event)
        if is_error(event):
            life.fail(read_failure(event))
            return False
        self.job.drop_others(event, ANSWER_KEYS, ROOT, ANSWER_CODES)
        if not life.started:
            life.describe(*read_head(event))
        else:
            self.width = len(event)
            if not event.get("choices") and event.get("usage"):
                life.ended = True
        return True

    def _choice(self, item: Json, at: At) -> _Choice | None:
        self.choice_width = len(item)
        self.job.drop_others(item, CHOICE_KEYS, at)
        self.read_usage(item)  # Kimi's is here
        if item.get("error"):
            self.life.fail(read_failure(item), at=(at, "error"))
            return None
        index = fields.integer(item, "index", at) or 0
        if index not in self.choices and (flow := self.life.flow(index, at)):
            self.choices[index] = _Choice(flow, (at, "delta"))
        return self.choices.get(index)

    def _delta(self, delta: Json, choice: _Choice) -> None:
        flow, at = choice.flow, choice.at
        unusual = not delta.keys() <= _COMMON_KEYS
        thought = reasoning_text(delta, at) if "reasoning_content" in delta or "reasoning" in delta else ""
        if unusual and delta.get("reasoning_details"):
            self._details(delta, thought, choice)
        elif thought:
            flow.text(THOUGHT, thought, at)
        content, calls = delta.get("content"), delta.get("tool_calls")
        if choice.details and (content or calls):
            self._end_details(choice)
        if isinstance(content, str):
            flow.text(TEXT, content, at)
        elif content is not None:
            for part in read_content(delta, at, self.job):
                flow.add(part)
        if unusual:
            self._extras(delta, choice)
        if calls is not None:
            for fragment, where in fields.mappings(delta, "tool_calls", at):
                self._fragment(fragment, where, choice)

    def _details(self, delta: Json, thought: str, choice: _Choice) -> None:
        entries = [details.read_entry(*given) for given in fields.mappings(delta, "reasoning_details", choice.at)]
        self.life.buffer.take(sum(len(str(value)) for entry in entries for value in entry.values()))
        choice.details += entries
        kind = SUMMARY if details.only_summaries(entries) else THOUGHT
        choice.flow.text(kind, thought or details.text_of(entries), choice.at)

    def _end_details(self, choice: _Choice) -> None:
        at = (choice.at, "reasoning_details")
        choice.flow.end_thought(details.state_of(details.join_fragments(choice.details), at), at)
        choice.details = []

    def _extras(self, delta: Json, choice: _Choice) -> None:
        flow, at, job = choice.flow, choice.at, self.job
        job.drop_others(delta, ASSISTANT_KEYS, at, default_code="unsupported_stream_delta")
        flow.text(REFUSAL, fields.string(delta, "refusal", at), (at, "refusal"))
        if delta.get("annotations"):
            flow.annotate(Annotations((at, "annotations"), read_citations(delta, at, job)))
        if delta.get("extra_content") and (state := read_signature(delta, at, job)):
            flow.add(Text("", state=state))
        if delta.get("images"):
            for image in filter(None, (read_part(*given, job) for given in fields.mappings(delta, "images", at))):
                flow.add(image)
        if delta.get("audio"):
            audio = fields.mapping(delta, "audio", at)
            flow.text(TEXT, fields.string(audio, "transcript", (at, "audio")), at)
            if audio.get("data"):
                job.report("stream_media_omitted", (at, "audio"), "the target cannot stream audio")
        if delta.get("function_call"):
            self._fragment({"index": 0, "function": fields.mapping(delta, "function_call", at)}, at, choice)

    def _fragment(self, fragment: Json, at: At, choice: _Choice) -> None:
        flow, job = choice.flow, self.job
        key = "custom" if "custom" in fragment and fragment["custom"] and not fragment.get("function") else "function"
        body, where = fields.mapping(fragment, key, at), (at, key)
        text = body.get("input" if key == "custom" else "arguments")
        if not isinstance(text, str):
            text = fields.string(body, "input", where) if key == "custom" else read_arguments(body, where, job)
            text = text if isinstance(text, str) else dumps(text, job.exact)
        index = fields.integer(fragment, "index", at)
        known = choice.latest if index is None else choice.by_index.get(index)
        if known is not None and len(fragment) == 2 and len(body) == 1 and index is not None and text:
            flow.arguments(known[1], text)
            return
        job.drop_others(fragment, _FRAGMENT_KEYS, at)
        id, name = fields.string(fragment, "id", at), fields.string(body, "name", where)
        state = read_signature(fragment, at, job) if fragment.get("extra_content") else None
        live = choice.by_id.get((index, id)) if id else None
        if live is None and known is not None and not _is_new_call(id, name, text, known, flow):
            id, live = known[0] or id, known[1]
        if live is None:
            if not (id or name or text):
                return
            live = flow.begin_call(Call(id, name, "", at, ToolKey(name, "", key) if key == "custom" else None, state))
        elif not live.started:
            live.call.id, live.call.name = live.call.id or id, name
            live.state = live.call.state = live.state or state
            flow.announce(live)
        elif state is not None and not live.signed:
            live.call.state = state
        live.signed |= state is not None
        choice.latest = choice.by_index[index] = (id, live)
        choice.by_id[index, id] = live
        flow.arguments(live, text)

    def _after_delta(self, item: Json, event: Json, choice: _Choice) -> None:
        flow, at = choice.flow, choice.flow.choice.at
        if item.get("logprobs") and (logprobs := read_choice_logprobs(item, at, self.job)):
            flow.annotate(Annotations(at, logprobs=logprobs))
        if raw := fields.string(item, "finish_reason", at):
            self._chunk(event)
            if self._choice(item, at) is not None:
                if choice.details:
                    self._end_details(choice)
                flow.finish(FINISHES.get(raw, OTHER), raw)

    def end(self) -> None:
        for choice in self.choices.values():
            if choice.details:
                self._end_details(choice)


def _is_new_call(id: str, name: str, text: str, known: tuple[str, LiveCall], flow: Flow) -> bool:
    known_id, live = known
    if id and known_id:  # it differs; but some servers make up an id for every fragment
        return bool(name or not text or (text.startswith("{") and flow.is_whole(live)))
    if not (name and live.started):
        return False
    return (bool(id) or text.startswith("{")) and flow.is_whole(live)
