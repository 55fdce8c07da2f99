"""Writing a response."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.parts import Call, Opaque, Text, Thought
from ...ir.response import Choice, Response
from ..base import usage_for
from .content_encode import encode_call, encode_thought
from .errors import encode_error
from .usage import encode_usage
from .wire import STOP_REASONS


def encode_response(response: Response, job: Conversion) -> Json:
    if response.failure is not None:
        return encode_error(response.failure)[1]
    choice = response.choices[0]
    content: list[Json] = []
    for part in choice.parts:
        if isinstance(part, Text):
            if part.text:
                content.append({"type": "text", "text": part.text})
                if part.annotations is not None and part.annotations.citations:
                    content[-1]["citations"] = [cited.own for cited in part.annotations.citations]
        elif isinstance(part, Call):
            content.append(encode_call(part))
        elif isinstance(part, Thought):
            content.append(encode_thought(part))
        elif isinstance(part, Opaque):
            content.append(part.value)
    return encode_message(response, content, stop_reason(choice), choice.stop_sequence, job)


def encode_message(
    response: Response, content: list[Json], reason: str | None, sequence: str | None, job: Conversion
) -> Json:
    return {
        "id": response.id,
        "type": "message",
        "role": "assistant",
        "model": response.model,
        "content": content,
        "stop_reason": reason,
        "stop_sequence": sequence,
        "usage": usage_for(response.usage, job, encode_usage),
    }


def stop_reason(choice: Choice) -> str:
    return choice.raw_finish or STOP_REASONS[choice.finish]
