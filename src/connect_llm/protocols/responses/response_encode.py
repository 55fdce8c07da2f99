"""Writing a response."""

from ...core.conversion import Conversion
from ...core.failure import Cause, Failure
from ...core.paths import Json
from ...ir.parts import Call, File, Refusal, Text, Thought
from ...ir.response import LENGTH, Choice, Response
from ..base import usage_for
from ..openai_common.errors import encode_error
from .content_encode import encode_call, encode_image, encode_message, encode_output_text, encode_thought, item_id
from .usage import encode_usage
from .wire import INCOMPLETE_REASONS


def encode_response(response: Response, job: Conversion) -> Json:
    output = _encode_output(response.choices[0], response.id, job) if response.choices else []
    return encode_final(response, output, True, job)


def encode_open(response: Response, output: list[Json]) -> Json:
    """The request is not echoed; the fields that SDKs require have their defaults."""
    return {
        "id": response.id if response.id.startswith("resp_") else f"resp_{response.id}",
        "object": "response",
        "created_at": response.created,
        "status": "in_progress",
        "model": response.model,
        "output": output,
        "error": None,
        "incomplete_details": None,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }


def encode_final(response: Response, output: list[Json], include_usage: bool, job: Conversion) -> Json:
    body = encode_open(response, output)
    if response.failure is not None:
        body["status"], body["error"] = "failed", _encode_failure(response.failure)
    elif (choice := response.choices[0]).finish in INCOMPLETE_REASONS:
        body["status"] = "incomplete"
        body["incomplete_details"] = {"reason": choice.raw_finish or INCOMPLETE_REASONS[choice.finish]}
    else:
        body["status"] = "completed"
    if include_usage and response.usage.source is not None:
        body["usage"] = usage_for(response.usage, job, encode_usage)
    return body


def _encode_failure(failure: Failure) -> Json:
    """Codex retries a failed response, unless its code is `invalid_prompt` or tells it to compact."""
    error = encode_error(failure)[1]["error"]
    hopeless = failure.cause is Cause.BAD_REQUEST and not failure.from_host
    return {"code": "invalid_prompt" if hopeless else error["code"] or error["type"], "message": error["message"]}


def _encode_output(choice: Choice, response_id: str, job: Conversion) -> list[Json]:
    output: list[Json] = []
    content: list[Json] | None = None  # of the message that text is being added to
    for part in choice.parts:
        status = "completed"
        if isinstance(part, (Text, Refusal)):
            if not part.text:
                continue
            if isinstance(part, Text):
                encoded, phase = encode_output_text(part.text, part.annotations), part.state
            else:
                encoded, phase = {"type": "refusal", "refusal": part.text}, None
            if content is not None and phase is None:
                content.append(encoded)
                continue
            item = encode_message([encoded], phase)
        elif isinstance(part, Call):
            item = encode_call(part)
            status = "incomplete" if choice.finish == LENGTH and part is choice.parts[-1] else status
        elif isinstance(part, Thought):
            item = encode_thought(part, part.summary or not job.same_format)
        else:
            item, status = (encode_image(part), status) if isinstance(part, File) else (part.value, "")
        if status:
            item["id"], item["status"] = (
                item_id(item["type"], part.state, response_id, len(output)),
                status,
            )
        content = item["content"] if status and item["type"] == "message" else None
        output.append(item)
    return output
