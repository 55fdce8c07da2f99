"""Upstream answers in each wire format, built from format-neutral parts."""

import json
from dataclasses import dataclass
from itertools import permutations

CHAT, RESPONSES, CLAUDE, GEMINI = FORMATS = ("openai", "openai_responses", "claude", "gemini")
PAIRS = list(permutations(FORMATS, 2))
ALL_PAIRS = PAIRS + [(name, name) for name in FORMATS]
MODEL = "upstream-model"
ID = "answer1"
CREATED = 1_700_000_000
PNG = "iVBORw0KGgo="

# Each says 10 tokens in and 5 out.
USAGE = {
    CHAT: {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    RESPONSES: {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15},
    CLAUDE: {"input_tokens": 10, "output_tokens": 5},
    GEMINI: {"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
}


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Thought:
    text: str


@dataclass(frozen=True)
class Refusal:
    text: str


@dataclass(frozen=True)
class Call:
    id: str | None = "call_a"
    name: str = "get_tide"
    arguments: str = '{"port":"Cork"}'


def others(*formats):
    return [name for name in FORMATS if name not in formats]


def usage_key(format):
    return "usageMetadata" if format == GEMINI else "usage"


def response(format, *parts, reason=None, **fields):
    """A complete answer. A dict among the parts is native and goes in as it is."""
    build = {CHAT: _chat, RESPONSES: _responses, CLAUDE: _claude, GEMINI: _gemini}[format]
    return {**build(parts, reason), usage_key(format): dict(USAGE[format]), **fields}


def events(format, *parts, reason=None):
    """The same answer as a stream, one delta for each part."""
    build = {CHAT: _chat_events, RESPONSES: _responses_events, CLAUDE: _claude_events, GEMINI: _gemini_events}[format]
    return build(parts, response(format, *parts, reason=reason))


def cut_events(format, *parts):
    """A stream that stops after its content, with no sign of its end."""
    return events(format, *parts)[: -2 if format in (CHAT, CLAUDE) else -1]


def error_body(format, message):
    """A rate limit."""
    if format == CLAUDE:
        return {"type": "error", "error": {"type": "rate_limit_error", "message": message}}
    if format == GEMINI:
        return {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED"}}
    return {"error": {"message": message, "type": "requests", "param": None, "code": "rate_limit_exceeded"}}


def error_event(format, body):
    return {**body["error"], "type": "error", "sequence_number": 0} if format == RESPONSES else body


def request(format, *calls, model="client-model", **fields):
    """A client's request, whose history holds the calls and their results."""
    if format == GEMINI:
        turns = [{"role": "user", "parts": [{"text": "Go."}]}]
        for call in calls:
            result = {"id": call.id, "name": call.name, "response": {"output": "ok"}}
            turns += [{"role": "model", "parts": [_gemini_part(call)]}]
            turns += [{"role": "user", "parts": [{"functionResponse": result}]}]
        return {"model": model, "contents": turns, "generationConfig": {"maxOutputTokens": 99}, **fields}
    turns = [{"role": "user", "content": "Go."}]
    for call in calls:
        if format == CHAT:
            turns += [_chat_message([call]), {"role": "tool", "tool_call_id": call.id, "content": "ok"}]
        elif format == RESPONSES:
            turns += [item(call), {"type": "function_call_output", "call_id": call.id, "output": "ok"}]
        else:
            turns += [{"role": "assistant", "content": [_block(call)]}]
            turns += [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": "ok"}]}]
    if format == RESPONSES:
        return {"model": model, "input": turns, "max_output_tokens": 99, **fields}
    return {"model": model, "messages": turns, "max_tokens": 99, **fields}


def chunk(delta=None, reason=None, index=0, **fields):
    choice = {"index": index, "delta": delta or {}, "finish_reason": reason}
    envelope = {"id": ID, "object": "chat.completion.chunk", "created": CREATED, "model": MODEL}
    return {**envelope, "choices": [choice], **fields}


def call_chunk(index, id=None, name=None, arguments=""):
    call = {"index": index, "id": id, "function": {"name": name, "arguments": arguments}}
    return chunk({"tool_calls": [call]})


def gemini_chunk(*parts, reason=None, index=0, **fields):
    candidate = {"index": index, "content": {"role": "model", "parts": [_gemini_part(part) for part in parts]}}
    if reason:
        candidate["finishReason"] = reason
    return {"responseId": ID, "modelVersion": MODEL, "candidates": [candidate], **fields}


def block_delta(index, type, **fields):
    return {"type": "content_block_delta", "index": index, "delta": {"type": type, **fields}}


def item(part, index=0):
    match part:
        case Thought(text):
            content = [{"type": "reasoning_text", "text": text}]
            return {"type": "reasoning", "id": f"rs_{index}", "summary": [], "content": content}
        case Call(id, name, arguments):
            return {"type": "function_call", "id": f"fc_{index}", "call_id": id, "name": name, "arguments": arguments}
        case Text(text):
            content = [{"type": "output_text", "text": text, "annotations": []}]
        case Refusal(text):
            content = [{"type": "refusal", "refusal": text}]
        case _:
            return part
    return {"type": "message", "id": f"msg_{index}", "role": "assistant", "status": "completed", "content": content}


def _has_calls(parts):
    return any(isinstance(part, Call) for part in parts)


def _chat_message(parts):
    message = {"role": "assistant", "content": None}
    for part in parts:
        if isinstance(part, dict):
            message.update(part)
        elif isinstance(part, Call):
            function = {"name": part.name, "arguments": part.arguments}
            message.setdefault("tool_calls", []).append({"id": part.id, "type": "function", "function": function})
        else:
            key = {Text: "content", Thought: "reasoning_content", Refusal: "refusal"}[type(part)]
            message[key] = (message.get(key) or "") + part.text
    return message


def _chat(parts, reason):
    reason = reason or ("tool_calls" if _has_calls(parts) else "stop")
    choice = {"index": 0, "message": _chat_message(parts), "finish_reason": reason}
    return {"id": ID, "object": "chat.completion", "created": CREATED, "model": MODEL, "choices": [choice]}


def _chat_events(parts, whole):
    stream = [chunk({"role": "assistant"})]
    for index, part in enumerate(parts):
        if isinstance(part, Call):
            stream.append(call_chunk(index, part.id, part.name, part.arguments))
        else:
            stream.append(chunk(_chat_message([part])))
    return [*stream, chunk(reason=whole["choices"][0]["finish_reason"]), chunk(choices=[], usage=whole["usage"])]


def _responses(parts, reason):
    body = {"id": ID, "object": "response", "created_at": CREATED, "model": MODEL, "status": reason or "completed"}
    if body["status"] not in ("completed", "failed", "cancelled"):
        body.update(status="incomplete", incomplete_details={"reason": reason})
    return {**body, "output": [item(part, index) for index, part in enumerate(parts)]}


def _responses_events(parts, whole):
    stream = [{"type": "response.created", "response": {**whole, "status": "in_progress", "output": [], "usage": None}}]
    kinds = {Text: "output_text", Thought: "reasoning_text", Refusal: "refusal"}
    for index, (part, done) in enumerate(zip(parts, whole["output"], strict=True)):
        where = {"output_index": index, "item_id": done["id"]}
        empty = {key: type(done[key])() for key in ("arguments", "content", "summary") if key in done}
        stream.append({"type": "response.output_item.added", "output_index": index, "item": {**done, **empty}})
        if isinstance(part, Call):
            stream.append({"type": "response.function_call_arguments.delta", **where, "delta": part.arguments})
        elif not isinstance(part, dict):
            where["content_index"] = 0
            blank = item(type(part)(""))["content"][0]
            stream.append({"type": "response.content_part.added", **where, "part": blank})
            stream.append({"type": f"response.{kinds[type(part)]}.delta", **where, "delta": part.text})
            stream.append({"type": "response.content_part.done", **where, "part": done["content"][0]})
        stream.append({"type": "response.output_item.done", "output_index": index, "item": done})
    last = "incomplete" if whole["status"] == "incomplete" else "failed" if whole["status"] == "failed" else "completed"
    return [*stream, {"type": f"response.{last}", "response": whole}]


def _block(part):
    match part:
        case Text(text):
            return {"type": "text", "text": text}
        case Thought(text):
            return {"type": "thinking", "thinking": text, "signature": "c2lnbmVk"}
        case Call(id, name, arguments):
            return {"type": "tool_use", "id": id, "name": name, "input": _object(arguments)}
    return part


def _object(arguments):
    # Only a Claude stream can hold broken arguments, and it takes them from the part.
    try:
        return json.loads(arguments)
    except ValueError:
        return {}


def _claude(parts, reason):
    reason = reason or ("tool_use" if _has_calls(parts) else "end_turn")
    body = {"id": ID, "type": "message", "role": "assistant", "model": MODEL}
    return {**body, "content": [_block(part) for part in parts], "stop_reason": reason, "stop_sequence": None}


def _claude_events(parts, whole):
    opening = {**whole, "content": [], "stop_reason": None, "usage": {"input_tokens": 10, "output_tokens": 1}}
    stream = [{"type": "message_start", "message": opening}]
    for index, (part, block) in enumerate(zip(parts, whole["content"], strict=True)):
        match part:
            case Text(text):
                empty, deltas = {"text": ""}, [block_delta(index, "text_delta", text=text)]
            case Thought(text):
                empty = {"thinking": "", "signature": ""}
                deltas = [block_delta(index, "thinking_delta", thinking=text)]
                deltas += [block_delta(index, "signature_delta", signature=block["signature"])]
            case Call():
                empty, deltas = {"input": {}}, [block_delta(index, "input_json_delta", partial_json=part.arguments)]
            case _:
                empty, deltas = {}, []
        stream.append({"type": "content_block_start", "index": index, "content_block": {**block, **empty}})
        stream += [*deltas, {"type": "content_block_stop", "index": index}]
    delta = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    return [*stream, {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 5}}, {"type": "message_stop"}]


def _gemini_part(part):
    match part:
        case Text(text):
            return {"text": text}
        case Thought(text):
            return {"text": text, "thought": True}
        case Call(id, name, arguments):
            return {"functionCall": {**({"id": id} if id else {}), "name": name, "args": json.loads(arguments)}}
    return part


def _gemini(parts, reason):
    return gemini_chunk(*parts, reason=reason or "STOP")


def _gemini_events(parts, whole):
    last = gemini_chunk(reason=whole["candidates"][0]["finishReason"], usageMetadata=whole["usageMetadata"])
    return [*map(gemini_chunk, parts), last]
