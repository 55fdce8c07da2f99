"""Fits a Chat request's messages to a dialect.

Each edit depends only on the message and those before it, so a longer conversation keeps its converted prefix.
Only `prefill_flag` looks at the end.
"""

import re
from itertools import count

from ..core.adaptation import Adaptation
from ..core.conversion import is_absent
from ..core.digest import digest
from ..core.fields import array, mappings, required_mapping, required_string, string
from ..core.paths import ROOT, At, Json, label, path_of
from ..models import PLACEHOLDER_SIGNATURE
from .dialect import Dialect

_SYSTEM_ROLES = ("system", "developer")


class MessageFitter:
    """One walk over one request's messages."""

    def __init__(self, dialect: Dialect, adaptation: Adaptation, thinks: bool) -> None:
        self._dialect = dialect
        self._adaptation = adaptation
        self._thinks = thinks
        self._reported: set[tuple[str, str]] = set()
        self._ids: dict[str, str] = {}
        self._ids_taken: set[str] = set()

    def fit(self, request: Json) -> None:
        dialect = self._dialect
        fitted: list[Json] = []
        previous = ""
        for message, at in mappings(request, "messages", ROOT):
            role = required_string(message, "role", at)
            if role in _SYSTEM_ROLES:
                role = message["role"] = self._system_role(role, previous, at)
            if dialect.files != "file" and isinstance(message.get("content"), list):
                self._fit_files(message, at)
            if role in dialect.join_text and (texts := text_parts(message)) is not None:
                message["content"] = ("" if role == "assistant" else "\n").join(texts)
            if role == "assistant":
                self._fit_reasoning(message, at)
                self._fit_calls(message, at)
            elif role == "tool" and dialect.id_pattern:
                self._fit_id(message, "tool_call_id", at)
            if role in dialect.message_fields:
                self._keep_known_fields(message, role, at)
            if role == "user" and previous == "tool" and dialect.reply_after_tool:
                fitted.append({"role": "assistant", "content": dialect.reply_after_tool})
                self._warn("assistant_turn_added", at, "needs an assistant message between a result and the user")
            fitted.append(message)
            previous = role
        if previous == "assistant" and dialect.prefill_flag and not fitted[-1].get(dialect.prefill_flag):
            fitted[-1][dialect.prefill_flag] = True
            self._warn("parameter_adjusted", at, f"takes a last assistant message only as a {dialect.prefill_flag}")
        request["messages"] = _merge_leading_system(fitted) if dialect.system_messages == "first" else fitted

    def _warn(self, code: str, at: At, predicate: str) -> None:
        if (code, predicate) not in self._reported:  # Spares a long history the spelling of paths that would fold.
            self._reported.add((code, predicate))
            self._adaptation.warning(code, path_of(at), f"{self._dialect.name} {predicate}")

    def _system_role(self, role: str, previous: str, at: At) -> str:
        place = self._dialect.system_messages
        if place == "anywhere" or previous in ("", *_SYSTEM_ROLES) or (place == "after_user" and previous == "user"):
            return role if self._dialect.developer_role else "system"
        self._warn("system_message_as_user", at, "takes no system message here, so it became user text")
        return "user"

    def _fit_files(self, message: Json, at: At) -> None:
        parts = []
        for part, place in mappings(message, "content", at):
            if part.get("type") != "file":
                parts.append(part)
            elif not self._dialect.files:
                self._adaptation.error("unsupported_media_type", path_of(place), f"{self._dialect.name} takes no files")
            else:
                parts.append(_as_document(part, place))
        message["content"] = parts or ""

    def _fit_reasoning(self, message: Json, at: At) -> None:
        field, stand_in = self._dialect.reasoning_field, self._dialect.missing_reasoning
        if field != "reasoning_content" and (text := string(message, "reasoning_content", at)):
            if field == "content":
                thought = {"type": "thinking", "thinking": [{"type": "text", "text": text}]}
                message["content"] = [thought, *_parts(message, at)]
            elif not field:
                self._warn("reasoning_history_not_replayable", (at, "reasoning_content"), "takes no reasoning back")
            elif message.get(field) and not self._dialect.message_fields:
                return  # The client sent both fields, and the server does not mind.
            elif not message.get(field):
                message[field] = text
            elif message[field] != text:
                self._warn("unsupported_request_field", (at, "reasoning_content"), f"reads only {field}")
            del message["reasoning_content"]
        if stand_in is not None and self._thinks and message.get("tool_calls") and not message.get(field):
            message[field] = stand_in
            self._warn("provider_reasoning_history_missing", (at, field), "needs each call's reasoning; it got a blank")

    def _fit_calls(self, message: Json, at: At) -> None:
        if not (self._dialect.id_pattern or self._dialect.signs_calls):
            return
        calls = list(mappings(message, "tool_calls", at))
        if self._dialect.id_pattern:
            for call, place in calls:
                self._fit_id(call, "id", place)
        allowed = self._adaptation.context.options.gemini_function_call_thought_signature is not False
        if calls and self._dialect.signs_calls and allowed and not calls[0][0].get("extra_content"):
            calls[0][0]["extra_content"] = {"google": {"thought_signature": PLACEHOLDER_SIGNATURE}}

    def _fit_id(self, holder: Json, key: str, at: At) -> None:
        original = required_string(holder, key, at)
        if original not in self._ids:
            alias, attempts = original, count()
            if not re.fullmatch(self._dialect.id_pattern, alias) or alias in self._ids_taken:
                self._warn("tool_call_id_rewritten", (at, key), "refuses this form of call id")
                while alias == original or alias in self._ids_taken:
                    alias = digest(f"{next(attempts)}:{original}")[: self._dialect.id_length]
            self._ids[original] = alias
            self._ids_taken.add(alias)
        holder[key] = self._ids[original]

    def _keep_known_fields(self, message: Json, role: str, at: At) -> None:
        known = self._dialect.message_fields[role]
        for key in [key for key in message if key != "role" and key != "content" and key not in known]:
            if not is_absent(message.pop(key)):
                self._warn("unsupported_request_field", (at, key), f"takes no {label(key)} on {role} messages")


def text_parts(message: Json) -> list[str] | None:
    """The texts of a content list that holds nothing else."""
    content = message.get("content")
    if not isinstance(content, list):
        return None
    texts = [part.get("text") if isinstance(part, dict) and part.get("type") == "text" else None for part in content]
    strings = [text for text in texts if isinstance(text, str)]
    return strings if len(strings) == len(texts) else None


def _parts(message: Json, at: At) -> list[Json]:
    content = message.get("content")
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return array(message, "content", at)


def _as_document(part: Json, at: At) -> Json:
    if "file" not in part:
        return part  # Already Mistral's own flat form.
    file = required_mapping(part, "file", at)
    if file_id := string(file, "file_id", (at, "file")):
        return {"type": "file", "file_id": file_id}
    document = {"type": "document_url", "document_url": required_string(file, "file_data", (at, "file"))}
    name = string(file, "filename", (at, "file"))
    return document | {"document_name": name} if name else document


def _merge_leading_system(messages: list[Json]) -> list[Json]:
    leading = next((i for i, message in enumerate(messages) if message["role"] not in _SYSTEM_ROLES), len(messages))
    if leading < 2:
        return messages
    merged = messages[0] | {"content": [p for i in range(leading) for p in _parts(messages[i], ("messages", i))]}
    if (texts := text_parts(merged)) is not None:
        merged["content"] = "\n".join(texts)
    return [merged, *messages[leading:]]
