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

NAME, MODEL, HISTORY = "claude", "claude-sonnet-4-6", "messages"


def request(history, tools=("weather",)):
    declared = [{"name": name, "input_schema": TOOL_SCHEMA} for name in tools]
    return {"model": MODEL, "max_tokens": 8000, "tools": declared, "messages": history}


def say(text, role="user"):
    return [{"role": role, "content": text}]


def results(answered):
    blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in answered]
    return [{"role": "user", "content": blocks}]


def turn(parts):
    return [{"role": "assistant", "content": [_block(part) for part in parts]}]


def _block(part):
    if isinstance(part, Thought):
        return {"type": "thinking", "thinking": part.text, "signature": part.state}
    if isinstance(part, Text):
        return {"type": "text", "text": part.text}
    return {"type": "tool_use", "id": part.id, "name": part.name, "input": part.arguments}


def response(turn):
    return {"id": "msg_1", "type": "message", "model": MODEL, **turn[0]} | {
        "stop_reason": "tool_use" if only(Call, read(turn)) else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }


def turn_of(response):
    return [{"role": "assistant", "content": response["content"]}]


def ending(response):
    return response["stop_reason"], response["usage"]["input_tokens"], response["usage"]["output_tokens"]


def stream(response, cut=halves, weave=in_order):
    opening = response | {"content": [], "stop_reason": None, "usage": response["usage"] | {"output_tokens": 1}}
    lanes = [(block["type"] == "tool_use", _lane(i, block, cut)) for i, block in enumerate(response["content"])]
    delta = {"stop_reason": response["stop_reason"], "stop_sequence": None}
    return [
        {"type": "message_start", "message": opening},
        *weave_calls(lanes, weave),
        {"type": "message_delta", "delta": delta, "usage": {"output_tokens": response["usage"]["output_tokens"]}},
        {"type": "message_stop"},
    ]


def _lane(index, block, cut):
    kind, blank, deltas = block["type"], {}, []
    if kind == "tool_use":
        blank = {"input": {}}
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in cut(json.dumps(block["input"]))]
    elif kind in ("text", "thinking"):
        blank = {kind: ""}
        deltas = [{"type": f"{kind}_delta", kind: piece} for piece in cut(block[kind])]
    if block.get("signature"):
        blank["signature"] = ""
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    return [
        {"type": "content_block_start", "index": index, "content_block": block | blank},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def is_end(event):
    return event["type"] in ("message_delta", "message_stop")


def is_error(event):
    return event["type"] == "error"


def fold(events):
    start, *body, closing, stop = events
    assert (start["type"], closing["type"], stop["type"]) == ("message_start", "message_delta", "message_stop")
    blocks, block, arguments = [], None, ""
    for event in body:
        assert event["index"] == len(blocks)
        if event["type"] == "content_block_start":
            assert block is None and not event["content_block"].get("signature")
            block, arguments = dict(event["content_block"]), ""
        elif event["type"] == "content_block_stop":
            blocks.append(block | ({"input": json.loads(arguments)} if arguments else {}))
            block = None
        elif (kind := event["delta"]["type"].removesuffix("_delta")) == "input_json":
            arguments += event["delta"]["partial_json"]
        else:
            assert kind != "signature" or not block["signature"], "clients keep only the last signature"
            block[kind] += event["delta"][kind]
    assert block is None
    usage = start["message"]["usage"] | closing["usage"]
    return start["message"] | closing["delta"] | {"content": blocks, "usage": usage}


def _blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def read(history):
    parts = []
    for message in history:
        for block in _blocks(message):
            if block["type"] == "text":
                parts.append(Text(block["text"], message["role"]))
            elif block["type"] == "thinking":
                parts.append(Thought(block["thinking"]))
            elif block["type"] == "tool_use":
                parts.append(Call(block["name"], block["input"], block["id"]))
            elif block["type"] == "tool_result":
                parts.append(Result(text_in(block.get("content")), block["tool_use_id"]))
    return parts


def check_request(request):
    messages, waiting = request["messages"], []
    assert [message["role"] for message in messages] == ["user", "assistant"] * (len(messages) // 2) + ["user"]
    for message in messages:
        blocks = _blocks(message)
        assert blocks
        assert all(block["text"].strip() for block in blocks if block["type"] == "text")
        assert all(block["signature"] for block in blocks if block["type"] == "thinking")
        assert sorted(block.get("tool_use_id", "") for block in blocks[: len(waiting)]) == sorted(waiting)
        assert not any(block["type"] == "tool_result" for block in blocks[len(waiting) :])
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert not waiting
    calls = only(Call, read(messages))
    assert len({call.id for call in calls}) == len(calls)
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]+", call.id) and isinstance(call.arguments, dict) for call in calls)
    names = [tool["name"] for tool in request["tools"]] + [call.name for call in calls]
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]{1,128}", name) for name in names)
