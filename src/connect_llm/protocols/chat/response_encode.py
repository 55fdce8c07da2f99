"""Writing a response."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Call, File, Refusal, Text, Thought
from ...ir.response import Choice, Response
from ..base import usage_for
from ..openai_common.errors import encode_error
from .content_encode import encode_call, encode_citations, encode_file, encode_signature
from .details import entries_of
from .usage import encode_usage


def encode_response(response: Response, job: Conversion) -> Json:
    if response.failure is not None:
        return encode_error(response.failure)[1]
    body: Json = {
        "id": response.id,
        "object": "chat.completion",
        "created": response.created,
        "model": response.model,
        "choices": [_encode_choice(choice) for choice in response.choices],
    }
    if response.usage.source is not None:
        body["usage"] = usage_for(response.usage, job, encode_usage)
    return body


def _encode_choice(choice: Choice) -> Json:
    message: Json = {"role": "assistant", "content": None}
    pieces: dict[str, list[str]] = {}
    logprobs: list[Json] = []
    length = 0
    for part in choice.parts:
        if isinstance(part, Text):
            pieces.setdefault("content", []).append(part.text)
            if part.annotations is not None:
                logprobs += part.annotations.logprobs
                if part.annotations.citations:
                    message.setdefault("annotations", []).extend(encode_citations(part.annotations.citations, length))
            if part.state is not None:
                message["extra_content"] = encode_signature(part.state)
            length += len(part.text)
        elif isinstance(part, Call):
            message.setdefault("tool_calls", []).append(encode_call(part))
        elif isinstance(part, Thought):
            if part.text:
                pieces.setdefault("reasoning_content", []).append(part.text)
            if part.state is not None:
                message.setdefault("reasoning_details", []).extend(entries_of(part.state))
        elif isinstance(part, Refusal):
            pieces.setdefault("refusal", []).append(part.text)
        elif isinstance(part, File):
            message.setdefault("images", []).append(encode_file(part))
    for key, texts in pieces.items():
        message[key] = "".join(texts)
    if not (pieces.keys() & {"content", "refusal"} or "tool_calls" in message):
        message["content"] = ""
    if choice.state is not None:
        message["reasoning_details"] = entries_of(choice.state)
    encoded = {"index": choice.index, "message": message, "finish_reason": choice.finish}
    if logprobs:
        encoded["logprobs"] = {"content": logprobs, "refusal": None}
    return encoded
