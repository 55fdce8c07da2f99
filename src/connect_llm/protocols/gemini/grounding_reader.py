"""Reading what a candidate says of its sources: https://ai.google.dev/gemini-api/docs/google-search."""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Citation, Document, Hosted, HostedCall, HostedResult, Part, WebPage
from ...ir.reading import Reading
from ...ir.utf8 import Utf8Places, places_in
from .spelling import Keys, each

GROUNDING_KEYS: Final = frozenset({"groundingMetadata", "citationMetadata", "urlContextMetadata"})
_OMITTED: Final = "grounding_metadata_omitted"
_GROUNDING: Final = Keys(
    *("groundingChunks", "groundingSupports", "webSearchQueries", "retrievalMetadata"),
    codes=dict.fromkeys(
        ("searchEntryPoint", "imageSearchQueries", "retrievalQueries", "googleMapsWidgetContextToken"), _OMITTED
    ),
)
_INNER: Final = Keys(  # of all the smaller objects
    *("retrievedContext", "sourceUri", "groundingChunkIndices", "startIndex", "endIndex", "partIndex"),
    *("citationSources", "urlMetadata", "retrievedUrl", "urlRetrievalStatus"),
    *("web", "uri", "title", "domain", "segment", "text", "confidenceScores"),  # so that `camel` copies nothing
)
_CHUNK_KINDS: Final = ("web", "retrievedContext", "maps", "image")
_NEARBY: Final = 2000  # characters around its stated place in which we look for a segment's text
_LONGEST_NAME: Final = 4096  # of a source that each citation repeats; else output could grow as the square of input


class _Support:
    """A span, in UTF-8 bytes, and the sources of it."""

    def __init__(self, segment: Json, sources: list[WebPage | Document], at: At) -> None:
        self.start = fields.count(segment, "startIndex", at)
        self.end = fields.count(segment, "endIndex", at)
        self.part = fields.count(segment, "partIndex", at)
        self.text = fields.string(segment, "text", at)
        self.sources = sources
        self.at = at


