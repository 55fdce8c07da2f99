"""Writing a request's conversation."""

from typing import Final

from ...core.conversion import Conversion
from ...core.options import profile_says
from ...core.paths import Json
from ...ir.parts import CacheMark, Call, File, MarkStyle, Part, Text
from ...ir.request import FittedRequest, Round
from ...ir.roles import ASSISTANT, USER
from ...models import ModelRules
from ..common.marks import CACHE_CONTROL, CACHE_CONTROL_LIFETIMES, write_mark
from ..openai_common.breakpoints import move_mark_inside, takes_breakpoint, write_breakpoint
from .content_writer import add_assistant_keys, write_call, write_file

_BREAKPOINT_LIFETIMES: Final = ("30m",)  # only Responses takes 12h
_MOST_CALLS: Final = 128  # in one message; OpenAI answers more with `array_above_max_length`


def write_messages(request: FittedRequest, job: Conversion) -> list[Json]:
    messages: list[Json] = []
    rules = request.rules
    for turn in (*request.system, *request.turns):
        if isinstance(turn, Round):
            _add_round(turn, messages, rules, job)
        elif turn.role is ASSISTANT:
            messages.append(_write_assistant(turn.parts, "", rules, job))
        else:
            role = "user" if turn.role is USER else "system"
            messages.append({"role": role, "content": _write_content(turn.parts, rules, job)})
    return messages


def _write_assistant(parts: list[Part], empty_content: str | None, rules: ModelRules, job: Conversion) -> Json:
    """All but its calls. `empty_content` is its content if it has no text."""
    texts: list[Part] = []
    has_other_keys = False  # for reasoning, state or a refusal
    for part in parts:
        if type(part) is Text:
            if part.text:
                texts.append(part)
            if part.state is not None:
                has_other_keys = True
        elif type(part) is not Call:
            has_other_keys = True
    message: Json = {"role": "assistant", "content": _write_content(texts, rules, job) if texts else empty_content}
    if has_other_keys:
        add_assistant_keys(message, parts, False)  # a summary of reasoning is not history
    return message


def _add_round(round: Round, messages: list[Json], rules: ModelRules, job: Conversion) -> None:
    """A message with the calls, and one for each result. Too many calls make another round."""
    message = _write_assistant(round.message.parts, None, rules, job)
    calls: list[Json] = []
    message["tool_calls"] = calls
    messages.append(message)
    for index, call in enumerate(round.calls):
        if len(calls) == _MOST_CALLS:
            calls = []
            messages.append({"role": "assistant", "content": None, "tool_calls": calls})
        calls.append(write_call(call))
        result = round.results[index]
        if result.cache is not None:
            move_mark_inside(result, rules, job)
        content = result.content if isinstance(result.content, str) else _write_content(result.content, rules, job)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": content})


def _write_content(parts: list[Part], rules: ModelRules, job: Conversion) -> str | list[Json]:
    """A lone text is a string, which every compatible server takes."""
    if not parts:
        return ""
    if len(parts) == 1:
        only = parts[0]
        if type(only) is Text and (only.cache is None or not _takes_mark(only.cache, rules, job)):
            return only.text
    return [_write_part(part, rules, job) for part in parts if isinstance(part, (Text, File))]


def _write_part(part: Text | File, rules: ModelRules, job: Conversion) -> Json:
    item = {"type": "text", "text": part.text} if isinstance(part, Text) else write_file(part)
    mark = part.cache
    if mark is not None and _takes_mark(mark, rules, job):
        if takes_breakpoint(mark, rules, job):
            write_breakpoint(mark, item, _BREAKPOINT_LIFETIMES, job)
        else:
            write_mark(mark, item, CACHE_CONTROL, CACHE_CONTROL_LIFETIMES, job)
    return item


def _takes_mark(mark: CacheMark, rules: ModelRules, job: Conversion) -> bool:
    """Only a server that fronts Claude knows `cache_control`; others may refuse it."""
    if job.options.provider_profile is None or mark.style is MarkStyle.BREAKPOINT:
        return takes_breakpoint(mark, rules, job)
    return profile_says(job.options, "keeps_cache_control")
