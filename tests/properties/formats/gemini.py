import re

from .parts import INPUT_TOKENS, OUTPUT_TOKENS, TOOL_SCHEMA, Call, Result, Text, Thought, halves, in_order, only

NAME, MODEL, HISTORY = "gemini", "gemini-3.5-flash", "contents"
PLACEHOLDER = "skip_thought_signature_validator"


def request(history, tools=("weather",)):
    declared = [{"functionDeclarations": [{"name": name, "parametersJsonSchema": TOOL_SCHEMA} for name in tools]}]
    return {"generationConfig": {"maxOutputTokens": 8000}, "tools": declared, "contents": history}


def say(text, role="user"):
    """Gemini has no other role inside a conversation."""
    return [{"role": "user", "parts": [{"text": text}]}]


def _named(call):
    return {"id": call.id, "name": call.name} if call.id else {"name": call.name}


def results(answered):
    parts = [{"functionResponse": _named(call) | {"response": {"output": text}}} for call, text in answered]
    return [{"role": "user", "parts": parts}]


def turn(parts):
    """A thought's state goes on the part after it, where Gemini puts it."""
    native, state = [], {}
    for part in parts:
        if isinstance(part, Thought):
            native += [{"text": part.text, "thought": True}] if part.text else []
            state = {"thoughtSignature": part.state} if part.state else state
            continue
        body = (
            {"text": part.text} if isinstance(part, Text) else {"functionCall": _named(part) | {"args": part.arguments}}
        )
        native.append(body | state)
        state = {}
    return [{"role": "model", "parts": native}]


def response(turn):
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    return {
        "responseId": "r1",
        "modelVersion": MODEL,
        "candidates": [{"index": 0, "content": turn[0], "finishReason": "STOP"}],
        "usageMetadata": usage | {"totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS},
    }


def turn_of(response):
    return [response["candidates"][0]["content"]]


def ending(response):
    usage = response["usageMetadata"]
    return response["candidates"][0]["finishReason"], usage["promptTokenCount"], usage["candidatesTokenCount"]


def stream(response, cut=halves, weave=in_order):
    """Calls and signed parts come whole, so there is nothing to weave."""
    pieces = []
    for part in turn_of(response)[0]["parts"]:
        whole = "text" not in part or "thoughtSignature" in part
        pieces += [part] if whole else [part | {"text": piece} for piece in cut(part["text"])]
    head = {"responseId": response["responseId"], "modelVersion": response["modelVersion"]}
    candidates = [{"index": 0, "content": {"role": "model", "parts": [piece]}} for piece in pieces]
    last = candidates.pop() | {"finishReason": ending(response)[0]}
    return [head | {"candidates": [candidate]} for candidate in candidates] + [response | {"candidates": [last]}]


def is_end(event):
    return any("finishReason" in candidate for candidate in event.get("candidates", []))


def is_error(event):
    return next(iter(event)) == "error"  # the SDK looks only at the first key


def fold(events):
    assert [is_end(event) for event in events] == [False] * (len(events) - 1) + [True]
    parts = [part for event in events for part in turn_of(event)[0].get("parts", [])]
    candidate = events[-1]["candidates"][0] | {"content": {"role": "model", "parts": parts}}
    return events[-1] | {"candidates": [candidate]}


def read(history):
    parts = []
    for content in history:
        for part in content["parts"]:
            if call := part.get("functionCall"):
                parts.append(Call(call["name"], call["args"], call.get("id", "")))
            elif result := part.get("functionResponse"):
                parts.append(Result(*result["response"].values(), result.get("id", "")))
            elif part.get("thought"):
                parts.append(Thought(part.get("text", "")))
            elif "text" in part:
                parts.append(Text(part["text"], "assistant" if content["role"] == "model" else "user"))
    return parts


def check_request(request):
    contents, waiting, previous = request["contents"], [], "model"
    assert contents[-1]["role"] == "user"
    for content in contents:
        parts = content["parts"]
        assert parts and all(part.get("text") != "" or "thoughtSignature" in part for part in parts)
        answers = [part["functionResponse"] for part in parts if "functionResponse" in part]
        assert [(answer["name"], answer.get("id")) for answer in answers] == waiting
        assert len(answers) in (0, len(parts))
        calls = [part for part in parts if "functionCall" in part]
        assert not calls or (previous == "user" and calls[0]["thoughtSignature"])
        waiting = [(part["functionCall"]["name"], part["functionCall"].get("id")) for part in calls]
        previous = content["role"]
    names = [tool["name"] for tool in request["tools"][0]["functionDeclarations"]]
    names += [call.name for call in only(Call, read(contents))]
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}", name) for name in names)
