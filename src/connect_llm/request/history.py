"""Putting a conversation into the one shape that every provider accepts.

Afterwards each message with calls is a `Round` that holds their results, so a writer cannot help writing results
directly after their calls and in their order. Every repair depends only on what precedes it or sits at the tail, so a
longer conversation starts the way that the shorter one did.
"""

from collections import deque
from typing import Final, NamedTuple

from ..core.conversion import Conversion
from ..core.paths import ROOT, At
from ..ir.parts import Call, Text
from ..ir.request import FittedRequest, Message, Result, Round, Turn, message_of
from ..ir.roles import ASSISTANT, SYSTEM, USER
from ..ir.traits import LateSystem
from .content import fit_message, fit_parts, fit_result

FILLER: Final = "Continue."  # for a place where the target needs words and the client gave none
MISSING_RESULT: Final = "Error: this tool call was not answered."
_UNANSWERED: Final = Result("", "", ROOT)  # holds a call's place among the results until its own comes
_BILLING_HEADER: Final = "x-anthropic-billing-header:"  # Claude Code's; it changes on every request and defeats caches
_AFTER_USER: Final = LateSystem.AFTER_USER


class History:
    """Fills in a request's `system` and `turns`."""

    def __init__(self, request: FittedRequest, job: Conversion) -> None:
        self.rounds: list[Round] = []
        self.calls: list[Call] = []  # of all the rounds
        self.media_must_move = False  # some result holds media that the target takes only from the user
        self._has_late_system = False
        self._request = request
        self._turns = request.turns
        self._traits = request.traits
        self._job = job

    def repair(self, items: list[Message | Result]) -> None:
        traits, job, turns = self._traits, self._job, self._turns
        latest: Round | None = None
        awaited = 0  # most results come in the order of their calls; this is the next of the latest round
        answered = 0
        strays: _Strays | None = None
        for item in items:
            if type(item) is Message:
                calls = fit_message(item, traits, job)
                if not awaited and latest is not None and item.role is ASSISTANT and turns[-1] is latest:
                    _continue_round(latest, item, calls)  # the assistant went on before any result came
                    self.calls += calls
                elif calls:
                    latest, awaited = Round(item, calls, [_UNANSWERED] * len(calls)), 0
                    turns.append(latest)
                    self.rounds.append(latest)
                    self.calls += calls
                elif item.role is SYSTEM:
                    self._add_system(item)
                elif item.parts or traits.empty_messages:
                    turns.append(item)
                continue
            if (
                latest is not None
                and awaited < len(latest.calls)
                and item.id == latest.calls[awaited].id
                and (item.id or item.name == latest.calls[awaited].name)
            ):
                latest.results[awaited] = item
                awaited += 1
            else:
                strays = strays or _Strays(self.rounds)
                if not strays.place(item):
                    turns.append(self._orphan(item))
                    continue
                latest = None  # from here to the next round, the order says nothing
            answered += 1
            if (item.is_error or type(item.content) is not str) and fit_result(item, traits, job):
                self.media_must_move = True
        if answered < len(self.calls):
            self._answer_the_rest()
        if self._has_late_system and traits.late_system is _AFTER_USER:
            self._demote_before_user()
        self._add_user_turns()

    def _answer_the_rest(self) -> None:
        for round in self.rounds:
            for index, call in enumerate(round.calls):
                if round.results[index] is _UNANSWERED:
                    round.results[index] = Result(call.id, MISSING_RESULT, call.at, is_error=True)
                    self._job.report("tool_result_missing", call.at, "a call has no result, and got an error result")

    def _orphan(self, result: Result) -> Message:
        code = "tool_result_orphaned" if result.id or result.name else "tool_call_id_missing"
        self._job.report(code, result.at, "a tool result answers no call, and became user text")
        parts = fit_parts(result.make_editable(), USER, self._traits, self._job)
        return Message(USER, parts or [Text("(empty tool result)")], result.at)

    def _add_system(self, message: Message) -> None:
        """A later system message keeps its place, and its role if the target allows one there."""
        _drop_billing_header(message)
        if not message.parts:
            return
        if self._traits.system and not self._turns:
            self._request.system.append(message)
            return
        late = self._traits.late_system
        if (
            not self._traits.system
            or late is LateSystem.NEVER
            or (late is _AFTER_USER and _ends_in_speech(self._turns))
        ):
            self._demote(message)
        self._turns.append(message)
        self._has_late_system = True

    def _demote_before_user(self) -> None:
        """Claude takes a later system message only at the end, or just before the assistant speaks."""
        waiting: list[Message] = []
        for message in map(message_of, self._turns):
            if message.role is SYSTEM:
                waiting.append(message)
            elif waiting:
                if message.role is USER:
                    for system in waiting:
                        self._demote(system)
                waiting.clear()

    def _demote(self, message: Message) -> None:
        self._job.report("system_message_as_user", message.at, "a system message became user text")
        message.role = USER

    def _add_user_turns(self) -> None:
        turns = self._turns
        if not turns or (self._traits.user_first and message_of(turns[0]).role is not USER):
            turns.insert(0, self._filler_turn(message_of(turns[0]).at if turns else ROOT, "start"))
        if _ends_in_speech(turns) and not self._takes_prefill():
            turns.append(self._filler_turn(message_of(turns[-1]).at, "end"))

    def _takes_prefill(self) -> bool:
        traits, output = self._traits, self._request.output
        if output is None:  # an answer that is searched for a whole JSON value must not continue one
            return traits.prefill and not self._request.notes.wants_json
        return traits.prefill and (traits.prefill_with_output or output.schema is None)

    def _filler_turn(self, at: At, side: str) -> Message:
        message = f"the target needs a user turn with content at the conversation's {side}"
        self._job.report("user_turn_added", at, message)
        return Message(USER, [Text(FILLER)], at)


