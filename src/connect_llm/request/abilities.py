"""Fitting a request to a model that cannot call functions, or be made to call one."""

from ..calls.arguments import as_text
from ..core.conversion import Conversion
from ..ir.parts import Call, Part, Text
from ..ir.request import FittedRequest, Message, Mode, ToolChoice, Turn
from ..ir.roles import SYSTEM, USER


def ask_for_one_call(request: FittedRequest) -> None:
    """Where no setting forbids parallel calls, words do. The writer reports the setting."""
    parallel, rules = request.settings["parallel_calls"], request.rules
    has_setting = request.traits.one_call_setting and rules.parallel_calls_setting
    if request.tools and rules.functions and not (parallel.value or has_setting):
        request.instruct("Call at most one tool in each turn.", parallel.at)


def unforced(choice: ToolChoice, job: Conversion) -> ToolChoice:
    job.report("tool_choice_omitted", choice.at, "this model cannot be made to call a tool")
    free = ToolChoice(Mode.AUTO, choice.at)
    if not choice.named:
        free.allowed, free.hosted = choice.allowed, choice.hosted
    return free


def ask_for_call(choice: ToolChoice, request: FittedRequest, job: Conversion) -> None:
    """Ask for the call in words. Frameworks force one to get structured output."""
    request.choice = unforced(choice, job)
    if request.traits.system:
        name = choice.allowed[0].name if len(choice.allowed) == 1 else ""
        request.system.append(Message(SYSTEM, [Text(call_instruction(name))], choice.at))


def call_instruction(name: object) -> str:
    tool = f"the tool {name}" if name else "one of your tools"
    return f"Answer the last message by calling {tool}."


def remove_functions(request: FittedRequest, job: Conversion) -> None:
    """Calls in the history are refused too, so they and their results become text."""
    if request.tools:
        job.report("tools_omitted", request.tools[0].at, "this model cannot call functions")
        request.tools = []
    turns: list[Turn] = []
    for turn in request.turns:
        if isinstance(turn, Message):
            turns.append(turn)
            continue
        job.report("content_as_text", turn.calls[0].at, "calls and their results became text")
        said: list[Part] = [_call_as_text(part, job) if isinstance(part, Call) else part for part in turn.message.parts]
        returned: list[Part] = []
        for call, result in zip(turn.calls, turn.results, strict=True):
            returned += [Text(f"[{call.name} {'failed' if result.is_error else 'returned'}]\n"), *result.parts]
        turns += [Message(turn.message.role, said, turn.message.at), Message(USER, returned, turn.message.at)]
    request.turns = turns


def _call_as_text(call: Call, job: Conversion) -> Text:
    return Text(f"[Called {call.name} with {as_text(call.arguments, job.values)}]", call.cache)
