"""OpenAI Responses payloads."""

from collections.abc import Iterator, Sequence

from .content import CACHED_TOKENS, CREATED, INPUT_TOKENS, OUTPUT_TOKENS, Answer, Json, Tool, deltas

MODEL = "gpt-5.5"

_USAGE = {
    "input_tokens": INPUT_TOKENS,
    "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
    "output_tokens": OUTPUT_TOKENS,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
}


def request(system: str, prompt: str, tools: Sequence[Tool] = (), image: str = "") -> Json:
    content = [{"type": "input_text", "text": prompt}]
    if image:
        content.append({"type": "input_image", "image_url": f"data:image/png;base64,{image}", "detail": "auto"})
    items = [{"type": "message", "role": "user", "content": content}]
    body: Json = {"model": MODEL, "instructions": system, "input": items, "max_output_tokens": 4096, "store": False}
    if tools:
        body["tools"] = [
            {"type": "function", "name": name, "description": text, "parameters": schema, "strict": False}
            for name, text, schema in tools
        ]
        body["tool_choice"] = "auto"
    return body


def first_tool(body: Json) -> str:
    return next(tool["name"] for tool in body["tools"] if tool["type"] == "function")


def append_exchange(body: Json, reply: Json, output: str) -> None:
    calls = [item for item in reply["output"] if item["type"] == "function_call"]
    results = [{"type": "function_call_output", "call_id": call["call_id"], "output": output} for call in calls]
    body["input"] += [*reply["output"], *results]


def response(answer: Answer) -> Json:
    output: list[Json] = []
    if answer.reasoning:
        summary = [{"type": "summary_text", "text": answer.reasoning}]
        item_id = f"rs_{answer.number:048d}"
        output.append({"id": item_id, "type": "reasoning", "summary": summary, "encrypted_content": answer.signature})
    if answer.text:
        content = [{"type": "output_text", "text": answer.text, "annotations": []}]
        item_id = f"msg_{answer.number:048d}"
        output.append(
            {"id": item_id, "type": "message", "status": "completed", "role": "assistant", "content": content}
        )
    for call in answer.calls:
        fields = {"call_id": call.id, "name": call.name, "arguments": call.arguments_text}
        output.append({"id": f"fc_{call.id}", "type": "function_call", "status": "completed", **fields})
    return {
        "id": f"resp_{answer.number:048d}",
        "object": "response",
        "created_at": CREATED,
        "status": "completed",
        "error": None,
        "incomplete_details": None,
        "model": MODEL,
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": _USAGE,
    }


def stream(answer: Answer) -> Iterator[Json]:
    for number, (kind, fields) in enumerate(_events(response(answer))):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _events(whole: Json) -> Iterator[tuple[str, Json]]:
    opening = {"response": {**whole, "status": "in_progress", "output": [], "usage": None}}
    yield "created", opening
    yield "in_progress", opening
    for index, item in enumerate(whole["output"]):
        empty, filling = _ITEMS[item["type"]]
        yield "output_item.added", {"output_index": index, "item": {**item, **empty}}
        for kind, fields in filling(item):
            yield kind, {"item_id": item["id"], "output_index": index, **fields}
        yield "output_item.done", {"output_index": index, "item": item}
    yield "completed", {"response": whole}


def _text_events(
    part: Json, part_kind: str, text_kind: str, place: Json, **extra: object
) -> Iterator[tuple[str, Json]]:
    yield f"{part_kind}.added", {**place, "part": {**part, "text": ""}}
    yield from ((f"{text_kind}.delta", {**place, "delta": piece, **extra}) for piece in deltas(part["text"]))
    yield f"{text_kind}.done", {**place, "text": part["text"], **extra}
    yield f"{part_kind}.done", {**place, "part": part}


def _reasoning_events(item: Json) -> Iterator[tuple[str, Json]]:
    return _text_events(item["summary"][0], "reasoning_summary_part", "reasoning_summary_text", {"summary_index": 0})


def _message_events(item: Json) -> Iterator[tuple[str, Json]]:
    return _text_events(item["content"][0], "content_part", "output_text", {"content_index": 0}, logprobs=[])


def _call_events(item: Json) -> Iterator[tuple[str, Json]]:
    yield from (("function_call_arguments.delta", {"delta": piece}) for piece in deltas(item["arguments"]))
    yield "function_call_arguments.done", {"arguments": item["arguments"]}


# Per item type: the fields that are still empty when it is announced, and the events that fill it.
_ITEMS = {
    "reasoning": ({"summary": [], "encrypted_content": None}, _reasoning_events),
    "message": ({"status": "in_progress", "content": []}, _message_events),
    "function_call": ({"status": "in_progress", "arguments": ""}, _call_events),
}