def _continue_round(round: Round, more: Message, calls: list[Call]) -> None:
    round.message.parts += more.parts
    round.calls += calls
    round.results += [_UNANSWERED] * len(calls)


def _ends_in_speech(turns: list[Turn]) -> bool:
    """Whether the assistant has the last word. After a round, the results do."""
    last = turns[-1]
    return isinstance(last, Message) and last.role is ASSISTANT


def _drop_billing_header(message: Message) -> None:
    for index, part in enumerate(message.parts):
        if type(part) is Text and part.text.startswith(_BILLING_HEADER):
            part.text = part.text.partition("\n")[2]
            if not part.text.strip():
                del message.parts[index]
            return


class _Seat(NamedTuple):
    """The place of one call's result."""

    round: Round
    place: int


class _Strays:
    """Finds the call of a result that is out of order, late, or has no id. It is built only when one turns up."""

    def __init__(self, rounds: list[Round]) -> None:
        self._rounds = rounds
        self._indexed = 0  # how many of the rounds
        self._by_id: dict[str, deque[_Seat]] = {}
        self._by_name: dict[str, deque[_Seat]] = {}

    def place(self, result: Result) -> bool:
        for round in self._rounds[self._indexed :]:
            for place, call in enumerate(round.calls):
                self._by_id.setdefault(call.id, deque()).append(_Seat(round, place))
                self._by_name.setdefault(call.name, deque()).append(_Seat(round, place))
        self._indexed = len(self._rounds)
        seat = self._free(self._by_id.get(result.id), any_round=True) if result.id else None
        if seat is None and result.name:
            seat = self._free(self._by_name.get(result.name), any_round=False)
        if seat is not None:
            seat.round.results[seat.place] = result
        return seat is not None

    def _free(self, seats: deque[_Seat] | None, any_round: bool) -> _Seat | None:
        """Ids and names repeat across rounds, so the latest round's call goes before an abandoned one."""
        while seats:
            seat = seats.popleft()
            is_current = seat.round is self._rounds[-1]
            if seat.round.results[seat.place] is _UNANSWERED and (is_current or (any_round and not seats)):
                return seat
        return None
