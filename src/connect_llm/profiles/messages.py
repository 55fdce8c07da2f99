"""Fits a Chat request's messages to a dialect.

Each edit depends only on the message and those before it, so a longer conversation keeps its converted prefix.
Only the rules for a last assistant message look at the end.
"""

import re
from collections.abc import Collection
from itertools import count, takewhile

from ..core.digest import digest
from ..core.fields import is_absent, mapping, mappings, required_string, string
from ..core.paths import ROOT, At, Json, label
from ..models.rules import PLACEHOLDER_SIGNATURE
from ..request.history import FILLER
from .content import fit_parts, parts_of, text_part, texts_of
from .draft import SYSTEM_ROLES, Draft
from .tools import fit_arguments

_CALL_FIELDS = ("id", "type", "index", "function")  # all that a server which checks keys takes in a call


class MessageFitter:
    """One walk over one request's messages."""

    def __init__(self, draft: Draft, thinks: bool) -> None:
        self._draft = draft
        self._dialect = draft.dialect
        self._thinks = thinks
        self._ids: dict[str, str] = {}  # the id that is sent, by the client's
        self._ids_taken: set[str] = set()

    def fit(self) -> None:
        draft, dialect = self._draft, self._dialect
        fitted: list[Json] = []
        previous = ""
        for message, at in mappings(draft.body, "messages", ROOT):
            role = self._fit_message(message, previous, at)
            if not dialect.empty_messages and not message.get("content") and not message.get("tool_calls"):
                draft.report("empty_message_replaced", at, "takes no empty message")
                if role != "user" and role != "tool":
                    continue
                message["content"] = "(empty)"
            if role == "user" and previous == "tool" and dialect.reply_after_tool:
                fitted.append({"role": "assistant", "content": dialect.reply_after_tool})
                draft.report("assistant_turn_added", at, "needs an assistant message between a result and the user")
            fitted.append(message)
            previous = role
        if previous == "assistant" or not fitted:
            self._fit_ending(fitted)
        if dialect.set_with_reasoning_history and any(message.get(dialect.reasoning_field) for message in fitted):
            draft.set_missing(dialect.set_with_reasoning_history)
        draft.body["messages"] = _merge_leading_system(fitted) if dialect.system_messages == "first" else fitted

    def _fit_message(self, message: Json, previous: str, at: At) -> str:
        """Returns its final role."""
        dialect = self._dialect
        role = required_string(message, "role", at)
        if role in SYSTEM_ROLES:
            role = message["role"] = self._system_role(role, previous, at)
        content = message.get("content")
        if isinstance(content, list):
            fit_parts(message, role, at, self._draft)
        elif content is None and not (message.get("tool_calls") or message.get("function_call")):
            message["content"] = ""
        if role == "assistant":
            self._fit_reasoning(message, at)
            if "tool_calls" in message:
                self._fit_calls(message, at)
        elif role == "tool" and dialect.id_pattern:
            self._fit_id(message, "tool_call_id", at)
        if role in dialect.message_fields:
            self._keep_only(("role", "content", *dialect.message_fields[role]), message, at)
        return role

    def _fit_ending(self, messages: list[Json]) -> None:
        flag, at = self._dialect.prefill_flag, ("messages", max(len(messages) - 1, 0))
        if not (messages and self._dialect.prefill):
            messages.append({"role": "user", "content": FILLER})
            self._draft.report("user_turn_added", at, "needs the user to have the last turn with this model")
        elif flag and not messages[-1].get(flag):
            messages[-1][flag] = True
            self._draft.report("parameter_adjusted", at, f"takes a last assistant message only as a {flag}")

    def _system_role(self, role: str, previous: str, at: At) -> str:
        place = self._dialect.system_messages
        leads = not previous or previous in SYSTEM_ROLES
        if leads or place == "anywhere" or (place == "after_user" and previous == "user"):
            return role if self._dialect.developer_role else "system"
        self._draft.report("system_message_as_user", at, "takes no system message here, so it became user text")
        return "user"

    def _fit_reasoning(self, message: Json, at: At) -> None:
        draft, dialect, field = self._draft, self._dialect, self._dialect.reasoning_field
        if field == "reasoning_content":
            if isinstance(message.get("reasoning"), str) and not message.get(field):
                message[field] = message.pop("reasoning")  # the client speaks OpenRouter's dialect
        elif text := string(message, "reasoning_content", at):
            if field == "content":
                message["content"] = [{"type": "thinking", "thinking": [text_part(text)]}, *parts_of(message, at)]
            elif not field:
                draft.report("reasoning_history_not_replayable", (at, "reasoning_content"), "takes no reasoning back")
            elif not message.get(field):
                message[field] = text
            elif not dialect.message_fields:
                return  # the client sent both fields, and the server does not mind
            elif message[field] != text:
                draft.report("unsupported_request_field", (at, "reasoning_content"), f"reads only {field}")
            del message["reasoning_content"]
        if dialect.missing_reasoning is not None and self._thinks:
            needed = message.get("tool_calls") or (dialect.reasoning_on_every_turn and draft.body.get("tools"))
            if needed and not (message.get(field) and isinstance(message[field], str)):
                message[field] = dialect.missing_reasoning
                draft.report("provider_reasoning_history_missing", (at, field), "needs reasoning here; it got a blank")

    def _fit_calls(self, message: Json, at: At) -> None:
        dialect = self._dialect
        if not message["tool_calls"]:
            del message["tool_calls"]  # an empty list is refused
            return
        for call, place in mappings(message, "tool_calls", at):
            if dialect.id_pattern:
                self._fit_id(call, "id", place)
            if dialect.object_arguments:
                fit_arguments(mapping(call, "function", place), (place, "function"), self._draft)
            if "assistant" in dialect.message_fields:
                self._keep_only(_CALL_FIELDS, call, place)
        first = message["tool_calls"][0]
        allowed = self._draft.job.options.gemini_function_call_thought_signature is not False
        if dialect.signs_calls and allowed and not first.get("extra_content"):
            first["extra_content"] = {"google": {"thought_signature": PLACEHOLDER_SIGNATURE}}
            self._draft.report("reasoning_state_missing", at, "needs a signature here; it got a placeholder")

    def _fit_id(self, holder: Json, key: str, at: At) -> None:
        original = required_string(holder, key, at)
        if original not in self._ids:
            alias = original
            if not re.fullmatch(self._dialect.id_pattern, original) or original in self._ids_taken:
                self._draft.report("tool_call_id_rewritten", (at, key), "refuses this form of call id")
                attempts = count()
                while alias == original or alias in self._ids_taken:
                    alias = digest(f"{next(attempts)}:{original}")[: self._dialect.id_length]
            self._ids[original] = alias
            self._ids_taken.add(alias)
        holder[key] = self._ids[original]

    def _keep_only(self, known: Collection[str], holder: Json, at: At) -> None:
        for key in [key for key in holder if key not in known]:
            if not is_absent(holder.pop(key)):
                self._draft.report("unsupported_request_field", (at, key), f"takes no {label(key)} here")


def _merge_leading_system(messages: list[Json]) -> list[Json]:
    leading = list(takewhile(lambda message: message["role"] in SYSTEM_ROLES, messages))
    if len(leading) < 2:
        return messages
    parts = [part for index, message in enumerate(leading) for part in parts_of(message, ("messages", index))]
    merged = messages[0] | {"content": parts}
    if (texts := texts_of(merged)) is not None:
        merged["content"] = "\n".join(texts)
    return [merged, *messages[len(leading) :]]
