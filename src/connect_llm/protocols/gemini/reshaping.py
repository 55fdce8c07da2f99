"""Between a stream and a response in this same format, with every field kept."""

from collections.abc import Iterator

from ...core.conversion import Conversion
from ...core.fields import count, dicts_in, object_at
from ...core.paths import ROOT, Json
from ...ir.response import Response
from ...ir.stream import Buffer, StreamWriter
from ..common.joiner import Joiner
from .spelling import CALL_KEYS, spellings
from .wire import FINISH_REASONS

_USAGE_KEYS = spellings("usageMetadata")
_NAME_KEYS = spellings("responseId", "modelVersion")
# The keys that are not simply taken from the latest chunk that has them.
_ANSWER_SKIPS = _USAGE_KEYS | _NAME_KEYS | {"candidates"}
_CANDIDATE_SKIPS = spellings("index", "content", "finishReason", "logprobsResult", "citationMetadata")
_CITATION_KEYS = spellings("citationMetadata")  # a chunk has only the new ones, so they add up
_FEEDBACK_KEYS = spellings("promptFeedback")
_FINISH_KEYS = spellings("finishReason")
_PLAIN_KEYS = frozenset({"text", "thought"})
_CANDIDATE_COST = 500  # against the buffer's limit


class GeminiJoiner(Joiner):
    def __init__(self, job: Conversion, buffer: Buffer) -> None:
        super().__init__(job, buffer)
        self.candidates: dict[int, Json] = {}  # by index, the fields of each but its content
        self.parts: dict[int, list[Json]] = {}  # by the same index

    def feed(self, event: Json) -> None:
        self.keep_fields(self.fields, event, _ANSWER_SKIPS)
        for _, item in dicts_in(event, "candidates"):
            index = count(item, "index", ROOT)
            if index not in self.candidates:
                self.buffer.hold(_CANDIDATE_COST)
                self.candidates[index], self.parts[index] = {}, []
            candidate = self.candidates[index]
            self.keep_fields(candidate, item, _CANDIDATE_SKIPS)
            for key in _CITATION_KEYS.intersection(item):
                known = candidate.setdefault("citationMetadata", {})
                for name, citations in object_at(item, key).items():
                    if isinstance(citations, list):
                        self.extend(known, name, citations)
            for _, part in dicts_in(item.get("content") or {}, "parts"):
                self._add_part(self.parts[index], part)

    def _add_part(self, parts: list[Json], part: Json) -> None:
        """Only plain texts are joined: Google says never to merge a signed part with another."""
        last = parts[-1] if parts else {}
        if _is_plain(part) and _is_plain(last) and part.get("thought") == last.get("thought"):
            self.append(last, "text", part["text"])
        elif not (_is_plain(part) and part["text"] == ""):
            parts.append(self.kept(part))

    def restore(self, answer: Json) -> None:
        """The chunks' own parts go back, unless the reader has put a call together from pieces or dropped a repeat."""
        for written in answer["candidates"]:
            written.update(self.candidates.get(written["index"], {}))
            parts = self.parts.get(written["index"])
            if parts and _outline(parts) == _outline(written["content"]["parts"]):
                written["content"]["parts"] = parts
        if "createTime" in self.fields:  # the writer's has whole seconds
            answer["createTime"] = self.fields["createTime"]


def _outline(parts: list[Json]) -> list[object]:
    """The text and the calls of some parts, for comparing."""
    text = "".join([part["text"] for part in parts if isinstance(part.get("text"), str)])
    calls = [part[key] for part in parts for key in CALL_KEYS if isinstance(part.get(key), dict)]
    return [text, *([call.get("name"), call.get("args") or {}, call.get("willContinue") or False] for call in calls)]


def _is_plain(part: Json) -> bool:
    return isinstance(part.get("text"), str) and _PLAIN_KEYS.issuperset(part)


def split_answer(body: Json, read: Response, writer: StreamWriter) -> Iterator[Json]:
    """A response has the shape of a chunk. It needs only a finish reason, which tells clients that it is whole."""
    skipped = _NAME_KEYS if writer.include_usage else _NAME_KEYS | _USAGE_KEYS
    chunk = {key: value for key, value in body.items() if key not in skipped}
    if not chunk.get("candidates") and _FEEDBACK_KEYS.isdisjoint(chunk):
        chunk["candidates"] = [{"content": {"role": "model", "parts": [{"text": ""}]}}]
    for index, candidate in dicts_in(chunk, "candidates"):
        if not any(map(candidate.get, _FINISH_KEYS)):
            candidate["finishReason"] = FINISH_REASONS.get(read.choices[index].finish.reason, "STOP")
    yield chunk | {"responseId": read.head.id, "modelVersion": read.head.model}
