"""Reading a stream. A chunk is a partial response, with the next piece of text and all the usage so far."""

from typing import Final

from ...core import fields
from ...core.jsontext import dumps
from ...core.paths import ROOT, At, Json
from ...failures.reader import is_error, read_failure
from ...ir.parts import Call, HostedCall, HostedResult, Text, Thought
from ...ir.reading import Reading
from ...ir.response import FAILED, STOP
from ...ir.stream import LiveText
from ...stream.choice import TEXT, THOUGHT, ChoiceStream
from ...stream.lifecycle import Lifecycle
from ...stream.reader import StreamReader
from ...stream.repeat import DeltaShape
from .content_reader import CONTENT
from .grounding_reader import GROUNDING_KEYS, Grounding
from .response_reader import (
    ANSWER,
    BLOCKED,
    CANDIDATE,
    is_blocked,
    parts_of,
    read_answer_head,
    read_answer_part,
    read_finish,
    read_logprobs,
)
from .spelling import spellings
from .streamed_calls import StreamedCalls

_DELTA: Final = DeltaShape(
    ("candidates", 0, "content", "parts", 0),
    "text",
    may_vary=spellings("usageMetadata", "responseId", "modelVersion", "createTime", "sdkHttpResponse"),
    has_usage=True,
)


class GeminiStreamReader(StreamReader):
    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        super().__init__(life, reading)
        self._calls = StreamedCalls(life.buffer, reading)
        self._groundings: dict[ChoiceStream, Grounding] = {}  # what has not been handed over yet
        self._last_words: dict[ChoiceStream, object] = {}  # what stands beside each finish in this chunk
        self._earlier_words: dict[ChoiceStream, object] = {}  # and in the latest chunk before it that had any
        self._running: set[ChoiceStream] = set()  # those in which a hosted tool has yet to give its result
        self.unsampled = 1  # chunks are long, and a short answer has too few to pay for a sample

    def read(self, event: Json) -> None:
        life, reading = self.life, self.reading
        life.tally.count(event)
        chunk = event
        if not ANSWER.known.issuperset(event):
            if is_error(event):
                life.fail(read_failure(event))
                return
            chunk = ANSWER.read(event, ROOT, reading)
        if self._last_words:
            self._earlier_words, self._last_words = self._last_words, {}
        candidates = fields.array(chunk, "candidates", ROOT)
        if not life.started:
            life.response.head = read_answer_head(chunk)
        if is_blocked(chunk, reading):
            life.first().finish(BLOCKED)
        for position, candidate in enumerate(candidates):
            continued = self._read_candidate(candidate, ("candidates", position))
            if life.failure is not None:
                return
            if continued is not None and len(candidates) == 1:
                self.expect_more(continued, event, _DELTA)

    def _read_candidate(self, given: object, at: At) -> LiveText | None:
        """Returns the open text, if the candidate did nothing but add to it."""
        candidate = CANDIDATE.read(given, at, self.reading)
        text = _lone_text(candidate.get("content"))
        items = parts_of(candidate, at, self.reading) if text is None else candidate["content"]["parts"]
        stream = self.life.choice(fields.count(candidate, "index", at), at)
        if stream is None:
            return None
        finish = read_finish(candidate, at) if "finishReason" in candidate else None
        if finish is not None and finish.reason is FAILED:  # before its calls can leave
            self.life.finish(stream, finish)
            return None
        if finish is not None and items and not self._is_news(items, text, at, stream):
            items, text = [], None
        if stream.finished and items and stream.choice.finish.reason is STOP:
            # Some servers put `STOP` on every chunk. Gemini may put it beside code, and then run that and go on.
            stream.finished = finish is None and stream not in self._running
        has_grounding = not GROUNDING_KEYS.isdisjoint(candidate)
        if (has_grounding or self.reading.notes.searches) and stream.kept_texts is None and not stream.text_length():
            stream.kept_texts = []  # spans count bytes, and only the text tells how many characters those are
        if has_grounding:
            self.life.buffer.hold(sum(len(dumps(candidate[key])) for key in GROUNDING_KEYS if candidate.get(key)))
            self._grounding(stream).take(candidate)
        continued = self._read_parts(items, at, stream) if text is None else stream.text(TEXT, text, at)
        if "logprobsResult" in candidate:
            stream.logprobs(read_logprobs(candidate, at), at)
            continued = None
        if finish is None:
            if has_grounding and stream.finished:
                self._hand_over_grounding(stream)
            return continued
        self._calls.end(stream, whole=finish.reason is STOP)
        if self._groundings:
            self._hand_over_grounding(stream)
        stream.finish(finish)
        return None

    def _grounding(self, stream: ChoiceStream) -> Grounding:
        if stream not in self._groundings:
            self._groundings[stream] = Grounding(stream.choice.at, self.reading)
        return self._groundings[stream]

    def _hand_over_grounding(self, stream: ChoiceStream) -> None:
        """The citations go first, while their text is still open."""
        grounding = self._groundings.get(stream)
        if grounding is None or grounding.is_empty():
            return
        del self._groundings[stream]
        kept, stream.kept_texts = stream.kept_texts, None
        for citation in grounding.citations(None if kept is None else "".join(live.text() for live in kept), {}):
            stream.cite(citation)
        finished, stream.finished = stream.finished, False  # metadata may follow the finish
        for part in grounding.work():
            stream.add(part)
        stream.finished = finished

    def _is_news(self, items: list[object], text: str | None, at: At, stream: ChoiceStream) -> bool:
        """For parts beside a finish reason, since some servers send their last chunk twice."""
        words = self.reading.values.detach(items, (at, "content", "parts")) if text is None else text
        self._last_words[stream] = words
        return not (stream.finished and words == self._earlier_words.get(stream))

    def _read_parts(self, items: list[object], at: At, stream: ChoiceStream) -> LiveText | None:
        continued = None
        for index, item in enumerate(items):
            continued = self._read_part(item, (at, "content", "parts", index), at, stream)
        return continued if len(items) == 1 else None

    def _read_part(self, item: object, at: At, candidate_at: At, stream: ChoiceStream) -> LiveText | None:
        if isinstance(item, dict) and "text" not in item and self._calls.take_piece(item, at, stream):
            return None
        part = read_answer_part(item, at, self.reading)
        if type(part) is Text and part.state is None:
            return stream.text(TEXT, part.text, candidate_at)
        if type(part) is Thought and part.state is None:
            return stream.text(THOUGHT, part.text, at)
        if type(part) is HostedCall:
            self._grounding(stream).see(part)
            self._running.add(stream)
        elif type(part) is HostedResult:
            self._running.discard(stream)
        if part is not None and not (type(part) is Call and self._calls.is_repeat(part, stream)):
            stream.add(part)
        return None

    def flush(self) -> None:
        for stream in self.life.choices.values():
            self._calls.end(stream, whole=False)
            self._hand_over_grounding(stream)


def _lone_text(content: object) -> str | None:
    """The text of a content that has nothing else. It needs no `Part` and no copy, which saves short streams 5%."""
    parts = content.get("parts") if type(content) is dict and CONTENT.known.issuperset(content) else None
    if type(parts) is list and len(parts) == 1:
        part = parts[0]
        if type(part) is dict and len(part) == 1 and type(text := part.get("text")) is str:
            return text
    return None
