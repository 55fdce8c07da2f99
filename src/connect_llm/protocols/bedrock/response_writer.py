"""Writing a response."""

from typing import Final
from urllib.parse import urlsplit

from ...answer.citations import citations_by_part
from ...core.conversion import Conversion
from ...core.counts import NO_COUNTS
from ...core.paths import Json
from ...ir.parts import Call, Citation, File, Native, Text, Thought, WebPage
from ...ir.response import FILTERED, LENGTH, STOP, TOOL_CALLS, Choice, Finish, Response
from .content_writer import write_call, write_file, write_thought
from .errors import write_error
from .usage import USAGE

_STOP_REASONS: Final = {STOP: "end_turn", TOOL_CALLS: "tool_use", LENGTH: "max_tokens", FILTERED: "content_filtered"}


def write_response(response: Response, job: Conversion) -> Json:
    if response.failure is not None:
        return write_error(response.failure).body
    choice = response.choices[0]
    message = {"role": "assistant", "content": _write_parts(choice, job)}
    return {"output": {"message": message}, **write_finish(choice.finish), **write_metadata(response)}


def _write_parts(choice: Choice, job: Conversion) -> list[Json]:
    blocks: list[Json] = []
    citations = citations_by_part(choice, job) if choice.citations else {}
    for index, part in enumerate(choice.parts):
        if type(part) is Text:
            blocks += _write_text(part.text, citations.get(index, []))
        elif type(part) is Call:
            blocks.append(write_call(part))
        elif type(part) is Thought:
            blocks.append(write_thought(part))
        elif type(part) is File:
            blocks.append(write_file(part))
        elif type(part) is Native:
            blocks.append(part.value)
    return blocks


def _write_text(text: str, citations: list[Citation]) -> list[Json]:
    """Citations follow their words, as Nova's do, so a client that reads only `text` blocks misses no word."""
    by_end: dict[int, list[Json]] = {}
    for citation in citations:
        end = citation.end if citation.start < citation.end else len(text)
        by_end.setdefault(end, []).append(write_citation(citation))
    blocks: list[Json] = []
    start = 0
    for end in sorted(by_end):
        blocks += [{"text": text[start:end]}, {"citationsContent": {"citations": by_end[end]}}]
        start = end
    return [*blocks, {"text": text[start:]}] if start < len(text) else blocks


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


def write_finish(finish: Finish) -> Json:
    if finish.stop_sequence is not None and finish.reason is STOP:
        return {"stopReason": "stop_sequence", "additionalModelResponseFields": {"stop_sequence": finish.stop_sequence}}
    return {"stopReason": finish.word or _STOP_REASONS[finish.reason]}


def write_metadata(response: Response) -> Json:
    """Clients require a latency, which no other format gives."""
    return {"usage": USAGE.object_for(response.usage or NO_COUNTS), "metrics": {"latencyMs": 0}}
