"""How a server differs from OpenAI's Chat Completions, as data. Every default means "as OpenAI"."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from ..core.errors import ConversionError
from ..core.reasoning import EFFORTS

_CHOICES = {
    "system_messages": ("anywhere", "after_user", "first"),
    "files": ("file", "document_url", ""),
    "forced_choice": ("always", "required", "unless_thinking"),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Dialect:
    """The keywords of `ProviderProfile.compatible`, which docs/profiles.md explains. `a.b` is key `b` of object `a`."""

    name: str = "the provider"
    models: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    token_field: str = ""
    rename: Mapping[str, str] = field(default_factory=dict)
    drop: Collection[str] = ()
    ignored: Collection[str] = ()
    max_temperature: float | None = None
    json_schema: bool = True
    set_with_streamed_tools: Mapping[str, bool] = field(default_factory=dict)
    set_with_reasoning_history: Mapping[str, bool] = field(default_factory=dict)

    reasoning_field: str = "reasoning_content"
    missing_reasoning: str | None = None
    message_fields: Mapping[str, Collection[str]] = field(default_factory=dict)
    developer_role: bool = True
    system_messages: str = "anywhere"
    join_text: Collection[str] = ()
    files: str = "file"
    reply_after_tool: str = ""
    prefill_flag: str = ""
    id_pattern: str = ""
    id_length: int = 9
    signs_calls: bool = False
    keeps_cache_control: bool = False

    efforts: Collection[str] | None = None
    effort_field: str = "reasoning_effort"
    effort_code: str = "reasoning_effort_mapped"
    budget_field: str = ""
    thinking_switch: str = ""
    hide_thoughts: Mapping[str, bool] = field(default_factory=dict)
    thinks_by_default: bool = False
    always_thinks: bool = False
    thinks_only_in_streams: bool = False
    forced_choice: str = "always"

    _variants: tuple[tuple[re.Pattern[str], "Dialect"], ...] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if getattr(self, name) not in choices:
                raise ConversionError(f"{name} must be one of {', '.join(map(repr, choices))}")
        for name in ("drop", "ignored", "join_text", "efforts"):
            if isinstance(getattr(self, name), str):
                raise ConversionError(f"{name} must be a collection of names, not one string")
        if not set(self.efforts or ()) <= set(EFFORTS):
            raise ConversionError(f"efforts must be among {', '.join(EFFORTS)}")
        sample_id = "0".ljust(self.id_length, "f")
        if self.id_pattern and not (6 <= self.id_length <= 64 and re.fullmatch(self.id_pattern, sample_id)):
            raise ConversionError("id_length must be 6 to 64, and id_pattern must take that many hexadecimal digits")
        variants = ((re.compile(key, re.I), replace(self, models={}, **rules)) for key, rules in self.models.items())
        object.__setattr__(self, "_variants", tuple(variants))

    def for_model(self, model: str) -> "Dialect":
        return next((variant for pattern, variant in self._variants if pattern.search(model)), self)

    @property
    def renders_reasoning(self) -> bool:
        """Whether any reasoning control differs from OpenAI's, for any model."""
        own = self.thinking_switch or self.budget_field or self.hide_thoughts or self.effort_field != "reasoning_effort"
        return bool(own) or self.efforts is not None or any(variant.renders_reasoning for _, variant in self._variants)
