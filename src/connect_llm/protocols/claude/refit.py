"""Fitting a copied request to another model."""

from ...core.fields import dicts_in, object_at
from ...core.paths import ROOT, At, Json
from ...ir.reading import Reading
from ...ir.traits import LateSystem
from ...request.abilities import call_instruction
from ...request.history import FILLER
from ..common.refit import Refit
from .content_reader import read_block
from .reasoning import clear_reasoning, read_reasoning, thinking_type, write_reasoning
from .request_writer import OUTLETS
from .wire import SETTING_KEYS

_TEXT = {"type": "text"}


def refit_request(body: Json, refit: Refit) -> None:
    refit.limit(body, "max_tokens", ROOT)
    refit.settings(body, SETTING_KEYS, ROOT, OUTLETS)
    choice = body.get("tool_choice")
    if isinstance(choice, dict) and choice.get("type") in ("any", "tool") and refit.must_unforce("tool_choice"):
        choice["type"] = "auto"
        _instruct(body, call_instruction(choice.pop("name", "")))
    _refit_messages(body, refit)
    for index, tool in dicts_in(body, "tools"):
        refit.strictness(tool, ("tools", index))
    asked_thinking = thinking_type(body)
    refit.reasoning(body, read_reasoning, clear_reasoning, write_reasoning)
    if asked_thinking is not None and thinking_type(body) is None:
        _drop_thinking_edits(body, refit)


def _instruct(body: Json, words: str) -> None:
    system = body.get("system") or []
    blocks = [{**_TEXT, "text": system}] if isinstance(system, str) else system
    if isinstance(blocks, list):
        body["system"] = [*blocks, {**_TEXT, "text": words}]


def _refit_messages(body: Json, refit: Refit) -> None:
    messages = dicts_in(body, "messages")
    added: list[object] = []
    for index, message in messages:
        at = ("messages", index)
        refit.parts(message, "content", at, _read_media, _TEXT)
        if not (refit.rules.images and refit.rules.documents):
            for place, block in dicts_in(message, "content"):
                refit.parts(block, "content", (at, "content", place), _read_media, _TEXT)
        if message.get("role") == "system" and refit.traits.late_system is LateSystem.NEVER:
            added += _demote(message, at, refit)
    if added and isinstance(tools := body.get("tools", []), list):
        body["tools"] = _last_of_each_name(tools + added)
    for index, last in messages[-1:]:
        if last.get("role") == "assistant" and _ends_in_text(last) and refit.needs_user_turn(("messages", index)):
            body["messages"].append({"role": "user", "content": FILLER})


def _ends_in_text(message: Json) -> bool:
    """A turn that ends in a hosted tool's block was paused, and is sent back for the model to go on."""
    return all(block.get("type") == "text" for _, block in dicts_in(message, "content")[-1:])


def _read_media(block: Json, at: At, reading: Reading) -> object:
    return next(iter(read_block(block, at, reading)), None) if "source" in block else None


def _demote(message: Json, at: At, refit: Refit) -> list[object]:
    """A user's message has no settings of its own and adds no tools. Returns the tools that this one defined."""
    refit.job.report("system_message_as_user", at, "a system message became user text")
    message["role"] = "user"
    for key in [key for key in message if key not in ("role", "content")]:
        del message[key]
        refit.job.report_key("unsupported_request_field", at, key)
    added = []
    for index, block in reversed(dicts_in(message, "content")):
        if block.get("type") in ("tool_addition", "tool_removal"):
            if "definition" in object_at(block, "tool"):
                added.append(block["tool"]["definition"])
            del message["content"][index]
            refit.job.report("unsupported_content_block", (at, "content", index), "this model's tools cannot change")
    message["content"] = message.get("content") or FILLER
    return added[::-1]


def _last_of_each_name(tools: list[object]) -> list[object]:
    """A definition replaces any earlier one of its name, and Claude refuses a list that has both."""
    kept: dict[object, object] = {}
    for place, tool in enumerate(tools):
        name = tool.get("name") if isinstance(tool, dict) else None
        kept[name if isinstance(name, str) else place] = tool
    return list(kept.values())


def _drop_thinking_edits(body: Json, refit: Refit) -> None:
    """Claude refuses a `clear_thinking` edit, which Claude Code sends, unless thinking is on."""
    at = "context_management"
    for index, edit in reversed(dicts_in(object_at(body, at), "edits")):
        if str(edit.get("type")).startswith("clear_thinking"):
            del body[at]["edits"][index]
            refit.job.report("unsupported_request_field", (at, "edits", index), "this edit needs thinking to be on")
