"""Writing a response. A message has one key for each kind of part, so the parts of a kind are joined."""

from ...core.conversion import Conversion
from ...core.paths import Json
from ...ir.natives import report_native
from ...ir.notes import Notes, notes_of
from ...ir.parts import Call, File, Native, Text
from ...ir.response import Choice, Response
from ..openai_common.errors import write_error
from .content_writer import add_assistant_keys, write_call, write_choice_logprobs, write_citation, write_file
from .details import entries_of
from .wire import FINISH_WORDS, USAGE


def write_response(response: Response, job: Conversion) -> Json:
    if response.failure is not None:
        return write_error(response.failure).body
    head = response.head
    choices = []
    for choice in response.choices:
        choices.append(_write_choice(choice, job))
    body: Json = {
        "id": head.id,
        "object": "chat.completion",
        "created": head.created,
        "model": head.model,
        "choices": choices,
    }
    if response.usage is not None:
        body["usage"] = USAGE.object_for(response.usage)
    return body


def _write_choice(choice: Choice, job: Conversion) -> Json:
    message: Json = {"role": "assistant", "content": ""}
    texts: list[str] = []
    notes = notes_of(job.context)
    legacy = notes.legacy_calls
    for part in choice.parts:
        if type(part) is Text:
            texts.append(part.text)
        elif type(part) is Call:
            if not legacy:
                message.setdefault("tool_calls", []).append(write_call(as_client_knows(part, notes)))
            elif "function_call" in message:
                report_further_call(part, job)
            else:
                message["function_call"] = write_function_call(part, job)
        elif type(part) is File:
            message.setdefault("images", []).append(write_file(part))
        elif type(part) is Native:  # it is Chat's own, but clients expect an answer's content to be a string
            report_native(part, job)
    add_assistant_keys(message, choice.parts, True)
    says_something_else = "tool_calls" in message or "function_call" in message or "refusal" in message
    message["content"] = "".join(texts) or (None if says_something_else else "")
    if choice.citations:
        message["annotations"] = [write_citation(citation) for citation in choice.citations]
    if choice.state is not None:
        message["reasoning_details"] = entries_of(choice.state)
    item: Json = {"index": choice.index, "message": message, "finish_reason": finish_word(choice, legacy)}
    if choice.logprobs:
        item["logprobs"] = write_choice_logprobs(choice.logprobs)
    return item


def as_client_knows(call: Call, notes: Notes) -> Call:
    """Cursor knows no custom call."""
    if call.key is None or not notes.custom_as_function:
        return call
    return Call(call.id, call.name, call.arguments, call.at, None, call.state, call.cache)


def write_function_call(call: Call, job: Conversion) -> Json:
    """A client that declared `functions` looks for one `function_call`, and never at `tool_calls`."""
    if call.state is not None:
        job.report("thought_signature_omitted", call.at, "a function_call has no place for a signature")
    return {"name": call.name, "arguments": call.arguments}


def report_further_call(call: Call, job: Conversion) -> None:
    job.report("response_content_omitted", call.at, "a client that declares functions takes one call at a time")


def finish_word(choice: Choice, legacy: bool) -> str:
    word = FINISH_WORDS[choice.finish.reason]
    return "function_call" if legacy and word == "tool_calls" else word
