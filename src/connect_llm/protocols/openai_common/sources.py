"""Lists of web pages: those that Perplexity and xAI give beside an answer, and those that a hosted tool found."""

from typing import Final

from ...core import fields
from ...core.paths import ROOT, At, Json
from ...ir.parts import Citation, WebPage
from ...ir.response import Choice

SOURCE_KEYS: Final = ("citations", "search_results")


def add_sources(payload: Json, choice: Choice) -> None:
    """For a whole answer. Its text cites them by number, so their order counts."""
    cited = {each.source.url: each.source for each in choice.citations if isinstance(each.source, WebPage)}
    choice.citations += read_sources(payload, cited)


def read_sources(payload: Json, known: dict[str, WebPage]) -> list[Citation]:
    """Those that are not yet `known`, since each chunk of a stream repeats the list. None has a span."""
    citations = []
    for key in SOURCE_KEYS:
        for index, given in enumerate(fields.array(payload, key, ROOT)):
            at = (key, index)
            entry = {"url": given} if isinstance(given, str) else fields.as_mapping(given, at)
            url, title = fields.string(entry, "url", at), fields.string(entry, "title", at)
            if url in known:
                known[url].title = known[url].title or title
            elif url:
                known[url] = WebPage(url, title)
                citations.append(Citation(0, 0, known[url], "", key, "citations_omitted"))
    return citations


def read_pages(holder: Json, key: str, at: At) -> list[WebPage]:
    """Those that a hosted tool found. An entry may also be a feed, such as the weather, which has no address."""
    found = ((page, where) for page, where in fields.mappings(holder, key, at) if page.get("url"))
    return [WebPage(fields.string(page, "url", where), fields.string(page, "title", where)) for page, where in found]
