"""Reading a response. It has no id, and does not name its model."""

from typing import Final

from ...core import fields
from ...core.paths import ROOT, At, Json
from ...ir.parts import Citation, Document, Text, WebPage
from ...ir.reading import Reading, Shape
from ...ir.response import Choice, Finish, Head, Response
from ..common.finishes import read_finish_word
from .content_reader import kind_of, read_block, read_texts

_OWN_FIELDS: Final = "additionalModelResponseFields"
ENDING: Final = Shape(  # a stream spreads these over `messageStop` and `metadata`
    (
        *("output", "stopReason", "usage", "metrics", "performanceConfig", "serviceTier", _OWN_FIELDS),
        "p",  # pads an event
        "ResponseMetadata",  # boto3 adds it
    )
)
_OWN: Final = Shape({"stop_sequence", "delta"})
_OUTPUT: Final = Shape({"message"})
_MESSAGE: Final = Shape({"role", "content"})
_CITED: Final = Shape({"content", "citations"})
_CITATION: Final = Shape({"title", "source", "sourceContent", "location"})


def read_response(payload: Json, reading: Reading) -> Response:
    output, at = fields.required_mapping(payload, "output", ROOT), ("output", "message")
    message = fields.mapping(output, "message", "output")
    reading.set_aside(output, _OUTPUT, "output")
    reading.set_aside(message, _MESSAGE, at)
    choice = Choice([], read_finish(payload, ROOT, reading))
    start = end = 0  # of the latest text
    for block, block_at in fields.mappings(message, "content", at):
        kind = kind_of(block, block_at, reading)
        cited, cited_at = fields.mapping(block, "citationsContent", block_at), (block_at, kind)
        if kind == "citationsContent":
            reading.set_aside(cited, _CITED, cited_at)
            if text := "".join(read_texts(cited, "content", cited_at, reading)):
                choice.parts.append(Text(text))
        else:
            part = read_block(kind, block, block_at, reading)
            choice.parts.append(part)
            text = part.text if type(part) is Text else ""
        if text:
            start, end = end, end + len(text)
        if cited:
            for citation, citation_at in fields.mappings(cited, "citations", cited_at):
                choice.citations.append(read_citation(citation, start, end, citation_at, reading))
    return Response(Head("", ""), [choice])


def read_citation(given: Json, start: int, end: int, at: At, reading: Reading) -> Citation:
    """Claude's block holds the words that a citation supports. Nova's holds none, and follows them."""
    reading.set_aside(given, _CITATION, at)
    web = fields.mapping(fields.mapping(given, "location", at), "web", (at, "location"))
    url = fields.string(web, "url", (at, "location", "web")) or fields.string(given, "source", at)
    title, quote = fields.string(given, "title", at), "".join(read_texts(given, "sourceContent", at, reading))
    source = WebPage(url, title) if url.startswith(("http://", "https://")) else Document(title or url)
    return Citation(start, end, source, quote, at, "citations_omitted")


def read_finish(holder: Json, at: At, reading: Reading) -> Finish:
    """`holder` is a response or a `messageStop`. In a stream, Claude's stop sequence lies one level deeper."""
    reading.set_aside(holder, ENDING, at)
    own, own_at = holder.get(_OWN_FIELDS) or {}, (at, _OWN_FIELDS)
    if not isinstance(own, dict):  # Converse types it as any JSON value
        reading.set_aside_key(_OWN_FIELDS, at)
        own = {}
    reading.set_aside(own, _OWN, own_at)
    sequence = fields.string(fields.mapping(own, "delta", own_at) or own, "stop_sequence", own_at) or None
    return read_finish_word(fields.string(holder, "stopReason", at), (at, "stopReason"), sequence)
