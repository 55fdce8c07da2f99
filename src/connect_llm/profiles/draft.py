"""A request on its way through a profile, and the few places in which the formats that dialects serve differ."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

from ..core.adaptation import Adaptation
from ..core.fields import array, mapping, required_array
from ..core.format import Format
from ..core.paths import ROOT, At, Json
from ..ir.notes import Notes
from .dialect import Dialect

SYSTEM_ROLES = ("system", "developer")


@dataclass(frozen=True, slots=True)
class Places:
    """Where a format keeps what dialects edit."""

    system: str  # the key of the system prompt; "" if that is a first message
    limits: tuple[str, ...]  # the spellings of the token limit, newest first
    output_format: str  # the path of the output format


_PLACES = {
    Format.OPENAI_CHAT: Places("", ("max_completion_tokens", "max_tokens"), "response_format"),
    Format.OPENAI_RESPONSES: Places("instructions", ("max_output_tokens",), "text.format"),
    Format.CLAUDE: Places("system", ("max_tokens",), "output_config.format"),
}


class Draft:
    """The body may be a copy of a client's, so nothing in it has been checked."""

    def __init__(self, body: Json, dialect: Dialect, adaptation: Adaptation) -> None:
        self.body = body
        self.dialect = dialect
        self.intent = adaptation.reasoning
        self.job = adaptation._job
        self.notes = cast(Notes, adaptation._notes)
        self.target = self.job.route.target
        self.places = _PLACES[self.target]

    def report(self, code: str, at: At, predicate: str) -> None:
        """The message is a sentence whose subject is the provider."""
        self.job.report(self.dialect.codes.get(code, code), at, f"{self.dialect.name} {predicate}")

    def get(self, path: str) -> object:
        parent, _, key = path.rpartition(".")
        return (mapping(self.body, parent, ROOT) if parent else self.body).get(key)

    def set(self, path: str, value: object) -> None:
        """`None` removes the field, and its parent if that held nothing else."""
        parent, _, key = path.rpartition(".")
        holder = mapping(self.body, parent, ROOT) if parent else self.body
        if value is not None:
            holder[key] = value
        elif holder.pop(key, None) is None:
            return
        if parent and holder:
            self.body[parent] = holder
        elif parent:
            del self.body[parent]

    def set_missing(self, flags: Mapping[str, bool]) -> None:
        for path, value in flags.items():
            if self.get(path) is None:
                self.set(path, value)

    def instruct(self, text: str) -> None:
        """Add to the system prompt. There the text stays in place while the conversation grows."""
        if self.places.system:
            holder, key, at = self.body, self.places.system, ROOT
        else:
            messages = required_array(self.body, "messages", ROOT)
            if not (isinstance(messages[0], dict) and messages[0].get("role") in SYSTEM_ROLES):
                messages.insert(0, {"role": "system"})
            holder, key, at = messages[0], "content", "messages[0]"
        prompt = holder.get(key)
        if not prompt:
            holder[key] = text
        elif isinstance(prompt, str):
            holder[key] = f"{prompt}\n\n{text}"
        else:
            array(holder, key, at).append({"type": "text", "text": text})
