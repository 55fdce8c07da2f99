"""Writing a response."""

from typing import Final

from ...answer.citations import citations_by_part
from ...core.conversion import Conversion
from ...core.failure import Cause, Failure
from ...core.paths import Json
from ...ir.parts import Call, Compaction, File, HostedCall, HostedResult, Logprob, Native, Refusal, Text, Thought
from ...ir.response import LENGTH, Choice, Head, Response
from ..openai_common.errors import write_error
from .compaction import write_compaction
from .content_writer import (
    new_item_id,
    write_call,
    write_image,
    write_message,
    write_output_text,
    write_refusal,
    write_thought,
)
from .hosted_items import write_hosted_item
from .wire import INCOMPLETE_REASONS, USAGE

_INCOMPLETE_WORDS: Final = {reason: word for word, reason in INCOMPLETE_REASONS.items()}
_REFUSED_REQUEST: Final = (Cause.BAD_REQUEST, Cause.TOO_LARGE, Cause.FORBIDDEN, Cause.NOT_FOUND)


def write_response(response: Response, job: Conversion) -> Json:
    output = _write_output(response.choices[0], response.head.id, job) if response.choices else []
    return write_final(response, output, True)


def write_opening(head: Head) -> Json:
    """A response that is still in progress. The request is not echoed: the fields that SDKs require have defaults."""
    return {
        "id": head.id if head.id.startswith("resp_") else f"resp_{head.id}",
        "object": "response",
        "created_at": head.created,
        "status": "in_progress",
        "model": head.model,
        "output": [],
        "error": None,
        "incomplete_details": None,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
    }


def write_final(response: Response, output: list[Json], include_usage: bool) -> Json:
    body = write_opening(response.head)
    body["output"] = output
    if response.failure is not None:
        body["status"], body["error"] = "failed", _write_failure(response.failure)
    elif word := _INCOMPLETE_WORDS.get(response.choices[0].finish.reason):
        body["status"], body["incomplete_details"] = "incomplete", {"reason": word}
    else:
        body["status"] = "completed"
    if include_usage and response.usage is not None:
        body["usage"] = USAGE.object_for(response.usage)
        if response.usage.web_searches and response.usage.source is not USAGE.format:
            body["tool_usage"] = _write_tool_usage(response.usage.web_searches)
    return body


def _write_tool_usage(searches: int) -> Json:
    """The SDK's `ToolUsage` wants zeros for the tools that were not used."""
    images: Json = {"input_tokens": 0, "output_tokens": 0, "total_tokens": 0}
    images["input_tokens_details"] = {"image_tokens": 0, "text_tokens": 0}
    return {"image_gen": images, "web_search": {"num_requests": searches}}


def _write_failure(failure: Failure) -> Json:
    """Codex retries a failed response, unless its code is `invalid_prompt` or tells it to compact."""
    error = write_error(failure).body["error"]
    is_hopeless = failure.cause in _REFUSED_REQUEST and not failure.from_host
    return {"code": "invalid_prompt" if is_hopeless else error["code"] or error["type"], "message": error["message"]}


def _write_output(choice: Choice, response_id: str, job: Conversion) -> list[Json]:
    citations = citations_by_part(choice, job) if choice.citations else {}
    logprobs = _logprobs_by_part(choice) if choice.logprobs else {}
    output: list[Json] = []
    hosted: dict[str, tuple[int, HostedCall]] = {}  # by id, the calls that wait for a result, and their places
    content: list[Json] | None = None  # of the message that takes further text
    for index, part in enumerate(choice.parts):
        if type(part) is Text or type(part) is Refusal:
            if not part.text:
                continue
            phase = part.state if type(part) is Text else None
            if content is None or phase is not None:
                content = []
                _add_item(write_message(content, phase), output, response_id)
            if type(part) is Text:
                content.append(write_output_text(part.text, citations.get(index, ()), logprobs.get(index, ())))
            else:
                content.append(write_refusal(part.text))
            continue
        content = None
        if isinstance(part, Call):
            _add_item(write_call(part), output, response_id)
            if choice.finish.reason is LENGTH and part is choice.parts[-1]:
                output[-1]["status"] = "incomplete"
        elif isinstance(part, Thought):  # clients show only summaries, so another format's reasoning becomes one
            as_summary = part.summary or job.route.source is not job.route.target
            _add_item(write_thought(part, as_summary), output, response_id)
        elif isinstance(part, File):
            _add_item(write_image(part), output, response_id)
        elif isinstance(part, Compaction):
            output.append(write_compaction(part, response_id))
        elif isinstance(part, Native):
            output.append(part.value)
        elif isinstance(part, HostedCall):
            hosted[part.id] = len(output), part
            output.append(write_hosted_item(part, None))
        elif isinstance(part, HostedResult):
            place, first = hosted.pop(part.id, (len(output), part))
            output[place : place + 1] = [write_hosted_item(first, part)]
    return output


def _add_item(item: Json, output: list[Json], response_id: str) -> None:
    item["id"] = item.get("id") or new_item_id(item["type"], response_id, len(output))
    item["status"] = "completed"
    output.append(item)


def _logprobs_by_part(choice: Choice) -> dict[int, list[Logprob]]:
    """By the index of a text, the tokens that spell it. The last text also gets any that are left over."""
    texts = {index: part.text for index, part in enumerate(choice.parts) if isinstance(part, Text) and part.text}
    by_part: dict[int, list[Logprob]] = {}
    waiting, unspelled = choice.logprobs[::-1], 0
    for index, text in texts.items():
        by_part[index] = []
        unspelled += len(text.encode("utf-8", "replace"))
        while waiting and unspelled > 0:
            unspelled -= len(waiting[-1].utf8)
            by_part[index].append(waiting.pop())
    if by_part:
        by_part[max(by_part)] += waiting[::-1]
    return by_part
