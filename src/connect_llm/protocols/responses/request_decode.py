"""Reading a request."""

from ...core import fields
from ...core.context import ToolKey
from ...core.conversion import Conversion
from ...core.errors import invalid, wrong_type
from ...core.paths import ROOT, At, Json
from ...ir.parts import Call, Opaque, Part, Result, Text, Thought
from ...ir.request import ASSISTANT, SYSTEM, USER, Message, Request, Settings
from ...passes.envelope import TAG
from ...passes.tools import flat_name
from ..common.server_state import refuse_server_state
from ..common.settings import Layout, read_setting, read_settings
from ..openai_common import request_decode as common
from .content_decode import (
    ITEM_DEFAULTS,
    ITEM_KEYS,
    MESSAGE_KEYS,
    read_call,
    read_content,
    read_other,
    read_phase,
    read_thought,
)
from .tools_decode import read_choice, read_tools
from .wire import ENCRYPTED_REASONING, LOGPROBS, SETTING_KEYS, TOOL_SEARCH

_SERVER_STATE = ("previous_response_id", "conversation", "prompt")
_LAYOUT = Layout(
    settings=SETTING_KEYS,
    structure=frozenset(
        {
            *("model", "input", "instructions", "stream", "stream_options", "include", "text"),
            *("tools", "tool_choice", "reasoning", *_SERVER_STATE),
        }
    ),
    codes={"background": "responses_state_omitted"},
    defaults={"background": False, "truncation": "disabled"},
)
_ROLES = {"user": USER, "assistant": ASSISTANT, "system": SYSTEM, "developer": SYSTEM}
_RESULT_KEYS = ITEM_KEYS | {"call_id", "output", "name", "namespace"}


def decode_request(payload: Json, job: Conversion) -> Request:
    settings: Settings = {}
    read_settings(payload, _LAYOUT, ROOT, settings, job)
    request = Request([], [], settings)
    request.stream = "stream" in payload and bool(fields.boolean(payload, "stream", ROOT))
    if "previous_response_id" in payload or "conversation" in payload or "prompt" in payload:
        for key in filter(payload.get, _SERVER_STATE):
            refuse_server_state("responses_state_omitted", key, job)
    if "tools" in payload:
        read_tools(payload, ROOT, request, job)
    if payload.get("instructions") is not None:
        request.items.append(Message(SYSTEM, [Text(fields.string(payload, "instructions", ROOT))], "instructions"))
    given = payload.get("input")
    if isinstance(given, list):
        _InputReader(request, job).read(given)
    elif isinstance(given, str):
        request.items.append(Message(USER, [Text(given)], "input"))
    elif given is not None or not any(map(payload.get, _SERVER_STATE)):
        raise wrong_type("input", "a string or an array", given)
    if payload.get("tool_choice") is not None:
        request.choice = read_choice(payload["tool_choice"], "tool_choice", job)
    if "text" in payload:
        _read_text_config(fields.mapping(payload, "text", ROOT), request, job)
    if "include" in payload:
        _read_include(fields.strings(payload, "include", ROOT), settings, job)
    if "top_logprobs" in settings:
        settings.setdefault("logprobs", (True, "top_logprobs"))
    return request


def _read_text_config(config: Json, request: Request, job: Conversion) -> None:
    job.drop_others(config, {"format", "verbosity"}, "text")
    read_setting(config, "verbosity", "verbosity", "text", request.settings, job)
    if spec := fields.mapping(config, "format", "text"):
        at = ("text", "format")
        request.output = common.read_output(fields.string(spec, "type", at), spec, at, job)


def _read_include(include: list[str], settings: Settings, job: Conversion) -> None:
    for index, name in enumerate(include):
        if name == LOGPROBS:
            settings["logprobs"] = (True, ("include", index))
        elif name != ENCRYPTED_REASONING:  # the envelope answers that one
            job.report("unsupported_request_field", ("include", index), "an include entry has no equivalent")


