"""Citations. Claude's block holds the words that it supports. Nova's holds none, and follows them."""

from typing import Final
from urllib.parse import urlsplit

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Citation, Document, WebPage
from ...ir.reading import Reading, Shape
from .content_reader import read_texts

_CITATION: Final = Shape({"title", "source", "sourceContent", "location"})


def read_citation(given: Json, start: int, end: int, at: At, reading: Reading) -> Citation:
    reading.set_aside(given, _CITATION, at)
    web = fields.mapping(fields.mapping(given, "location", at), "web", (at, "location"))
    url = fields.string(web, "url", (at, "location", "web")) or fields.string(given, "source", at)
    title, quote = fields.string(given, "title", at), "".join(read_texts(given, "sourceContent", at, reading))
    source = WebPage(url, title) if url.startswith(("http://", "https://")) else Document(title or url)
    return Citation(start, end, source, quote, at, "citations_omitted")


def write_citation(citation: Citation) -> Json:
    source = citation.source
    written: Json = {"title": source.title} if source.title else {}
    if isinstance(source, WebPage):
        written["location"] = {"web": {"url": source.url, "domain": _domain(source.url)}}
    if citation.quote:
        written["sourceContent"] = [{"text": citation.quote}]
    return written


def _domain(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
