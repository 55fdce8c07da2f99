"""Reading a stream's chunks: their head, usage and errors. `ChoiceReader` reads what each says of one choice."""

from typing import Any, Final

from ...core import fields
from ...core.paths import ROOT, At, Json
from ...failures.reader import is_error, read_failure
from ...ir.parts import WebPage
from ...ir.reading import Reading
from ...ir.stream import LivePart
from ...stream.lifecycle import Lifecycle
from ...stream.reader import StreamReader
from ...stream.repeat import DeltaShape
from ..openai_common.sources import read_sources
from . import details
from .assistant_reader import ASSISTANT_KEYS
from .choice_reader import ChoiceReader
from .content_reader import THOUGHT_KEYS
from .response_reader import ANSWER, CHOICE, read_answer_head

_DELTA: Final = ("choices", 0, "delta")
_IN_PART: Final = "content.thinking"  # our name for Mistral's place for reasoning, a part of `content`
_MAY_VARY: Final = frozenset({"created", "obfuscation", "p", "timings"})  # the time is read only until the start


def _delta_shapes(may_vary: frozenset[str]) -> dict[str, DeltaShape]:
    """By where the text is: a key of the delta, a key of its entry in `reasoning_details`, or `_IN_PART`."""
    has_usage = "usage" in may_vary
    shapes = {key: DeltaShape(_DELTA, key, may_vary, has_usage) for key in ("content", *THOUGHT_KEYS)}
    for key in details.TEXT_KEYS:
        shapes[key] = DeltaShape(_DELTA, "reasoning", may_vary, has_usage, ("reasoning_details", 0, key))
    shapes[_IN_PART] = DeltaShape((*_DELTA, "content", 0, "thinking", 0), "text", may_vary, has_usage)
    return shapes | {"tool_calls": DeltaShape((*_DELTA, "tool_calls", 0, "function"), "arguments", may_vary, has_usage)}


_CONTENT_KEYS: Final = ASSISTANT_KEYS - {"role", "index", "reasoning_details"}
_SHAPES: Final = _delta_shapes(_MAY_VARY)
_LOOSE_SHAPES: Final = _delta_shapes(_MAY_VARY | {"id", "usage"})  # some servers give each chunk its own


class ChatStreamReader(StreamReader):
    def __init__(self, life: Lifecycle, reading: Reading) -> None:
        super().__init__(life, reading)
        self._choices: dict[int, ChoiceReader] = {}
        self._sources: dict[str, WebPage] = {}  # that have been listed, by URL
        self._first_id = ""

    def read(self, event: Json) -> None:
        life = self.life
        has_usage = event.get("usage") is not None or "x_groq" in event
        if has_usage:
            life.tally.count(event)
        if "x_groq" in event and fields.mapping(event, "x_groq", ROOT).get("error"):
            life.fail(read_failure(event["x_groq"]), at="x_groq.error")
            return
        if event.get("object") == "error" or not ANSWER.known.issuperset(event):
            if is_error(event):
                life.fail(read_failure(event))
                return
            self.reading.set_aside(event, ANSWER, ROOT)
        choices = fields.array(event, "choices", ROOT)
        if not life.started:
            if choices or event.get("id"):  # Azure opens with a blank chunk, which has only its filter's results
                life.response.head = read_answer_head(event)
                self._first_id = life.response.head.id
        elif choices or has_usage:
            life.ended = not choices  # usage on its own comes last
        if "citations" in event or "search_results" in event:
            for citation in read_sources(event, self._sources):
                life.first().cite(citation)
        for position, item in enumerate(choices):
            grown = self._read_choice(item, ("choices", position))
            if life.failure is not None:
                return
            if grown is not None and len(choices) == 1 and (key := _shape_key(item)):
                shapes = _LOOSE_SHAPES if has_usage or event.get("id", "") != self._first_id else _SHAPES
                self.expect_more(grown, event, shapes[key])

    def _read_choice(self, given: object, at: At) -> LivePart | None:
        """Returns the part that it has added text to, if more could simply follow."""
        item = fields.as_mapping(given, at)
        self.reading.set_aside(item, CHOICE, at)
        if "usage" in item:  # Kimi's place for it
            self.life.tally.count(item)
        if item.get("error"):
            self.life.fail(read_failure(item), at=(at, "error"))
            return None
        # If one answer was asked for, every choice is a piece of it.
        index = 0 if self.reading.notes.one_answer else fields.count(item, "index", at)
        if index not in self._choices:
            stream = self.life.choice(index, at)
            if stream is None:
                return None
            self._choices[index] = ChoiceReader(stream, self.life)
        return self._choices[index].read(item, at)

    def close(self) -> None:
        for choice in self._choices.values():
            if self.life.failure is None:
                choice.close()
        super().close()


def _shape_key(item: Json) -> str:
    """The key in `_SHAPES` for a choice, if it brings one piece of text and nothing else that we read."""
    delta = item.get("delta")
    if not isinstance(delta, dict) or item.get("finish_reason") or item.get("logprobs"):
        return ""
    if delta.get("content") == {}:  # the one empty value that is text: JSON output that came parsed
        return ""
    found = ""
    for key, value in delta.items():
        if value and key in _CONTENT_KEYS:
            piece_key = _key_of_piece(key, value)
            if found or not piece_key:
                return ""
            found = piece_key
    if delta.get("reasoning_details"):
        return details.twin_key(delta) if found == "reasoning" else ""
    return found


def _key_of_piece(key: str, value: Any) -> str:
    """Empty unless this value of a delta is one piece of text."""
    if isinstance(value, str):
        return key if key in _SHAPES else ""
    if key == "tool_calls":
        return key if len(value) == 1 else ""
    match value:  # the part must have no third key, which could be another spelling of its text
        case [{"type": "thinking", "thinking": [{"text": str(text)}]}] if key == "content" and len(value[0]) == 2:
            return _IN_PART if text else ""
    return ""
