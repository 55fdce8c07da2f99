"""OpenAI Chat payloads."""

from collections.abc import Iterator, Sequence

from .content import CACHED_TOKENS, CREATED, INPUT_TOKENS, OUTPUT_TOKENS, Answer, Call, Json, Tool, deltas

MODEL = "gpt-5.5"

_USAGE = {
    "prompt_tokens": INPUT_TOKENS,
    "completion_tokens": OUTPUT_TOKENS,
    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
}


def request(system: str, prompt: str, tools: Sequence[Tool] = (), image: str = "") -> Json:
    picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{image}"}}
    content = [{"type": "text", "text": prompt}, picture] if image else prompt
    messages = [{"role": "system", "content": system}, {"role": "user", "content": content}]
    body: Json = {"model": MODEL, "messages": messages, "max_completion_tokens": 4096}
    if tools:
        functions = [{"name": name, "description": text, "parameters": schema} for name, text, schema in tools]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
        body["tool_choice"] = "auto"
    return body


def first_tool(body: Json) -> str:
    return body["tools"][0]["function"]["name"]


def append_exchange(body: Json, reply: Json, output: str) -> None:
    message = reply["choices"][0]["message"]
    results = [{"role": "tool", "tool_call_id": call["id"], "content": output} for call in message["tool_calls"]]
    body["messages"] += [message, *results]


def response(answer: Answer) -> Json:
    message: Json = {"role": "assistant", "content": answer.text or None}
    if answer.reasoning:
        message["reasoning_content"] = answer.reasoning
    if answer.calls:
        message["tool_calls"] = [_tool_call(call, call.arguments_text) for call in answer.calls]
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(answer)}
    return {**_head(answer, "chat.completion"), "choices": [choice], "usage": _USAGE}


def stream(answer: Answer) -> Iterator[Json]:
    head = _head(answer, "chat.completion.chunk")

    def chunk(delta: Json, finish_reason: str | None = None) -> Json:
        return {**head, "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}

    yield chunk({"role": "assistant", "content": ""})
    yield from (chunk({"reasoning_content": piece}) for piece in deltas(answer.reasoning))
    yield from (chunk({"content": piece}) for piece in deltas(answer.text))
    for index, call in enumerate(answer.calls):
        yield chunk({"tool_calls": [{"index": index, **_tool_call(call, "")}]})
        for piece in deltas(call.arguments_text):
            yield chunk({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    yield chunk({}, _finish_reason(answer))
    yield {**head, "choices": [], "usage": _USAGE}


def _head(answer: Answer, kind: str) -> Json:
    return {"id": f"chatcmpl-{answer.number:029d}", "object": kind, "created": CREATED, "model": MODEL}


def _tool_call(call: Call, arguments: str) -> Json:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": arguments}}


def _finish_reason(answer: Answer) -> str:
    return "tool_calls" if answer.calls else "stop"
