import json
import re

from .parts import (
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    TOOL_SCHEMA,
    Call,
    Result,
    Text,
    Thought,
    halves,
    in_order,
    only,
    text_in,
    weave_calls,
)

NAME, MODEL, HISTORY = "openai_responses", "gpt-5.4", "input"


def request(history, tools=("weather",)):
    declared = [{"type": "function", "name": name, "parameters": TOOL_SCHEMA, "strict": False} for name in tools]
    return {"model": MODEL, "max_output_tokens": 8000, "store": False, "tools": declared, "input": history}


def say(text, role="user"):
    return [{"role": role, "content": text}]


def results(answered):
    return [{"type": "function_call_output", "call_id": call.id, "output": text} for call, text in answered]


def turn(parts):
    return [_item(number, part) for number, part in enumerate(parts)]


def _item(number, part):
    if isinstance(part, Thought):
        summary = [{"type": "summary_text", "text": part.text}] if part.text else []
        state = {"encrypted_content": part.state} if part.state else {}
        return {"type": "reasoning", "id": f"rs_{number}", "summary": summary, **state}
    if isinstance(part, Text):
        content = [{"type": "output_text", "text": part.text, "annotations": []}]
        return {
            "type": "message",
            "id": f"msg_{number}",
            "status": "completed",
            "role": "assistant",
            "content": content,
        }
    call = {"call_id": part.id, "name": part.name, "arguments": json.dumps(part.arguments)}
    return {"type": "function_call", "id": f"fc_{number}", "status": "completed", **call}


def response(turn):
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}
    head = {"id": "resp_1", "object": "response", "created_at": 1700000000, "model": MODEL}
    return head | {"status": "completed", "output": turn, "usage": usage}


def turn_of(response):
    return response["output"]


def ending(response):
    return response["status"], response["usage"]["input_tokens"], response["usage"]["output_tokens"]


def stream(response, cut=halves, weave=in_order):
    opening = response | {"status": "in_progress", "output": [], "usage": None}
    lanes = [(item["type"] == "function_call", _lane(i, item, cut)) for i, item in enumerate(response["output"])]
    events = [
        _event("created", response=opening),
        _event("in_progress", response=opening),
        *weave_calls(lanes, weave),
        _event("completed", response=response),
    ]
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def _event(name, **fields):
    return {"type": f"response.{name}", **fields}


def _lane(index, item, cut):
    at = {"item_id": item["id"], "output_index": index}
    if item["type"] == "function_call":
        opened = item | {"arguments": "", "status": "in_progress"}
        body = [_event("function_call_arguments.delta", **at, delta=piece) for piece in cut(item["arguments"])]
        body.append(_event("function_call_arguments.done", **at, arguments=item["arguments"]))
    elif item["type"] == "message":
        opened = item | {"content": [], "status": "in_progress"}
        body = _texts(item["content"], at, "content_index", "content_part", "output_text", cut)
    else:
        opened = {"type": "reasoning", "id": item["id"], "summary": []}
        body = _texts(item["summary"], at, "summary_index", "reasoning_summary_part", "reasoning_summary_text", cut)
    return [
        _event("output_item.added", output_index=index, item=opened),
        *body,
        _event("output_item.done", output_index=index, item=item),
    ]


def _texts(parts, item_at, index_key, part_name, text_name, cut):
    events = []
    for index, part in enumerate(parts):
        at = item_at | {index_key: index}
        text_at = at | {"logprobs": []} if text_name == "output_text" else at
        events.append(_event(f"{part_name}.added", **at, part=part | {"text": ""}))
        events += [_event(f"{text_name}.delta", **text_at, delta=piece) for piece in cut(part["text"])]
        events += [
            _event(f"{text_name}.done", **text_at, text=part["text"]),
            _event(f"{part_name}.done", **at, part=part),
        ]
    return events


def is_end(event):
    return event["type"] in ("response.completed", "response.incomplete")


def is_error(event):
    return event["type"] == "response.failed"


def fold(events):
    assert [event["sequence_number"] for event in events] == list(range(len(events)))
    created, _, *body, last = events
    assert created["type"] == "response.created" and is_end(last)
    spelled, done = {}, {}
    for event in body:
        index = event["output_index"]
        assert index not in done
        if event["type"] == "response.output_item.added":
            assert index == len(spelled)
            spelled[index] = ""
        elif event["type"] == "response.output_item.done":
            item = done[index] = event["item"]
            assert spelled[index] == item.get("arguments", text_in(item.get("summary") or item.get("content")))
        else:
            spelled[index] += event.get("delta", "")
    assert last["response"]["output"] == [done[index] for index in spelled]
    return last["response"]


def read(history):
    parts = []
    for item in history:
        if "role" in item:
            parts.append(Text(text_in(item["content"]), item["role"]))
        elif item["type"] == "reasoning":
            parts.append(Thought(text_in(item["summary"])))
        elif item["type"] == "function_call":
            parts.append(Call(item["name"], json.loads(item["arguments"]), item["call_id"]))
        else:
            parts.append(Result(text_in(item["output"]), item["call_id"]))
    return parts


def check_request(request):
    items, waiting = request["input"], []
    assert request["store"] is False and all("strict" in tool for tool in request["tools"])
    for item, following in zip(items, [*items[1:], {"role": "user"}], strict=True):
        assert len(item.get("id", "")) <= 64
        if item.get("type") == "reasoning":
            assert item["encrypted_content"] and isinstance(item["summary"], list)
            assert following.get("role") == "assistant" or following.get("type") in ("function_call", "reasoning")
        elif item.get("type") == "function_call":
            assert 0 < len(item["call_id"]) <= 64 and item["call_id"] not in waiting
            waiting.append(item["call_id"])
        elif item.get("type") == "function_call_output":
            waiting.remove(item["call_id"])
        elif item["role"] != "assistant":
            assert not waiting
        elif not isinstance(item["content"], str):
            assert all(part["type"] in ("output_text", "refusal") for part in item["content"])
    assert not waiting
    names = [tool["name"] for tool in request["tools"]] + [call.name for call in only(Call, read(items))]
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names)
