"""Writing a request. Cache marks are gathered along the way and written last, since Claude takes only a few."""

import re
from typing import Final

from ...core.conversion import Conversion
from ...core.digest import digest
from ...core.paths import At, Json
from ...ir.request import FittedRequest, Mode, Result, Round, Tool, ToolChoice
from ...ir.roles import ASSISTANT, USER, Role
from ...models.rules import ModelRules
from ...request.marks import PlacedMark, fit_marks
from ...request.tools import is_enforced
from ..common.hosted import insert_hosted
from ..common.marks import CACHE_CONTROL, CACHE_CONTROL_LIFETIMES, write_mark
from ..common.settings import report_setting, setting_outlets, stop_sequences, within, write_settings
from .content_writer import write_parts
from .hosted_tools import write_hosted
from .wire import SETTING_KEYS

_ROLE_WORDS: Final = {role: role.value for role in Role}
# By OpenAI's name: https://platform.claude.com/docs/en/api/service-tiers. `auto` uses priority capacity, if any.
_STANDARD, _AUTO = "standard_only", "auto"
_TIERS: Final = {"default": _STANDARD, "flex": _STANDARD, "priority": _AUTO, "fast": _AUTO, "scale": _AUTO}
# Claude refuses a user id that is longer, or that looks like an e-mail address or a phone number.
_LONGEST_USER_ID: Final = 256
_PERSONAL: Final = re.compile(r".*@.*|\+?[\d\s().-]{7,}", re.DOTALL)


def write_request(request: FittedRequest, job: Conversion) -> Json:
    marks: list[PlacedMark] = []
    parallel = request.settings.pop("parallel_calls", None)
    tools = _write_tools(request, marks, job) if request.tools or request.hosted else []
    body: Json = {"model": request.model, "max_tokens": request.limit}
    if request.system:
        body["system"] = [block for message in request.system for block in write_parts(message.parts, marks)]
    body["messages"] = _write_messages(request, marks, job)
    if tools:
        body["tools"] = tools
        one_call = parallel is not None and not parallel.value
        if request.choice is not None or one_call:
            body["tool_choice"] = _write_choice(request.choice, one_call)
    if (output := request.output) is not None and output.schema is not None:
        body["output_config"] = {"format": {"type": "json_schema", "schema": output.described(output.schema)}}
    if request.settings:
        _write_user_id(request, body, job)
        write_settings(request, OUTLETS, body, job)
    if marks:
        for placed in fit_marks(marks, job):
            write_mark(placed.mark, placed.block, CACHE_CONTROL, CACHE_CONTROL_LIFETIMES, job)
    elif job.options.claude_auto_cache:
        _add_automatic_marks(body)
    if request.stream:
        body["stream"] = True
    return body


def _write_messages(request: FittedRequest, marks: list[PlacedMark], job: Conversion) -> list[Json]:
    """Neighbours with the same role become one message, so a user's words follow the results before them."""
    messages: list[Json] = []
    role = None
    content: list[Json] = []
    for turn in request.turns:
        message = turn.message if type(turn) is Round else turn
        if message.role is role:
            content += write_parts(message.parts, marks)
        else:
            role, content = message.role, write_parts(message.parts, marks)
            messages.append({"role": _ROLE_WORDS[role], "content": content})
        if type(turn) is Round:
            role, content = USER, []
            for index, call in enumerate(turn.calls):
                content.append(_write_result(call.id, turn.results[index], marks))
            messages.append({"role": "user", "content": content})
    if role is ASSISTANT and content[-1].get("text", "")[-1:].isspace():
        content[-1]["text"] = content[-1]["text"].rstrip()
        job.report("prefill_trimmed", message.at, "the last assistant turn may not end in white space")
    return messages


def _write_result(id: str, result: Result, marks: list[PlacedMark]) -> Json:
    content: str | list[Json]
    mark = result.cache
    if isinstance(result.content, str):
        content = result.content
    else:
        inner_marks: list[PlacedMark] = []
        content = write_parts(result.content, inner_marks)
        if inner_marks and mark is None:  # Claude takes a mark on a result, and refuses one within it
            mark = inner_marks[-1].mark
    block: Json = {"type": "tool_result", "tool_use_id": id, "content": content}
    if result.is_error:
        block["content"], block["is_error"] = content or "Error", True  # Claude refuses an empty error
    if mark is not None:
        marks.append(PlacedMark(mark, block))
    return block


def _write_tools(request: FittedRequest, marks: list[PlacedMark], job: Conversion) -> list[Json]:
    tools = [_write_function(tool, request.rules, marks, job) for tool in request.tools]
    if request.hosted:
        insert_hosted(tools, request, lambda tool: write_hosted(tool, job))
    return tools


def _write_function(tool: Tool, rules: ModelRules, marks: list[PlacedMark], job: Conversion) -> Json:
    written: Json = {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
    if not tool.description:
        del written["description"]
    if tool.strict and is_enforced(tool, rules, job):
        written["strict"] = True
    if tool.cache is not None:
        marks.append(PlacedMark(tool.cache, written))
    return written


def _write_choice(choice: ToolChoice | None, one_call: bool) -> Json:
    written: Json
    if choice is None or choice.mode is Mode.AUTO:
        written = {"type": "auto"}
    elif choice.mode is Mode.NONE:
        return {"type": "none"}  # this type takes no other key
    elif choice.hosted:
        written = {"type": "tool", "name": choice.hosted[0].kind.value}
    else:
        written = {"type": "tool", "name": choice.allowed[0].name} if choice.allowed else {"type": "any"}
    if one_call:
        written["disable_parallel_tool_use"] = True
    return written


def _write_user_id(request: FittedRequest, body: Json, job: Conversion) -> None:
    """OpenAI has two such ids and Claude has one, so the newer wins."""
    for name in ("safety_identifier", "user"):
        if (given := request.settings.pop(name, None)) is not None:
            is_refused = len(given.value) > _LONGEST_USER_ID or _PERSONAL.fullmatch(given.value)
            id = digest(given.value) if is_refused else given.value
            if body.setdefault("metadata", {"user_id": id})["user_id"] != id:
                report_setting(name, id, given.at, "differs from the one user id that the target takes", job)


def _add_automatic_marks(body: Json) -> None:
    """One mark for what conversations share, and the top-level one, which moves along with this conversation."""
    if shared := body.get("system") or body.get("tools"):
        shared[-1][CACHE_CONTROL] = {"type": "ephemeral"}
    body[CACHE_CONTROL] = {"type": "ephemeral"}


def _fit_tier(tier: str, at: At, request: FittedRequest, job: Conversion) -> str | None:
    """We never ask for fast mode, which few models have."""
    if not request.rules.service_tiers or tier not in _TIERS:
        if tier != "default":
            report_setting("service_tier", tier, at, "is not one that the target has", job)
        return None
    if tier != "default":
        job.report("parameter_adjusted", at, f"the service tier became {_TIERS[tier]}, the nearest that Claude has")
    return _TIERS[tier]


OUTLETS: Final = setting_outlets(
    SETTING_KEYS | {"service_tier": "service_tier"},
    service_tier=_fit_tier,
    temperature=within(0, 1),
    top_p=within(0, 1),
    stop=stop_sequences(most=None, blank=False),
)