class _InputReader:
    """Groups items into turns: reasoning, one message and calls belong together until something else comes."""

    __slots__ = ("job", "request", "spoken", "turn")

    def __init__(self, request: Request, job: Conversion) -> None:
        self.request = request
        self.job = job
        self.turn: list[Part] | None = None
        self.spoken = False  # the turn has its message

    def read(self, given: list[object]) -> None:
        items, job = self.request.items, self.job
        for index, item in enumerate(given):
            at = ("input", index)
            if not isinstance(item, dict):
                raise wrong_type(at, "an object", item)
            kind = item.get("type")
            if kind == "function_call" or kind == "custom_tool_call":
                self._turn(at).append(read_call(item, at, job))
            elif kind == "function_call_output" or kind == "custom_tool_call_output":
                self.turn = None
                items.append(_read_result(item, at, job))
            elif kind == "message" or (kind is None and ("role" in item or "id" not in item)):
                self._message(item, at)
            else:
                self._other(fields.string(item, "type", at) or "item_reference", item, at)

    def _turn(self, at: At, starts_anew: bool = False) -> list[Part]:
        if self.turn is None or starts_anew:
            self.turn, self.spoken = [], False
            self.request.items.append(Message(ASSISTANT, self.turn, at))
        return self.turn

    def _message(self, item: Json, at: At) -> None:
        role = item.get("role")
        role = _ROLES.get(role) if isinstance(role, str) else None
        if role is None:
            raise invalid((at, "role"), "expected user, assistant, system or developer")
        if not MESSAGE_KEYS.issuperset(item):
            self.job.drop_others(item, MESSAGE_KEYS, at)
        content = item.get("content")
        parts: list[Part] = [Text(content)] if type(content) is str else read_content(item, "content", at, self.job)
        if role is ASSISTANT:
            self._turn(at, self.spoken).extend(parts)
            self.spoken = True
            if "phase" in item:
                read_phase(item, at, self.job)
        else:
            self.turn = None
            self.request.items.append(Message(role, parts, at))

    def _other(self, kind: str, item: Json, at: At) -> None:
        request, job = self.request, self.job
        by_client = item.get("execution") == "client"
        if kind == "reasoning":
            self._thought(read_thought(item, at, job), at)
        elif kind == "item_reference":
            refuse_server_state("responses_state_omitted", at, job, "item_reference")
        elif kind == "additional_tools":
            read_tools(item, at, request, job)
        elif kind == "agent_message":
            self.turn = None
            job.drop_others(item, ITEM_KEYS | {"content"}, at)
            request.items.append(Message(USER, read_content(item, "content", at, job), at))
        elif kind == "tool_search_call" and by_client:
            arguments = item.get("arguments")
            if not isinstance(arguments, str):
                arguments = job.own(fields.mapping(item, "arguments", at), (at, "arguments"))
            key = ToolKey(TOOL_SEARCH, "", "search")
            self._turn(at).append(Call(fields.string(item, "call_id", at), TOOL_SEARCH, arguments, at, key))
        elif kind == "tool_search_output":
            self._found_tools(item, at, by_client)
        else:
            part = read_other(kind, item, at, job)
            if isinstance(part, Opaque):
                job.drop_type(part.code, at, kind)
            else:
                self._turn(at).append(part)

    def _thought(self, thought: Thought, at: At) -> None:
        sealed = thought.state is not None and thought.state.data.startswith(TAG)
        if thought.text or thought.state:
            self._turn(at, self.spoken and not sealed).append(thought)

    def _found_tools(self, item: Json, at: At, by_client: bool) -> None:
        known = len(self.request.tools)
        read_tools(item, at, self.request, self.job)
        if not by_client:
            self.job.drop_type("hosted_tool_artifact_omitted", at, "tool_search_output")
            return
        names = ", ".join(flat_name(tool.origin) if tool.origin else tool.name for tool in self.request.tools[known:])
        self.turn = None
        text = f"Tools loaded: {names}" if names else "No tools were found."
        self.request.items.append(Result(fields.string(item, "call_id", at), text, at))


def _read_result(item: Json, at: At, job: Conversion) -> Result:
    id, output = item.get("call_id"), item.get("output")
    if type(id) is str and type(output) is str and _RESULT_KEYS.issuperset(item):
        return Result(id, output, at)
    job.drop_others(item, _RESULT_KEYS, at, defaults=ITEM_DEFAULTS)
    content = output if isinstance(output, str) else read_content(item, "output", at, job)
    return Result(fields.string(item, "call_id", at), content, at)