class Grounding:
    """Gathers one candidate's metadata, which a stream spreads over its chunks."""

    def __init__(self, at: At, reading: Reading) -> None:
        self._at = at
        self._reading = reading
        self._queries: dict[str, None] = {}
        self._sources: list[WebPage | Document] = []
        self._supports: list[_Support] = []
        self._fetched: dict[str, bool] = {}  # by URL, whether it could be read
        self._shown: set[Hosted] = set()  # the tools whose work the candidate has among its parts too

    def see(self, part: Part) -> None:
        if isinstance(part, HostedCall):
            self._shown.add(part.tool)

    def take(self, candidate: Json) -> None:
        at = (self._at, "groundingMetadata")
        metadata = _GROUNDING.read(fields.mapping(candidate, "groundingMetadata", self._at), at, self._reading)
        self._queries.update(dict.fromkeys(filter(None, fields.strings(metadata, "webSearchQueries", at))))
        sources = [_read_chunk(_INNER.camel(chunk), where) for chunk, where in each(metadata, "groundingChunks", at)]
        is_repeat = sources[: len(self._sources)] == self._sources  # a stream gives only the new ones, or all again
        self._sources += sources[len(self._sources) :] if is_repeat else sources
        for support, where in each(metadata, "groundingSupports", at):
            indexes = fields.array(_INNER.camel(support), "groundingChunkIndices", where)
            known = {i: self._sources[i] for i in indexes if type(i) is int and 0 <= i < len(self._sources)}
            segment = _INNER.camel(fields.mapping(support, "segment", where))
            self._supports.append(_Support(segment, list(known.values()), where))
        for key in ("citations", "citationSources"):  # of text that the model recited; Vertex has the first name
            for recited, where in self._entries(candidate, "citationMetadata", key):
                if recited.get("uri") or recited.get("title"):
                    self._supports.append(_Support(recited, [_read_source(recited, where)], where))
        for page, where in self._entries(candidate, "urlContextMetadata", "urlMetadata"):
            status = fields.string(page, "urlRetrievalStatus", where)
            self._fetched[fields.string(page, "retrievedUrl", where)] = status.endswith("SUCCESS") or not status

    def _entries(self, candidate: Json, holder_key: str, key: str) -> list[tuple[Json, At]]:
        if holder_key not in candidate:
            return []
        holder = _INNER.camel(fields.mapping(candidate, holder_key, self._at))
        return [(_INNER.camel(entry), where) for entry, where in each(holder, key, (self._at, holder_key))]

    def is_empty(self) -> bool:
        return not (self._queries or self._sources or self._supports or self._fetched)

    def work(self) -> list[HostedCall | HostedResult]:
        """The searches and fetches, unless the candidate has them as parts."""
        work: list[HostedCall | HostedResult] = []
        if self._lists_pages():
            search, at = Hosted.WEB_SEARCH, (self._at, "groundingMetadata")
            pages = [source for source in self._sources if isinstance(source, WebPage)]
            work += [HostedCall(search, "", list(self._queries), at), HostedResult(search, "", at, pages)]
        if Hosted.WEB_FETCH in self._shown:
            return work
        for url, was_read in self._fetched.items():
            fetch, at = Hosted.WEB_FETCH, (self._at, "urlContextMetadata")
            result = HostedResult(fetch, "", at)
            if was_read:
                result.pages = [WebPage(url)]
            else:
                result.error = "url_not_accessible"
            work += [HostedCall(fetch, "", [url], at), result]
        return work

    def _lists_pages(self) -> bool:
        return bool(self._queries) and Hosted.WEB_SEARCH not in self._shown

    def citations(self, text: str | None, part_starts: dict[int, int]) -> list[Citation]:
        """`text` is the candidate's, if it has been kept. `part_starts` has the byte at which each part starts."""
        citations, places = [], places_in(text or "")
        seen: set[tuple[int, int, str, str]] = set()  # the span, title and URL of each citation
        cited: set[int] = set()  # the sources that have one, by identity
        for support in self._supports:
            offset = part_starts.get(support.part, 0)
            start, end = offset + support.start, offset + support.end
            if text is not None:
                start, end = _confirmed(start, end, support.text, text, places)
            else:
                self._reading.report("citation_approximated", self._at, "no search was expected, so spans count bytes")
            for source in support.sources:
                url = source.url if isinstance(source, WebPage) else ""
                if len(source.title) + len(url) > _LONGEST_NAME:
                    continue
                cited.add(id(source))
                if (identity := (start, end, source.title, url)) not in seen:
                    seen.add(identity)
                    citations.append(Citation(start, end if end > start else start, source, "", support.at, _OMITTED))
        lists_pages = self._lists_pages()
        for source in self._sources:
            if id(source) not in cited and not (lists_pages and isinstance(source, WebPage)):
                citations.append(Citation(0, 0, source, "", (self._at, "groundingMetadata"), _OMITTED))
        return citations


def _read_chunk(chunk: Json, at: At) -> WebPage | Document:
    for kind in _CHUNK_KINDS:
        if chunk.get(kind):
            return _read_source(_INNER.camel(fields.mapping(chunk, kind, at)), (at, kind))
    return _read_source(fields.mapping(chunk, "web", at), (at, "web"))


def _read_source(given: Json, at: At) -> WebPage | Document:
    url = fields.string(given, "uri", at) or fields.string(given, "sourceUri", at)
    title = fields.string(given, "title", at)
    return WebPage(url, title) if "://" in url else Document(title or url)


def _confirmed(byte_start: int, byte_end: int, words: str, text: str, places: Utf8Places) -> tuple[int, int]:
    """The span in code points. In recorded answers the offsets are sometimes a little off, and the words are right."""
    start = places.in_code_points(byte_start)
    if words:
        found = start
        if not text.startswith(words, start):
            found = text.find(words, max(0, start - _NEARBY), start + len(words) + _NEARBY)
        if found >= 0:
            return found, found + len(words)
    return start, places.in_code_points(byte_end)
