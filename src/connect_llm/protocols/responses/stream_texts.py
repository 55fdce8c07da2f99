"""The text of a stream's messages and reasoning items, each piece of which must pass just once."""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Native, Refusal, State, Text, WebPage
from ...ir.reading import Reading
from ...ir.stream import LiveText
from ...stream.choice import REFUSAL, SUMMARY, TEXT, THOUGHT, TextKind
from ...stream.lifecycle import Lifecycle
from ..openai_common.annotations import read_citation, read_logprobs
from .content_reader import read_encrypted, read_part, read_thought
from .items import Item, Items, Progress, report_mismatch
from .wire import PARAGRAPH

_OPENING_LENGTH: Final = 40  # of the start of a text, which is all that we keep to know it again


class TextReader:
    def __init__(self, life: Lifecycle, items: Items, reading: Reading) -> None:
        self.life = life
        self.items = items
        self.reading = reading
        self.current_item: Item | None = None  # the item that had the latest text
        self.current = Progress(TEXT, 0)  # and its part that had it
        self.growing: LiveText | None = None  # that text, while repeated deltas may add to it without us
        self.counted_size = 0  # its size when we last saw it
        self.cited: dict[str, WebPage] = {}  # by URL

    def _catch_up(self) -> None:
        """Count the deltas that have skipped the reader since the last one that it read."""
        if self.growing is not None:
            self.current.size += self.growing.size - self.counted_size
            self.growing = None

    def take_delta(self, item: Item, kind: TextKind, index: int, text: str) -> LiveText | None:
        """Returns the live text if the next delta could simply follow."""
        self._catch_up()
        progress = self._turn_to(item, kind, index)
        progress.size += len(text)
        progress.opening = progress.opening or text[:_OPENING_LENGTH]
        live = self.growing = self.life.first().text(kind, text, "delta")
        self.counted_size = 0 if live is None else live.size
        return live

    def take_whole_text(self, item: Item, kind: TextKind, index: int, text: str, at: At) -> None:
        self._catch_up()
        progress = item.parts_of(kind).get(index)
        if not text or (progress is not None and len(text) <= progress.size):
            return
        if progress is None or (progress is self.current and text.startswith(progress.opening)):
            progress = self._turn_to(item, kind, index)
            self.life.first().text(kind, text[progress.size :], at)
            progress.size, progress.opening = len(text), text[:_OPENING_LENGTH]
        elif len(text.strip()) > progress.size:
            report_mismatch(at, self.reading)

    def _turn_to(self, item: Item, kind: TextKind, index: int) -> Progress:
        """The text that follows belongs to this part of this item. The parts of one reasoning item are joined."""
        stream, parts = self.life.first(), item.parts_of(kind)
        progress = parts.get(index) or parts.setdefault(index, Progress(kind, stream.text_length()))
        if progress is self.current:
            return progress
        goes_on = item is self.current_item and kind is self.current.kind
        if goes_on and kind is SUMMARY:
            stream.text(SUMMARY, PARAGRAPH, "delta")
        elif not (goes_on and kind is THOUGHT):
            stream.end_text()
        self.current_item, self.current = item, progress
        if item.phase is not None and kind is TEXT:
            stream.open_text(TEXT, item.phase.at, item.phase)
            item.phase = None
        return progress

    def end_message(self, item: Item, given: Json, at: At) -> None:
        content, seen = fields.array(given, "content", at), list(item.content)
        # Bedrock numbers parts across items, so an index can be past the content's end. Then only their order counts.
        highest = max(seen) if seen else 0
        shift = highest if highest >= len(content) else 0
        for position, part in enumerate(content):
            index = seen[position] if shift and position < len(seen) else shift + position
            self.take_whole_part(item, index, part, (at, "content", position))
        if item is self.current_item:
            self.life.first().end_text()

    def take_whole_part(self, item: Item, index: int, given: object, at: At) -> None:
        given = fields.as_mapping(given, at)
        is_new = index not in item.content
        part = read_part(given, at, self.reading)
        if isinstance(part, Native):  # among an answer's parts it would pass for an item
            self.reading.aside.append(part)
        elif isinstance(part, (Text, Refusal)):
            self.take_whole_text(item, TEXT if isinstance(part, Text) else REFUSAL, index, part.text, at)
        if isinstance(part, Text) and (progress := item.content.get(index)):
            self._cite_rest(progress, given, at)
            if is_new and given.get("logprobs"):
                self.life.first().logprobs(read_logprobs(given, "logprobs", at), at)

    def take_late_annotations(self, item: Item, given: Json, at: At) -> None:
        """Those that only the final response has."""
        for index, part in fields.dicts_in(given, "content"):
            if progress := item.content.get(index):
                self._cite_rest(progress, part, (at, "content", index))

    def _cite_rest(self, progress: Progress, part: Json, at: At) -> None:
        if part.get("annotations"):
            for annotation, where in fields.mappings(part, "annotations", at)[progress.annotations :]:
                self._cite(progress, annotation, where)

    def take_annotation(self, item: Item, index: int, annotation: Json) -> None:
        """One that comes before its text is taken later, from the finished part."""
        if progress := item.content.get(index, self.current if item is self.current_item else None):
            self._cite(progress, annotation, "annotation")

    def _cite(self, progress: Progress, annotation: Json, at: At) -> None:
        progress.annotations += 1
        if citation := read_citation(annotation, progress.offset, at, self.reading):
            self.life.first().cite(citation)
            if isinstance(citation.source, WebPage):
                self.cited[citation.source.url] = citation.source

    def end_reasoning(self, item: Item, given: Json, at: At) -> None:
        if item.content or item.summary:
            summary = fields.dicts_in(given, "summary")
            if self.current.kind is SUMMARY and len(summary) > len(item.content) + len(item.summary):
                for index, part in summary:
                    self.take_whole_text(item, SUMMARY, index, fields.string(part, "text", at), at)
            self.end_thought(item, read_encrypted(given, at, self.reading), at)
        elif thought := read_thought(given, at, self.reading):
            self.take_whole_text(item, SUMMARY if thought.summary else THOUGHT, 0, thought.text, at)
            self.end_thought(item, thought.state, at)

    def end_thought(self, item: Item, state: State | None, at: At) -> None:
        stream = self.life.first()
        item.has_state = state is not None
        if item is self.current_item and stream.kind in (THOUGHT, SUMMARY):
            stream.end_thought(state, at)
        elif state is not None:
            state.late = item.done or bool(item.content or item.summary) or self.items.all[-1] is not item
            stream.end_text()
            stream.end_thought(state, at)
