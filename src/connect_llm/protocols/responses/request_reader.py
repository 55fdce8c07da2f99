"""Reading a request."""

from typing import Final

from ...core import fields
from ...core.errors import wrong_type
from ...core.paths import ROOT, Json
from ...ir.parts import Text
from ...ir.reading import Reading, Shape
from ...ir.request import Given, Message, Request, StoredHistory
from ...ir.roles import SYSTEM, USER
from ...request.summary import ask_for_summary
from ..common.layout import Layout
from ..common.marks import CACHE_CONTROL, read_request_mark
from ..common.settings import limit_reader, setting_reader, setting_readers
from ..openai_common.request_reader import read_output
from ..openai_common.wire import SETTING_KEYS
from .compaction import ends_in_trigger
from .hosted_tools import INCLUDE_RESULTS, read_call_limit
from .input_reader import InputReader
from .reasoning import read_reasoning
from .tools_reader import read_choice, read_tools
from .wire import INCLUDE_LOGPROBS, INCLUDE_REASONING, STORED_HISTORY_KEYS

_TEXT_CONFIG: Final = Shape(("format", "verbosity"))
_read_verbosity: Final = setting_reader("verbosity", "verbosity", "text")
_read_logprob_count: Final = setting_reader("top_logprobs", "top_logprobs")


def read_request(payload: Json, request: Request, reading: Reading) -> None:
    _LAYOUT.read(payload, request, reading)
    given = payload.get("input")
    if isinstance(given, list) and ends_in_trigger(given):
        InputReader(request, reading).read(given[:-1])
        ask_for_summary(request, ("input", len(given) - 1))
    elif isinstance(given, list):
        InputReader(request, reading).read(given)
    elif isinstance(given, str):
        request.items.append(Message(USER, [Text(given)], "input"))
    elif given is not None or not request.stored:
        raise wrong_type("input", "a string or an array", given)
    if "max_tool_calls" in payload:
        read_call_limit(payload, request, reading)
    if CACHE_CONTROL in payload:
        read_request_mark(payload, request, reading)


def _read_instructions(payload: Json, request: Request, reading: Reading) -> None:
    request.items.append(Message(SYSTEM, [Text(fields.string(payload, "instructions", ROOT))], "instructions"))


def _read_stored_history(payload: Json, request: Request, reading: Reading) -> None:
    keys = filter(payload.get, STORED_HISTORY_KEYS)
    request.stored = tuple(StoredHistory("responses_state_omitted", key) for key in keys)


def _read_text_config(payload: Json, request: Request, reading: Reading) -> None:
    config = fields.mapping(payload, "text", ROOT)
    reading.set_aside(config, _TEXT_CONFIG, "text")
    if "verbosity" in config:
        _read_verbosity(config, request, reading)
    if spec := fields.mapping(config, "format", "text"):
        at = ("text", "format")
        request.output = read_output(fields.string(spec, "type", at), spec, at, reading)


def _read_include(payload: Json, request: Request, reading: Reading) -> None:
    for index, name in enumerate(fields.strings(payload, "include", ROOT)):
        if name == INCLUDE_LOGPROBS:
            request.settings["logprobs"] = Given(True, ("include", index))
        elif name != INCLUDE_REASONING and name not in INCLUDE_RESULTS.values():  # the client gets those in any case
            reading.report("unsupported_request_field", ("include", index), "an include entry has no equivalent")


def _read_top_logprobs(payload: Json, request: Request, reading: Reading) -> None:
    """Here the count alone asks for log probabilities, while other formats have a switch beside it."""
    _read_logprob_count(payload, request, reading)
    if "top_logprobs" in request.settings:
        request.settings.setdefault("logprobs", Given(True, "top_logprobs"))


_LAYOUT: Final = Layout(
    readers={
        **setting_readers(SETTING_KEYS),
        **dict.fromkeys(STORED_HISTORY_KEYS, _read_stored_history),
        "max_output_tokens": limit_reader("max_output_tokens"),
        "instructions": _read_instructions,
        "tools": read_tools,
        "tool_choice": read_choice,
        "reasoning": read_reasoning,
        "text": _read_text_config,
        "include": _read_include,
        "top_logprobs": _read_top_logprobs,
    },
    read_apart=("model", "input", "stream", "stream_options", "max_tool_calls", CACHE_CONTROL),
    codes={"background": "responses_state_omitted"},
    defaults={"background": False, "truncation": "disabled"},
)
