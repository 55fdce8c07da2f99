"""Writing citations and the blocks of hosted tools, and taking them out of a request that goes to Claude itself.

Claude refuses an `encrypted_content` or an `encrypted_index` that it did not issue, so ours are marked.
"""

from bisect import bisect_left
from itertools import pairwise
from typing import Final

from ...core.conversion import Conversion
from ...core.fields import dicts_in
from ...core.paths import At, Json
from ...ir.hosted_work import OUR_MARK, is_ours
from ...ir.parts import Citation, Hosted, HostedCall, HostedResult, WebPage
from ..common.copied import quiet_reading, retold
from .hosted_reader import read_hosted

HOSTED_TYPES: Final = ("server_tool_use", *(f"{tool}_tool_result" for tool in Hosted))  # that we write
_INPUT_KEYS: Final = {Hosted.WEB_SEARCH: "query", Hosted.WEB_FETCH: "url", Hosted.CODE: "code"}


def write_hosted(part: HostedCall | HostedResult) -> Json:
    id, name = f"srvtoolu_{part.id}", part.tool.value
    if isinstance(part, HostedCall):
        given = {_INPUT_KEYS[part.tool]: "; ".join(part.inputs)}
        return {"type": "server_tool_use", "id": id, "name": name, "input": given}
    return {"type": f"{name}_tool_result", "tool_use_id": id, "content": _write_outcome(part)}


def _write_outcome(result: HostedResult) -> Json | list[Json]:
    if result.tool is Hosted.CODE:
        printed = {"stdout": result.output, "stderr": result.error, "return_code": 1 if result.error else 0}
        return {"type": "code_execution_result", **printed, "content": []}
    if result.error:
        return {"type": f"{result.tool}_tool_result_error", "error_code": "unavailable"}
    if result.tool is Hosted.WEB_SEARCH:
        return list(map(_write_page, result.pages))
    page = result.pages[0] if result.pages else WebPage("")
    source = {"type": "text", "media_type": "text/plain", "data": result.output}
    document = {"type": "document", "source": source, "title": page.title or None}
    return {"type": "web_fetch_result", "url": page.url, "content": document}


def _write_page(page: WebPage) -> Json:
    title = page.title or page.url
    return {"type": "web_search_result", "url": page.url, "title": title, "encrypted_content": OUR_MARK}


def write_citation(citation: Citation) -> Json:
    source = citation.source
    if isinstance(source, WebPage):
        page = {"url": source.url, "title": source.title, "encrypted_index": OUR_MARK}
        return {"type": "web_search_result_location", "cited_text": citation.quote, **page}
    nowhere = {"document_index": 0, "start_char_index": 0, "end_char_index": 0, "file_id": OUR_MARK}
    return {"type": "char_location", "cited_text": citation.quote, "document_title": source.title, **nowhere}


def write_cited_text(text: str, citations: list[Citation], may_split: bool) -> list[Json]:
    """A citation is about its whole block, so the text is cut at the spans. One with no span goes on the last block."""
    spans = [citation for citation in citations if may_split and citation.start < citation.end]
    cuts, last = [0], len(text.rstrip())
    for before, place in pairwise([0, *sorted({place for span in spans for place in (span.start, span.end)})]):
        if place < last and text[before:place].strip():  # Claude takes no blank block back
            cuts.append(place)
    ends = [*cuts[1:], len(text)]
    blocks: list[Json] = [{"type": "text", "text": text[start:end]} for start, end in zip(cuts, ends, strict=True)]
    for citation in citations:
        block = blocks[bisect_left(ends, citation.end) if citation.start < citation.end else -1]
        block.setdefault("citations", []).append(write_citation(citation))
    return blocks


def disown(block: Json, at: At, job: Conversion) -> None:
    """Change a block of history in place, if we made it up."""
    if is_ours(block.get("id") or block.get("tool_use_id")) and (part := read_hosted(block, at, quiet_reading(job))):
        mark = {"cache_control": block["cache_control"]} if "cache_control" in block else {}
        block.clear()
        block.update(type="text", text=retold([part], at, job), **mark)
    elif any(is_ours(each.get("encrypted_index") or each.get("file_id")) for _, each in dicts_in(block, "citations")):
        del block["citations"]
        job.report("citations_omitted", (at, "citations"), "Claude takes back only the citations that it issued")
