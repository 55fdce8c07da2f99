"""The spelling of `thinking` and `output_config.effort`. Their rules are in `request/thinking.py`."""

from ...core import fields
from ...core.conversion import Conversion
from ...core.paths import ROOT, Json
from ...core.reasoning import NO_INTENT
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Request
from ...request.thinking import RequestFacts, plan_thinking, refused_sampling
from ..common.claude_thinking import clear_effort, read_thinking, write_thinking


def read_reasoning(payload: Json, request: Request, reading: Reading) -> None:
    effort = fields.string(fields.mapping(payload, "output_config", ROOT), "effort", "output_config")
    thinking = fields.mapping(payload, "thinking", ROOT)
    read_thinking(thinking, "thinking", effort, ("output_config", "effort"), request, reading)


def write_reasoning(body: Json, request: FittedRequest, job: Conversion) -> None:
    if request.intent is not NO_INTENT and (plan := plan_thinking(request, _facts_of(body), job)) is not None:
        write_thinking(plan, body)
        if plan.raised_limit is not None:
            body["max_tokens"] = plan.raised_limit
    if "temperature" in body or "top_p" in body or "top_k" in body:
        for key in refused_sampling(request, body, thinking_type(body) not in (None, "disabled"), job):
            del body[key]


def thinking_type(body: Json) -> object:
    thinking = body.get("thinking")
    return thinking.get("type") if isinstance(thinking, dict) else None


def _facts_of(body: Json) -> RequestFacts:
    """The body may be a copy of the client's, which nobody has checked."""
    limit, choice = body.get("max_tokens"), body.get("tool_choice")
    forces_call = isinstance(choice, dict) and choice.get("type") in ("any", "tool")
    return RequestFacts(limit if type(limit) is int else None, forces_call, lambda: _has_unsigned_turn(body))


def _has_unsigned_turn(body: Json) -> bool:
    """The assistant's turn starts after the last user message that has no tool result, and must open with thinking."""
    opening: Json | None = None
    for _, message in reversed(fields.dicts_in(body, "messages")):
        role = message.get("role")
        if role == "assistant":
            opening = message
        elif role == "user" and not _has_result(message.get("content")):
            break
    if opening is None:
        return False
    kinds = [block.get("type") for _, block in fields.dicts_in(opening, "content") if block.get("type") != "compaction"]
    return not kinds or kinds[0] not in ("thinking", "redacted_thinking")


def _has_result(content: object) -> bool:
    for block in content if isinstance(content, list) else ():
        if isinstance(block, dict) and block.get("type") == "tool_result":
            return True
    return False


def clear_reasoning(body: Json) -> None:
    body.pop("thinking", None)
    clear_effort(body, "output_config")
