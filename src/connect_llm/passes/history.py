"""Putting a conversation into the one shape that every provider accepts.

Afterwards each call holds its result, so an encoder cannot help writing results directly after their calls and in
their order. Every repair depends only on what precedes it or sits at the tail, so a longer conversation starts
the way that the shorter one did.
"""

from collections import deque

from ..core.conversion import Conversion
from ..core.errors import invalid
from ..core.paths import ROOT
from ..ir.parts import Call, File, Part, Refusal, Result, Text, Thought
from ..ir.request import ASSISTANT, SYSTEM, USER, Message, Request
from ..ir.traits import RequestTraits
from .media import fit_file

TOOL = "tool"  # the place of media in a result
STAND_IN = "Continue."
MISSING_RESULT = "Error: this tool call was not answered."
ATTACHMENTS = "Attachments of tool call "
_NO_CALLS: list[Call] = []  # never changed
_BILLING_HEADER = "x-anthropic-billing-header:"  # Claude Code's; it changes on every request and defeats caches


class History:
    __slots__ = ("file_ids", "job", "moved", "traits", "unanswered")

    def __init__(self, traits: RequestTraits, file_ids: str, job: Conversion) -> None:
        self.traits = traits
        self.file_ids = file_ids
        self.job = job
        self.unanswered: _Unanswered | None = None
        self.moved: dict[int, list[Part]] = {}  # media that must leave a result, by the result's identity

    def repair(self, request: Request) -> list[Call]:
        """Fill in the request's `system` and `messages`. Returns every call."""
        system: list[Message] = []
        messages: list[Message] = []
        calls: list[Call] = []
        turn: list[Call] = []  # the latest calls, until a result comes
        turn_start = answered = 0  # in `calls`: the latest turn's first, and how many have results
        for item in request.items:
            if isinstance(item, Result):
                # Most results come in their calls' order, so the next unanswered call is the one.
                call = calls[answered] if self.unanswered is None and answered < len(calls) else None
                if (
                    call is None
                    or answered < turn_start
                    or call.id != item.id
                    or not (item.id or call.name == item.name)
                ):
                    self.unanswered = self.unanswered or _Unanswered(calls)
                    call = self.unanswered.take(item, turn_start)
                    if call is None:
                        messages.append(self._orphan(item))
                        continue
                call.result, turn = item, _NO_CALLS
                answered += 1
                if item.is_error or type(item.content) is not str:
                    self._fit_result(item)
                continue
            role, made = item.role, _NO_CALLS
            for part in item.parts:
                if type(part) is Call and role is ASSISTANT:
                    if made:
                        made.append(part)
                    else:
                        made = [part]
                elif type(part) is not Text or not part.text or part.text.isspace():
                    made = self._fit_message(item)
                    break
            if role is SYSTEM:
                self._add_system(item, system, messages)
            elif turn and role is ASSISTANT and messages[-1].calls is turn:  # it went on before any result came
                messages[-1].parts += item.parts
                turn += made
                calls += made
            elif made:
                item.calls = turn = made
                turn_start = len(calls)
                calls += made
                messages.append(item)
            elif item.parts or self.traits.empty_messages:
                messages.append(item)
        if answered < len(calls):
            self._answer_the_rest(calls)
        if not messages or messages[0].role is not USER or messages[-1].role is ASSISTANT:
            self._add_user_turns(messages)
        request.system, request.messages = system, messages
        return calls

    def _fit_message(self, message: Message) -> list[Call]:
        message.parts = self._fit_parts(message.parts, message.role)
        return [part for part in message.parts if type(part) is Call]

    def _answer_the_rest(self, calls: list[Call]) -> None:
        for call in calls:
            if call.result is None:
                call.result = Result(call.id, MISSING_RESULT, call.at, is_error=True)
                self.job.report("tool_result_missing", call.at, "a call has no result, and got an error result")

    def _orphan(self, result: Result) -> Message:
        code = "tool_result_orphaned" if result.id or result.name else "tool_call_id_missing"
        self.job.report(code, result.at, "a tool result answers no call, and became user text")
        return Message(USER, self._fit_parts(result.parts, USER) or [Text("(empty tool result)")], result.at)

    def _fit_result(self, result: Result) -> None:
        if result.is_error and not self.traits.error_flag:
            self.job.report("tool_result_error_flag_omitted", result.at, "the target cannot mark a result as an error")
        if isinstance(result.content, str):
            return
        if len(result.content) == 1 and type(only := result.content[0]) is Text and only.cache is None:
            result.content = only.text
            return
        parts = self._fit_parts(result.content, TOOL)
        leaving: list[Part] = [p for p in parts if isinstance(p, File) and not self.traits.takes_file(p, TOOL)]
        if leaving:
            self.moved[id(result)] = leaving
            parts = [p for p in parts if not isinstance(p, File) or self.traits.takes_file(p, TOOL)]
            self.job.report("tool_result_media_moved", result.at, "a result's media follows it in a user message")
        if len(parts) == 1 and type(parts[0]) is Text and parts[0].cache is None:
            result.content = parts[0].text
        else:
            result.content = parts or ""

    def _fit_parts(self, parts: list[Part], place: str) -> list[Part]:
        kept: list[Part] = []
        space = ""  # blank text that the target refuses alone, and that may be all that keeps two texts apart
        for part in parts:
            fitted: Part | None = part
            if isinstance(part, File):
                fitted = fit_file(part, USER if place is TOOL else place, self.traits, self.file_ids, self.job)
            elif isinstance(part, Refusal) and not (self.traits.refusals and place is ASSISTANT):
                self.job.report("refusal_as_text", part.at, "a refusal became text")
                fitted = Text(part.text)
            elif isinstance(part, Call) and place is not ASSISTANT:
                raise invalid(part.at, "only the assistant can call a tool")
            elif isinstance(part, Thought) and place is not ASSISTANT:
                self.job.report("unsupported_content_block", part.at, "only the assistant can hold reasoning")
                fitted = None
            if isinstance(fitted, Text) and not (fitted.text if self.traits.blank_text else fitted.text.strip()):
                space, fitted = fitted.text, fitted if fitted.state else None
            if fitted is not None:
                if space and type(fitted) is Text and kept and type(kept[-1]) is Text:
                    kept[-1].text += space
                space = ""
                kept.append(fitted)
        while kept and isinstance(kept[-1], Thought) and not self.traits.dangling_reasoning:
            self.job.report("encrypted_reasoning_omitted", kept[-1].at, "reasoning needs the item that followed it")
            kept.pop()
        return kept

    def _add_system(self, message: Message, system: list[Message], messages: list[Message]) -> None:
        """A late system message keeps its place, and its role if the target allows one there."""
        for part in message.parts:
            if type(part) is Text and part.text.startswith(_BILLING_HEADER):
                part.text = part.text.partition("\n")[2]
                message.parts = [kept for kept in message.parts if kept is not part or part.text.strip()]
                break
        if message.parts and messages:
            after_user = messages[-1].role is not ASSISTANT or messages[-1].calls
            if self.traits.late_system == "never" or (self.traits.late_system == "after_user" and not after_user):
                self.job.report("system_message_as_user", message.at, "a later system message became user text")
                message.role = USER
            messages.append(message)
        elif message.parts:
            system.append(message)

    def _add_user_turns(self, messages: list[Message]) -> None:
        if not messages or (self.traits.user_first and messages[0].role is not USER):
            messages.insert(0, self._stand_in(messages[0] if messages else None, "start"))
        if not self.traits.prefill and messages[-1].role is ASSISTANT and not messages[-1].calls:
            messages.append(self._stand_in(messages[-1], "end"))

    def _stand_in(self, neighbour: Message | None, side: str) -> Message:
        at = neighbour.at if neighbour else ROOT
        self.job.report(
            "user_turn_added", at, f"the target needs a user turn with content at the conversation's {side}"
        )
        return Message(USER, [Text(STAND_IN)], at)

    def attach_moved_media(self, request: Request) -> None:
        """Put media that left its result in a user message after the results. The calls have their final ids."""
        messages: list[Message] = []
        for message in request.messages:
            messages.append(message)
            parts: list[Part] = []
            for call in message.calls:
                if id(call.result) in self.moved:
                    parts += [Text(f"{ATTACHMENTS}{call.id or call.name}:"), *self.moved[id(call.result)]]
            if parts:
                messages.append(Message(USER, parts, message.at))
        request.messages = messages


class _Unanswered:
    """Finds the call of a result that is out of order, late, or has no id. Built only when one turns up."""

    __slots__ = ("by_id", "by_name", "calls", "indexed")

    def __init__(self, calls: list[Call]) -> None:
        self.calls = calls
        self.indexed = 0
        self.by_id: dict[str, deque[int]] = {}
        self.by_name: dict[str, deque[int]] = {}

    def take(self, result: Result, turn_start: int) -> Call | None:
        for number in range(self.indexed, len(self.calls)):
            call = self.calls[number]
            self.by_id.setdefault(call.id, deque()).append(number)
            self.by_name.setdefault(call.name, deque()).append(number)
        self.indexed = len(self.calls)
        found = self._first(self.by_id.get(result.id), turn_start, any_turn=True) if result.id else None
        if found is None and result.name:
            found = self._first(self.by_name.get(result.name), turn_start, any_turn=False)
        return None if found is None else self.calls[found]

    def _first(self, queue: deque[int] | None, turn_start: int, any_turn: bool) -> int | None:
        """Ids and names repeat across turns, so the latest turn's call goes before an abandoned one."""
        while queue:
            number = queue.popleft()
            if self.calls[number].result is None and (number >= turn_start or (any_turn and not queue)):
                return number
        return None
