"""Reading one choice of a stream: its deltas, and its finish."""

from typing import Final

from ...core import fields
from ...core.jsontext import dumps
from ...core.paths import At, Json
from ...ir.parts import Part
from ...ir.reading import Shape
from ...ir.response import Finish
from ...ir.stream import PART_COST, LivePart
from ...stream.choice import SUMMARY, TEXT, THOUGHT, ChoiceStream
from ...stream.lifecycle import Lifecycle
from ..common.finishes import is_finish
from . import details
from .assistant_reader import ASSISTANT_CODES, ASSISTANT_KEYS, USUAL_KEYS, add_rare_parts, read_message_citations
from .call_fragments import CallFragments
from .content_reader import THOUGHT_KEYS, read_content, read_thought_text, thought_key
from .response_reader import PLAIN_REASONS, read_choice_logprobs, read_finish

_LABELS: Final = ("channel", "name")  # Groq's on gpt-oss's reasoning, and some Hugging Face servers' on text
_USUAL_DELTA_KEYS: Final = USUAL_KEYS.union(THOUGHT_KEYS, _LABELS)
_DELTA: Final = Shape(ASSISTANT_KEYS | _USUAL_DELTA_KEYS, codes=ASSISTANT_CODES, code="unsupported_stream_delta")


class _DetailsRun:
    """Repeats skip the reader, though each also adds its text to an entry of `reasoning_details`.

    The live part keeps that text, so what it has gained since the sample makes one fragment for them all.
    """

    def __init__(self, live: LivePart, entry: Json, key: str) -> None:
        live.keep()
        self._live = live
        self._size_at_sample = live.size
        self._entry = entry
        self._key = key

    def fragment(self) -> Json:
        """What the repeats have added."""
        return self._entry | {self._key: self._live.latest(self._live.size - self._size_at_sample)}


