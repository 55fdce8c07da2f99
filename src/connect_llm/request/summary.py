"""Compaction in a request: asking the model for a summary, and reading one in place of the history before it."""

from itertools import takewhile
from typing import Final

from ..core.conversion import Conversion
from ..core.paths import At
from ..ir.parts import Compaction, Text
from ..ir.request import Message, Mode, Request, Result, ToolChoice
from ..ir.roles import SYSTEM, USER

SUMMARY_PROMPT: Final = (
    "Stop here and summarize this conversation. The summary will replace it, so whoever reads only the summary must be"
    " able to carry on. Give the user's goals and constraints, what has been done and learned, the exact names, paths"
    " and values that still matter, and what remains to do. Reply with the summary alone, and call no tool."
)


def ask_for_summary(request: Request, at: At) -> None:
    """The tools stay declared, since the history has their calls and a prompt cache starts with them."""
    request.items.append(Message(USER, [Text(SUMMARY_PROMPT)], at))
    request.choice = ToolChoice(Mode.NONE, at) if request.tools else None
    request.output = None
    request.notes.wants_summary = True


def since_compaction(items: list[Message | Result], job: Conversion) -> list[Message | Result]:
    """The model reads the last summary in place of all before it but the system prompt.

    One that has its state is on the way back to its issuer, which does that itself.
    """
    for place in reversed(range(len(items))):
        item = items[place]
        if type(item) is not Message:
            continue
        for index in reversed(range(len(item.parts))):
            part = item.parts[index]
            if type(part) is Compaction and part.state is None:
                report_as_text(part.at, job)
                item.parts[: index + 1] = [Text(part.text, part.cache)]
                return [*takewhile(_is_system, items[:place]), *items[place:]]
    return items


def report_as_text(at: At, job: Conversion) -> None:
    job.report("content_as_text", at, "a compaction summary became text, in place of the history before it")


def _is_system(item: Message | Result) -> bool:
    return isinstance(item, Message) and item.role is SYSTEM
