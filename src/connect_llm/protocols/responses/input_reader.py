"""Reading a request's `input`, and finding the assistant's turns in its flat list of items."""

from typing import Final

from ...core import fields
from ...core.errors import invalid, wrong_type
from ...core.paths import At, Json
from ...ir.parts import Call, Part, Text
from ...ir.reading import Reading, Shape
from ...ir.request import Message, Request, Result, StoredHistory
from ...ir.roles import ASSISTANT, SYSTEM, USER
from ...reasoning.envelope import TAG
from ...request.content import mark_last
from ...request.tools import flat_name
from ..common.marks import MARK_KEYS, read_mark
from .client_tools import CALL_TYPES, RESULT_TYPES, read_client_call, read_client_result, runs_in_container
from .compaction import read_compaction
from .content_reader import (
    CALL_DEFAULTS,
    ITEM_KEYS,
    MESSAGE_SHAPE,
    attach_phase,
    read_call,
    read_content,
    read_other_item,
    read_thought,
)
from .tools_reader import read_tools
from .wire import TOOL_SEARCH

_AGENT_MESSAGE: Final = Shape((*ITEM_KEYS, "content"))
_RESULT: Final = Shape((*ITEM_KEYS, "call_id", "output", "name", "namespace"), defaults=CALL_DEFAULTS)


class InputReader:
    """Neighbouring items of the assistant are one turn. A second message starts another, as does new reasoning."""

    def __init__(self, request: Request, reading: Reading) -> None:
        self.request = request
        self.reading = reading
        self.turn_with_message: Message | None = None  # the latest one; it takes no second message
        self.closed_turn: Message | None = None  # the latest one that takes nothing more
        self.in_container = False  # OpenAI ran the latest shell call, so its output is not the client's

    def read(self, items: list[object]) -> None:
        for index, item in enumerate(items):
            at = ("input", index)
            if not isinstance(item, dict):
                raise wrong_type(at, "an object", item)
            kind = item.get("type")
            # A message may leave out its type, and so may a reference to a stored item, which has only an id.
            if kind == "message" or (kind is None and ("role" in item or "id" not in item)):
                self._read_message(item, at)
            elif kind == "function_call" or kind == "custom_tool_call":
                self._turn(self.closed_turn, at).parts.append(read_call(item, at, self.reading))
            elif kind == "function_call_output" or kind == "custom_tool_call_output":
                self.request.items.append(self._read_result(item, at))
            elif kind == "reasoning":
                self._read_reasoning(item, at)
            else:
                self._read_other(fields.string(item, "type", at) or "item_reference", item, at)

    def _turn(self, unless: Message | None, at: At) -> Message:
        """The assistant's turn that is going on, unless it is the given one; else a new turn."""
        items = self.request.items
        turn = items[-1] if items else None
        if type(turn) is not Message or turn.role is not ASSISTANT or turn is unless:
            turn = Message(ASSISTANT, [], at)
            items.append(turn)
        return turn

    def _read_message(self, item: Json, at: At) -> None:
        role, parts = item.get("role"), self._read_marked_content(item, MESSAGE_SHAPE, "content", at)
        if role == "user":
            self.request.items.append(Message(USER, parts, at))
        elif role == "assistant":
            if "phase" in item:
                attach_phase(item, parts, at, self.reading)
            turn = self.turn_with_message = self._turn(self.turn_with_message, at)
            turn.parts += parts
        elif role == "system" or role == "developer":
            self.request.items.append(Message(SYSTEM, parts, at))
        else:
            raise invalid((at, "role"), "expected user, assistant, system or developer")

    def _read_result(self, item: Json, at: At) -> Result:
        id, output = item.get("call_id"), item.get("output")
        if type(output) is not str or not _RESULT.known.issuperset(item):
            output = self._read_marked_content(item, _RESULT, "output", at)
        return Result(id if type(id) is str else fields.string(item, "call_id", at), output, at)

    def _read_marked_content(self, item: Json, shape: Shape, key: str, at: At) -> list[Part]:
        """LiteLLM and OpenRouter take a cache mark on a whole item."""
        content = item.get(key)
        parts: list[Part] = [Text(content)] if type(content) is str else read_content(item, key, at, self.reading)
        if not shape.known.issuperset(item):
            self.reading.set_aside({name: item[name] for name in item if name not in MARK_KEYS}, shape, at)
            mark_last(parts, read_mark(item, at, self.reading))
        return parts

    def _read_reasoning(self, item: Json, at: At) -> None:
        thought = read_thought(item, at, self.reading)
        if thought is None:
            return
        # An envelope of ours may follow the text of its own answer, so it is no sign of a new turn.
        if thought.state is None or not thought.state.data.startswith(TAG):
            self.closed_turn = self.turn_with_message
        self._turn(self.closed_turn, at).parts.append(thought)

    def _read_other(self, kind: str, item: Json, at: At) -> None:
        request, reading = self.request, self.reading
        if kind == "item_reference":
            request.stored += (StoredHistory("responses_state_omitted", at, kind),)
        elif kind == "compaction":
            request.items.append(read_compaction(item, at, reading))
        elif kind == "additional_tools":
            read_tools(item, request, reading, at)
        elif kind == "agent_message":
            reading.set_aside(item, _AGENT_MESSAGE, at)
            request.items.append(Message(USER, read_content(item, "content", at, reading), at))
        elif kind in CALL_TYPES and self._is_clients(item, at):
            self._turn(self.closed_turn, at).parts.append(read_client_call(CALL_TYPES[kind], item, at, reading))
        elif kind in RESULT_TYPES and not (self.in_container and kind == "shell_call_output"):
            request.items.append(read_client_result(item, at, reading))
        elif kind == "tool_search_output":
            self._read_found_tools(item, at)
        elif kind == "tool_search_call" and item.get("execution") == "client":
            self._turn(self.closed_turn, at).parts.append(self._read_tool_search(item, at))
        else:
            self._turn(self.closed_turn, at).parts.extend(read_other_item(kind, item, at, reading))

    def _is_clients(self, call: Json, at: At) -> bool:
        if call["type"] != "shell_call":
            return True
        self.in_container = runs_in_container(call, at)
        return not self.in_container

    def _read_tool_search(self, item: Json, at: At) -> Call:
        arguments = item.get("arguments")
        if not isinstance(arguments, str):
            arguments = self.reading.values.own(fields.mapping(item, "arguments", at), (at, "arguments"))
        return Call(fields.string(item, "call_id", at), TOOL_SEARCH.name, arguments, at, TOOL_SEARCH)

    def _read_found_tools(self, item: Json, at: At) -> None:
        """Other formats declare tools only at the top, so these join the others, and the result names them."""
        tools = self.request.tools
        known = len(tools)
        read_tools(item, self.request, self.reading, at)
        if item.get("execution") != "client":
            self.reading.set_aside_type("tool_search_output", at, "hosted_tool_artifact_omitted")
            return
        names = ", ".join(flat_name(tool.key) if tool.key else tool.name for tool in tools[known:])
        text = f"Tools loaded: {names}" if names else "No tools were found."
        self.request.items.append(Result(fields.string(item, "call_id", at), text, at))
