"""Gemini payloads."""

from collections.abc import Iterator, Sequence

from .content import CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Answer, Json, Tool, deltas

MODEL = "gemini-3-flash-preview"

_USAGE = {
    "promptTokenCount": INPUT_TOKENS,
    "cachedContentTokenCount": CACHED_TOKENS,
    "candidatesTokenCount": OUTPUT_TOKENS,
    "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
}


def request(system: str, prompt: str, tools: Sequence[Tool] = (), image: str = "") -> Json:
    parts: list[Json] = [{"text": prompt}]
    if image:
        parts.append({"inlineData": {"mimeType": "image/png", "data": image}})
    body: Json = {
        "systemInstruction": {"parts": [{"text": system}]},
        "contents": [{"role": "user", "parts": parts}],
        "generationConfig": {"maxOutputTokens": 4096},
    }
    if tools:
        functions = [
            {"name": name, "description": text, "parametersJsonSchema": schema} for name, text, schema in tools
        ]
        body["tools"] = [{"functionDeclarations": functions}]
        body["toolConfig"] = {"functionCallingConfig": {"mode": "AUTO"}}
    return body


def first_tool(body: Json) -> str:
    return body["tools"][0]["functionDeclarations"][0]["name"]


def append_exchange(body: Json, reply: Json, output: str) -> None:
    content = reply["candidates"][0]["content"]
    calls = [part["functionCall"] for part in content["parts"] if "functionCall" in part]
    results = [{"id": call.get("id"), "name": call["name"], "response": {"output": output}} for call in calls]
    body["contents"] += [content, {"role": "user", "parts": [{"functionResponse": result} for result in results]}]


def response(answer: Answer) -> Json:
    parts: list[Json] = [{"text": answer.reasoning, "thought": True}] if answer.reasoning else []
    return _body(answer, parts + _last_parts(answer, answer.text), finishReason="STOP")


def stream(answer: Answer) -> Iterator[Json]:
    yield from (_body(answer, [{"text": piece, "thought": True}]) for piece in deltas(answer.reasoning))
    yield from (_body(answer, [{"text": piece}]) for piece in deltas(answer.text))
    yield _body(answer, _last_parts(answer, ""), finishReason="STOP")


def _last_parts(answer: Answer, text: str) -> list[Json]:
    """The text and the calls. The first call holds the signature, else the text does."""
    texts: list[Json] = [{"text": text}] if text or not answer.calls else []
    calls: list[Json] = [{"functionCall": {"id": id_, "name": name, "args": args}} for id_, name, args in answer.calls]
    if answer.reasoning or (calls and answer.signs_calls):
        (calls or texts)[0]["thoughtSignature"] = answer.signature
    return texts + calls


def _body(answer: Answer, parts: list[Json], **ending: str) -> Json:
    return {
        "candidates": [{"content": {"parts": parts, "role": "model"}, **ending, "index": 0}],
        "usageMetadata": _USAGE,
        "modelVersion": MODEL,
        "responseId": f"{answer.number:023d}",
    }
