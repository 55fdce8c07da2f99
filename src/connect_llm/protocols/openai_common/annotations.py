"""Citations and log probabilities, which both formats attach to text."""

from collections.abc import Sequence
from math import isfinite
from typing import Final

from ...core import fields
from ...core.errors import invalid
from ...core.paths import At, Json
from ...ir.parts import Citation, Document, Logprob, WebPage
from ...ir.reading import Reading

_OMITTED: Final = "annotations_omitted"


def read_citations(holder: Json, offset: int, at: At, reading: Reading) -> list[Citation]:
    """The `annotations` of a text that starts at `offset` in its choice."""
    citations = []
    for annotation, where in fields.mappings(holder, "annotations", at):
        if citation := read_citation(annotation, offset, where, reading):
            citation.at = at  # a target that takes none loses them together
            citations.append(citation)
    return citations


def read_citation(annotation: Json, offset: int, at: At, reading: Reading) -> Citation | None:
    """Only an answer has a place for a citation, so one in a request's history is set aside."""
    if annotation.get("type") == "file_citation" and reading.is_answer:  # it has a place, and no span
        place = offset + fields.count(annotation, "index", at)
        return Citation(place, place, Document(fields.string(annotation, "filename", at)), "", at, _OMITTED)
    if annotation.get("type") != "url_citation" or not reading.is_answer:
        reading.set_aside_type(annotation.get("type"), at, _OMITTED)
        return None
    body = fields.mapping(annotation, "url_citation", at) or annotation  # Chat nests the fields; Responses does not
    page = WebPage(fields.string(body, "url", at), fields.string(body, "title", at))
    start, end = fields.count(body, "start_index", at), fields.count(body, "end_index", at)
    return Citation(offset + start, offset + end, page, "", at, _OMITTED)


def citation_fields(citation: Citation) -> Json:
    source = citation.source
    url = source.url if isinstance(source, WebPage) else ""
    return {"url": url, "title": source.title, "start_index": citation.start, "end_index": citation.end}


def read_logprobs(holder: Json, key: str, at: At) -> list[Logprob]:
    logprobs = []
    for entry, where in fields.mappings(holder, key, at):
        logprob = _read_token(entry, where)
        logprob.alternatives = [
            _read_token(other, place) for other, place in fields.mappings(entry, "top_logprobs", where)
        ]
        logprobs.append(logprob)
    return logprobs


def _read_token(entry: Json, at: At) -> Logprob:
    token, logprob, given = entry.get("token"), entry.get("logprob"), entry.get("bytes")
    if type(token) is not str or type(logprob) is not float or not isfinite(logprob):
        token, logprob = fields.string(entry, "token", at), fields.number(entry, "logprob", at)
    try:
        utf8 = bytes(given) if isinstance(given, list) else token.encode("utf-8", "replace")
    except (TypeError, ValueError):
        raise invalid((at, "bytes"), "expected an array of bytes") from None
    return Logprob(token, logprob or 0.0, utf8)


def write_logprobs(logprobs: Sequence[Logprob]) -> list[Json]:
    return [
        _write_token(entry) | {"top_logprobs": [_write_token(other) for other in entry.alternatives]}
        for entry in logprobs
    ]


def _write_token(entry: Logprob) -> Json:
    return {"token": entry.token, "logprob": entry.logprob, "bytes": list(entry.utf8)}
