"""The bodies that Cursor sends to this endpoint. It writes for the model's own vendor, and reads only Chat's answer.

A body may be wholly one of Responses, or hold Claude's blocks and tool choice, or tools that are not nested:
https://github.com/router-for-me/CLIProxyAPI/pull/658 and https://github.com/router-for-me/CLIProxyAPI/pull/3804
"""

from typing import Final

from ...core.fields import dicts_in
from ...core.format import Format
from ...core.paths import Json
from ...ir.parts import Call, ToolKind
from ...ir.request import Message, Request
from ..base import Mixing

_CHAT, _RESPONSES, _CLAUDE = Format.OPENAI_CHAT, Format.OPENAI_RESPONSES, Format.CLAUDE
_HOMES: Final = {  # the format that each foreign key belongs to
    **dict.fromkeys(("system", "stop_sequences", "output_config"), _CLAUDE),
    **dict.fromkeys(("input", "instructions", "max_output_tokens", "text", "include"), _RESPONSES),
}
_FOREIGN_KEYS: Final = frozenset(_HOMES)
_CHAT_KEYS: Final = ("max_tokens", "max_completion_tokens", "reasoning_effort", "response_format", "stop", "seed", "n")
_CLAUDE_CHOICES: Final = ("auto", "any", "none", "tool")
_PARTS: Final = {
    **dict.fromkeys(("tool_use", "tool_result", "redacted_thinking"), _CLAUDE),
    **dict.fromkeys(("input_text", "output_text", "input_image", "input_file"), _RESPONSES),
}


def _is_responses(body: Json) -> bool:
    return not body.get("messages") and isinstance(body.get("input"), (list, str))


def _has_claude_choice(body: Json) -> bool:
    choice = body.get("tool_choice")
    return type(choice) is dict and choice.get("type") in _CLAUDE_CHOICES


def _is_flat(tool: Json) -> bool:
    return "name" in tool and "function" not in tool and tool.get("type") in (None, "function", "custom")


def _format_of_part(part: Json) -> Format | None:
    kind = part.get("type")
    if kind in ("image", "document") and "source" in part:  # some servers have such types of their own
        return _CLAUDE
    return _PARTS.get(kind) if type(kind) is str else None


def _is_mixed(body: Json) -> bool:
    if _is_responses(body) or _has_claude_choice(body) or body.get("system"):
        return True
    if any(_is_flat(tool) for _, tool in dicts_in(body, "tools")):
        return True
    messages = body.get("messages")
    for message in messages if isinstance(messages, list) else ():
        has_parts = type(message) is dict and type(message.get("content")) is list
        if has_parts and any(_format_of_part(part) for _, part in dicts_in(message, "content")):
            return True
    return False


def _split(body: Json) -> dict[Format, Json] | None:
    if _FOREIGN_KEYS.isdisjoint(body) and not ("tool_choice" in body and _has_claude_choice(body)):
        return None
    if _is_responses(body):
        usual, homes = _RESPONSES, _HOMES | dict.fromkeys(("messages", *_CHAT_KEYS), _CHAT)
        if any("function" in tool for _, tool in dicts_in(body, "tools")):
            homes |= {"tools": _CHAT, "tool_choice": _CHAT}
    else:
        usual, homes = _CHAT, _HOMES | {"input": _CHAT}
    if _has_claude_choice(body):
        homes["tool_choice"] = _CLAUDE
    # In this order, since a system prompt must be read before the conversation.
    pieces: dict[Format, Json] = {_CLAUDE: {"messages": []}, _RESPONSES: {"input": []}, _CHAT: {}}
    for key, value in body.items():
        pieces[homes.get(key, usual)][key] = value
    if usual is _RESPONSES:
        pieces[_CHAT]["messages"] = []
    return pieces


def _settle(body: Json, request: Request) -> None:
    """Cursor declares a custom tool flat, but knows its calls only as a function's, with the text for arguments.

    See https://github.com/icebear0828/codex-proxy/pull/708.
    """
    custom = {tool.name: tool.key for tool in request.tools if tool.key and tool.key.kind is ToolKind.CUSTOM}
    if not custom or any("custom" in tool for _, tool in dicts_in(body, "tools")):
        return
    request.notes.custom_as_function = True
    for item in request.items:
        for part in item.parts if isinstance(item, Message) else ():
            if isinstance(part, Call) and part.key is None and isinstance(part.arguments, str):
                part.key = custom.get(part.name)


MIXING: Final = Mixing(is_mixed=_is_mixed, split=_split, format_of_part=_format_of_part, settle=_settle)