class ChoiceReader:
    """Some servers give a plain finish after each call, or with each fragment, so one does not end the calls."""

    def __init__(self, stream: ChoiceStream, life: Lifecycle) -> None:
        self._stream = stream
        self._life = life
        self._reading = life.reading
        self._at: At = (stream.choice.at, "delta")
        self._calls = CallFragments(stream, life.buffer, life.reading)
        self._details: list[Json] = []  # the fragments of `reasoning_details` since the last reasoning ended
        self._run: _DetailsRun | None = None  # that may have added to those since the last event was read
        self._has_deltas = False  # with text or reasoning in them
        self._early_finish: Finish | None = None  # it may have come before the calls were over, and so waits
        self._resumed = False  # fragments did follow that finish

    def read(self, item: Json, at: At) -> LivePart | None:
        """Returns the part that it has added text to, if more could simply follow."""
        if self._run is not None:
            self._catch_up()
        given = item.get("delta")
        if given is None:
            delta = self._delta_in_message(item, at)
        else:
            delta = given if type(given) is dict else fields.mapping(item, "delta", at)
        grown = self._read_delta(delta, given is not None) if delta else None
        choice_at = self._stream.choice.at
        if item.get("logprobs"):
            self._stream.logprobs(read_choice_logprobs(item, choice_at, self._reading), choice_at)
        if item.get("finish_reason"):
            self._finish(read_finish(item, choice_at, self._reading))
        return grown

    def _delta_in_message(self, item: Json, at: At) -> Json:
        """Some servers send a `message` instead. After deltas it sums them up, and only a call can be new."""
        message = fields.mapping(item, "message", at)
        return {key: message.get(key) for key in ("tool_calls", "function_call")} if self._has_deltas else message

    def _read_delta(self, delta: Json, came_as_delta: bool) -> LivePart | None:
        content, calls = delta.get("content"), delta.get("tool_calls")
        reasoning_key, has_rare_keys = "", False
        if not USUAL_KEYS.issuperset(delta):
            reasoning_key = thought_key(delta)
            has_rare_keys = any(map(delta.get, delta.keys() - _USUAL_DELTA_KEYS))
        if content or reasoning_key:
            self._has_deltas |= came_as_delta
            self._calls.release()
        grown = self._read_reasoning(delta, reasoning_key) if reasoning_key or has_rare_keys else None
        if self._details and (content or calls):
            self._end_details()
        if isinstance(content, str):
            grown = self._stream.text(TEXT, content, self._at) or grown
        elif content is not None:
            for part in read_content(delta, self._at, self._reading):
                self._stream.add(part)
            grown = self._stream.growing()
        if has_rare_keys:
            self._read_rare_keys(delta)
        if calls is not None:
            for fragment, where in fields.mappings(delta, "tool_calls", self._at):
                grown = self._add_fragment(fragment, where)
        return grown

    def _read_reasoning(self, delta: Json, key: str) -> LivePart | None:
        at = self._at
        text = read_thought_text(delta, key, at, self._reading) if key else ""
        if not (delta.get("reasoning_details") or delta.get(details.OPAQUE)):
            return self._stream.text(THOUGHT, text, at)
        entries = [details.read_entry(entry, where) for entry, where in fields.mappings(delta, "reasoning_details", at)]
        entries += details.read_opaque(delta, at)
        self._life.buffer.hold(sum(PART_COST + len(dumps(entry)) for entry in entries))
        self._details += entries
        kind = SUMMARY if details.only_summaries(entries) else THOUGHT
        live = self._stream.text(kind, text or details.text_of(entries), at)
        if live is None or not (twin_key := details.twin_key(delta)):
            return None
        self._run = _DetailsRun(live, entries[0], twin_key)
        return live

    def _catch_up(self) -> None:
        """Add to the fragments what repeats have brought since the last event that we read."""
        if self._run is not None:
            self._details.append(self._run.fragment())
            self._run = None

    def _end_details(self) -> None:
        self._catch_up()
        at = (self._at, "reasoning_details")
        self._stream.end_thought(details.state_of(details.join_fragments(self._details), at, self._reading), at)
        self._details = []

    def _read_rare_keys(self, delta: Json) -> None:
        stream, at, reading = self._stream, self._at, self._reading
        reading.set_aside(delta, _DELTA, at)
        if delta.get("annotations"):
            for citation in read_message_citations(delta, at, reading):
                stream.cite(citation)
        parts: list[Part] = []
        add_rare_parts(parts, delta, at, reading)
        for part in parts:
            stream.add(part)
        if delta.get("audio"):
            audio = fields.mapping(delta, "audio", at)
            stream.text(TEXT, fields.string(audio, "transcript", (at, "audio")), at)
            if audio.get("data"):  # the IR has no file that comes in pieces
                reading.set_aside_key("audio", at, "stream_media_omitted")
        if delta.get("function_call"):
            self._add_fragment({"index": 0, "function": fields.mapping(delta, "function_call", at)}, at)

    def _add_fragment(self, fragment: Json, at: At) -> LivePart | None:
        stream = self._stream
        if stream.finished and stream.choice.finish.reason in PLAIN_REASONS:
            stream.finished, self._early_finish = False, stream.choice.finish
        self._resumed = self._early_finish is not None
        return self._calls.add(fragment, at)

    def _finish(self, finish: Finish) -> None:
        if not is_finish(finish.word):
            return
        self._release()
        self._early_finish, self._resumed = None, False
        if finish.reason in PLAIN_REASONS and self._calls.is_unfinished():
            self._early_finish = finish
        else:
            self._life.finish(self._stream, finish)

    def _release(self) -> None:
        self._calls.release()
        if self._details:
            self._end_details()

    def close(self) -> None:
        """The stream is over, so a finish that was waiting counts, unless a call that followed it has been cut off."""
        if self._life.ended or self._early_finish is not None:
            self._release()
            for call in self._stream.calls:
                call.settle()
        if self._early_finish is not None and not (self._resumed and self._calls.is_cut()):
            self._life.finish(self._stream, self._early_finish)
