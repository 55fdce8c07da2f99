"""Claude Messages payloads."""

from collections.abc import Iterator, Sequence

from .content import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Answer, Json, Tool, deltas

MODEL = "claude-sonnet-4-5"

_USAGE = {
    "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
    "cache_creation_input_tokens": 0,
    "cache_read_input_tokens": CACHED_TOKENS,
    "output_tokens": OUTPUT_TOKENS,
}


def request(system: str, prompt: str, tools: Sequence[Tool] = (), image: str = "") -> Json:
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": image}}
    content = [{"type": "text", "text": prompt}, picture] if image else prompt
    body: Json = {
        "model": MODEL,
        "max_tokens": 4096,
        "system": [{"type": "text", "text": system}],
        "messages": [{"role": "user", "content": content}],
    }
    if tools:
        body["tools"] = [{"name": name, "description": text, "input_schema": schema} for name, text, schema in tools]
        body["tool_choice"] = {"type": "auto"}
    return body


def first_tool(body: Json) -> str:
    return body["tools"][0]["name"]


def append_exchange(body: Json, reply: Json, output: str) -> None:
    calls = [block for block in reply["content"] if block["type"] == "tool_use"]
    results = [{"type": "tool_result", "tool_use_id": call["id"], "content": output} for call in calls]
    body["messages"] += [{"role": "assistant", "content": reply["content"]}, {"role": "user", "content": results}]


def response(answer: Answer) -> Json:
    content: list[Json] = []
    if answer.reasoning:
        content.append({"type": "thinking", "thinking": answer.reasoning, "signature": answer.signature})
    if answer.text:
        content.append({"type": "text", "text": answer.text})
    content += [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in answer.calls
    ]
    return {**_head(answer), "content": content, **_stop(answer), "usage": _USAGE}


def stream(answer: Answer) -> Iterator[Json]:
    opening = {"content": [], "stop_reason": None, "stop_sequence": None, "usage": {**_USAGE, "output_tokens": 1}}
    yield {"type": "message_start", "message": {**_head(answer), **opening}}
    for index, (block, filling) in enumerate(_blocks(answer)):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in filling)
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": _stop(answer), "usage": _USAGE}
    yield {"type": "message_stop"}


def _blocks(answer: Answer) -> Iterator[tuple[Json, list[Json]]]:
    """Each block as it is announced, with the deltas that fill it."""
    if answer.reasoning:
        thoughts = [{"type": "thinking_delta", "thinking": piece} for piece in deltas(answer.reasoning)]
        signature = {"type": "signature_delta", "signature": answer.signature}
        yield {"type": "thinking", "thinking": "", "signature": ""}, [*thoughts, signature]
    if answer.text:
        yield {"type": "text", "text": ""}, [{"type": "text_delta", "text": piece} for piece in deltas(answer.text)]
    for call in answer.calls:
        fragments = [{"type": "input_json_delta", "partial_json": piece} for piece in deltas(call.arguments_text)]
        yield {"type": "tool_use", "id": call.id, "name": call.name, "input": {}}, fragments


def _head(answer: Answer) -> Json:
    return {"id": f"msg_{answer.number:024d}", "type": "message", "role": "assistant", "model": MODEL}


def _stop(answer: Answer) -> Json:
    return {"stop_reason": "tool_use" if answer.calls else "end_turn", "stop_sequence": None}
