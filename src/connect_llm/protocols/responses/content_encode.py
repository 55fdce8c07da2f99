"""Writing items."""

from ...core.paths import Json
from ...ir.parts import Annotations, Call, File, Thought
from ..openai_common.annotations import citation_fields

_PREFIXES = {
    "message": "msg",
    "reasoning": "rs",
    "function_call": "fc",
    "custom_tool_call": "ctc",
    "tool_search_call": "tsc",
    "image_generation_call": "ig",
}


def encode_call(call: Call) -> Json:
    origin = call.origin
    if origin is None:
        return {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
    if origin.kind == "search":
        return {"type": "tool_search_call", "call_id": call.id, "execution": "client", "arguments": call.arguments}
    kind, key = ("custom_tool_call", "input") if origin.kind == "custom" else ("function_call", "arguments")
    item = {"type": kind, "call_id": call.id, "name": call.name, key: call.arguments}
    if origin.namespace:
        item["namespace"] = origin.namespace
    return item


def encode_thought(thought: Thought, as_summary: bool) -> Json:
    item: Json = {"type": "reasoning", "summary": []}
    if thought.text and as_summary:
        item["summary"] = [{"type": "summary_text", "text": thought.text}]
    elif thought.text:
        item["content"] = [{"type": "reasoning_text", "text": thought.text}]
    if thought.state is not None:
        item["encrypted_content"] = thought.state.data
        if thought.state.id:
            item["id"] = thought.state.id
    return item


def encode_output_text(text: str, annotations: Annotations | None = None) -> Json:
    part: Json = {"type": "output_text", "text": text, "annotations": []}
    if annotations is not None:
        part["annotations"] = [{"type": "url_citation", **citation_fields(cited)} for cited in annotations.citations]
        if annotations.logprobs:
            part["logprobs"] = annotations.logprobs
    return part


def encode_image(file: File) -> Json:
    item = {"type": "image_generation_call", "result": file.data}
    if file.mime in ("image/png", "image/jpeg", "image/webp"):
        item["output_format"] = file.mime.removeprefix("image/")
    return item


def identify(item: Json, response_id: str, index: int, status: str = "completed") -> Json:
    """Give an output item its status and, unless it has one, an id of at most 64 characters."""
    if "id" not in item:
        item["id"] = f"{_PREFIXES[item['type']]}_{response_id.removeprefix('resp_')[-48:]}_{index}"
    item["status"] = status
    return item
