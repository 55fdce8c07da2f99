"""Writing the items that requests and answers share."""

from collections.abc import Sequence
from typing import Final

from ...core.paths import Json
from ...ir.parts import Call, Citation, Document, File, Inline, Logprob, State, Thought, ToolKind
from ..openai_common.annotations import citation_fields, write_logprobs
from .client_tools import CLIENT_TOOLS, write_client_call
from .wire import PARAGRAPH

_ID_PREFIXES: Final = {
    "message": "msg",
    "reasoning": "rs",
    "compaction": "cmp",
    "function_call": "fc",
    "custom_tool_call": "ctc",
    "tool_search_call": "tsc",
    "shell_call": "sh",
    "local_shell_call": "lsh",
    "apply_patch_call": "apc",
    "image_generation_call": "ig",
}


def write_message(content: list[Json], phase: State | None) -> Json:
    item: Json = {"type": "message", "role": "assistant", "content": content}
    if phase is not None:
        item["phase"] = phase.data
    return item


def write_output_text(text: str, citations: Sequence[Citation] = (), logprobs: Sequence[Logprob] = ()) -> Json:
    """The places of `citations` count from the start of this text."""
    part: Json = {"type": "output_text", "text": text, "annotations": []}
    if citations:
        part["annotations"] = [write_citation(citation) for citation in citations]
    if logprobs:
        part["logprobs"] = write_logprobs(logprobs)
    return part


def write_citation(citation: Citation) -> Json:
    if isinstance(citation.source, Document):
        return {"type": "file_citation", "file_id": "", "filename": citation.source.title, "index": citation.end}
    return {"type": "url_citation", **citation_fields(citation)}


def write_refusal(text: str) -> Json:
    return {"type": "refusal", "refusal": text}


def write_call(call: Call) -> Json:
    key = call.key
    if key is None:
        return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
    if key.kind is ToolKind.BUILT_IN:
        if key.name in CLIENT_TOOLS:
            return write_client_call(call)
        return {"type": "tool_search_call", "call_id": call.id, "execution": "client", "arguments": call.arguments}
    kind, field = ("custom_tool_call", "input") if key.kind is ToolKind.CUSTOM else ("function_call", "arguments")
    item = {"type": kind, "call_id": call.id, "name": call.name, field: call.arguments}
    if key.namespace:
        item["namespace"] = key.namespace
    return item


def write_thought(thought: Thought, as_summary: bool) -> Json:
    item: Json = {"type": "reasoning", "summary": []}
    if thought.text and as_summary:
        item["summary"] = [{"type": "summary_text", "text": text} for text in _summary_parts(thought)]
    elif thought.text:
        item["content"] = [{"type": "reasoning_text", "text": thought.text}]
    if thought.state is not None:
        item["encrypted_content"] = thought.state.data
        if thought.state.item_id:
            item["id"] = thought.state.item_id
    return item


def _summary_parts(thought: Thought) -> list[str]:
    """The summary as its issuer divided it, if the text is still the same."""
    text, start, parts = thought.text, 0, []
    for length in thought.state.summary_lengths if thought.state else ():
        parts.append(text[start : start + length])
        start += length + len(PARAGRAPH)
    return parts if all(parts) and PARAGRAPH.join(parts) == text else [text]


def write_image(file: File) -> Json:
    item = {"type": "image_generation_call", "result": file.source.base64 if isinstance(file.source, Inline) else ""}
    if file.mime in ("image/png", "image/jpeg", "image/webp"):
        item["output_format"] = file.mime.removeprefix("image/")
    return item


def new_item_id(item_type: str, response_id: str, index: int) -> str:
    """It has at most 64 characters, so that it can come back in a request."""
    return f"{_ID_PREFIXES.get(item_type, 'item')}_{response_id.removeprefix('resp_')[-48:]}_{index}"
