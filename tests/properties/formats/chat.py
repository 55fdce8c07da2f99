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
    joined,
    only,
    text_in,
)

NAME, MODEL, HISTORY = "openai", "deepseek-v4-pro", "messages"
_HEAD = {"id": "chatcmpl-1", "created": 1700000000, "model": MODEL}


def request(history, tools=("weather",)):
    declared = [{"type": "function", "function": {"name": name, "parameters": TOOL_SCHEMA}} for name in tools]
    return {"model": MODEL, "max_completion_tokens": 8000, "tools": declared, "messages": history}


def say(text, role="user"):
    return [{"role": role, "content": text}]


def results(answered):
    return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in answered]


def turn(parts):
    message = {"role": "assistant", "content": joined(Text, parts) or None}
    if reasoning := joined(Thought, parts):
        message["reasoning_content"] = reasoning
    for call in only(Call, parts):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        message.setdefault("tool_calls", []).append({"id": call.id, "type": "function", "function": function})
    return [message]


def response(turn):
    choice = {"index": 0, "message": turn[0], "finish_reason": "tool_calls" if "tool_calls" in turn[0] else "stop"}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    usage["total_tokens"] = INPUT_TOKENS + OUTPUT_TOKENS
    return _HEAD | {"object": "chat.completion", "choices": [choice], "usage": usage}


def turn_of(response):
    return [response["choices"][0]["message"]]


def ending(response):
    usage = response["usage"]
    return response["choices"][0]["finish_reason"], usage["prompt_tokens"], usage["completion_tokens"]


def stream(response, cut=halves, weave=in_order):
    (message,) = turn_of(response)
    deltas = [{"role": "assistant"}]
    deltas += [{"reasoning_content": piece} for piece in cut(message.get("reasoning_content", ""))]
    for entry in message.get("reasoning_details", []):
        head = {key: value for key, value in entry.items() if key not in ("text", "signature")}
        pieces = cut(entry.get("text", ""))
        deltas += [{"reasoning": piece, "reasoning_details": [head | {"text": piece}]} for piece in pieces]
        deltas.append({"reasoning_details": [{key: value for key, value in entry.items() if key != "text"}]})
    deltas += [{"content": piece} for piece in cut(message["content"] or "")]
    lanes = [
        [call | {"index": index, "function": call["function"] | {"arguments": ""}}]
        + [{"index": index, "function": {"arguments": piece}} for piece in cut(call["function"]["arguments"])]
        for index, call in enumerate(message.get("tool_calls", []))
    ]
    deltas += [{"tool_calls": [fragment]} for fragment in weave(lanes)]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": ending(response)[0]})
    head = response | {"object": "chat.completion.chunk"}
    return [head | {"choices": [choice], "usage": None} for choice in choices] + [head | {"choices": []}]


def is_end(event):
    return any(choice["finish_reason"] for choice in event.get("choices", []))


def is_error(event):
    return bool(event.get("error"))


def fold(events):
    assert events[0]["choices"][0]["delta"]["role"] == "assistant"
    message, finish = {"role": "assistant", "content": None}, None
    for choice in (choice for event in events for choice in event["choices"]):
        assert finish is None
        finish, delta = choice["finish_reason"], choice["delta"]
        for key in ("content", "reasoning_content"):
            if delta.get(key):
                message[key] = (message.get(key) or "") + delta[key]
        if "reasoning_details" in delta:
            assert "reasoning_details" not in message, "SDK helpers would join a second entry to the first"
            message["reasoning_details"] = delta["reasoning_details"]
        for fragment in delta.get("tool_calls", []):
            calls, function = message.setdefault("tool_calls", []), fragment["function"]
            if fragment["index"] == len(calls):
                opened = {"name": function["name"], "arguments": ""}
                calls.append({"id": fragment["id"], "type": "function", "function": opened})
            else:
                assert "id" not in fragment and "name" not in function
            calls[fragment["index"]]["function"]["arguments"] += function.get("arguments", "")
    assert finish
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": events[-1].get("usage")}


def read(history):
    parts = []
    for message in history:
        if message["role"] == "tool":
            parts.append(Result(text_in(message["content"]), message["tool_call_id"]))
            continue
        parts += [Thought(message.get("reasoning_content", "")), Text(text_in(message.get("content")), message["role"])]
        for call in message.get("tool_calls") or []:
            parts.append(Call(call["function"]["name"], json.loads(call["function"]["arguments"]), call["id"]))
    return parts


def check_request(request):
    waiting = []
    assert request["messages"]
    for message in request["messages"]:
        assert message.get("content") != [] and message.get("tool_calls") != []
        if message["role"] == "tool":
            waiting.remove(message["tool_call_id"])
            continue
        assert not waiting
        assert message.get("content") is not None or "tool_calls" in message
        waiting = [call["id"] for call in message.get("tool_calls", [])]
        assert len(set(waiting)) == len(waiting) and all(0 < len(id) <= 40 for id in waiting)
    assert not waiting
    names = [tool["function"]["name"] for tool in request["tools"]]
    names += [call.name for call in only(Call, read(request["messages"]))]
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in names)
