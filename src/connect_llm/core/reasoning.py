"""How much a caller wants the model to think, and the model-name suffixes that say so."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, NamedTuple, TypeAlias

from .errors import ConversionError

MODES: Final = ("enabled", "disabled", "adaptive", "between_tools")
EFFORTS: Final = ("none", "minimal", "low", "medium", "high", "xhigh", "max", "ultra")
_SUFFIX_EFFORTS: Final = frozenset(EFFORTS) - {"ultra"}  # that word may end a model's own name
_INTEGER: Final = re.compile(r"-?[0-9]{1,12}")


@dataclass(frozen=True, slots=True)
class Intent:
    """Reasoning controls in no format's terms. A `budget` of -1 leaves the amount to the model."""

    mode: str = ""
    effort: str = ""
    budget: int | None = None
    include_thoughts: bool | None = None

    def __post_init__(self) -> None:
        if self.mode != "" and self.mode not in MODES:
            raise ConversionError(f"the reasoning mode must be one of {', '.join(MODES)}")
        if self.effort != "" and self.effort not in EFFORTS:
            effort = str(self.effort).strip().lower()
            if effort not in EFFORTS or not isinstance(self.effort, str):
                raise ConversionError(f"the reasoning effort must be one of {', '.join(EFFORTS)}")
            object.__setattr__(self, "effort", effort)
        if self.budget is not None and (type(self.budget) is not int or self.budget < -1):
            raise ConversionError("the reasoning budget must be an integer of at least -1")
        if self.include_thoughts is not None and not isinstance(self.include_thoughts, bool):
            raise ConversionError("include_thoughts must be a boolean")

    @property
    def disabled(self) -> bool:
        """Whether thinking is switched off, by mode, effort or budget."""
        return self.mode == "disabled" or self.effort == "none" or self.budget == 0

    @property
    def empty(self) -> bool:
        """Whether nothing is asked for."""
        return not (self.mode or self.effort) and self.budget is None and self.include_thoughts is None


NO_INTENT: Final = Intent()


class ModelIntent(NamedTuple):
    """A model name without its reasoning suffix, and what the suffix asked for."""

    model: str
    intent: Intent | None


class Reasoning:
    """The intent type and the suffix parsers. Conversion never strips a suffix; hosts call these."""

    Intent: TypeAlias = Intent
    ModelIntent: TypeAlias = ModelIntent

    @staticmethod
    def parse_model_suffix(model: str, enabled: bool = True) -> ModelIntent:
        """Read `-thinking`, `-thinking-4096`, `-nothinking`, `-none` or an effort off a Claude or Gemini model."""
        name = model.rpartition("/")[2]
        if not enabled or not name.startswith(("claude-", "gemini-")):
            return ModelIntent(model, None)
        if "-thinking-" in name:
            base, _, budget = model.rpartition("-thinking-")
            tokens = _budget(budget)
            if tokens == 0:
                return ModelIntent(base, Intent("disabled", budget=0))
            return ModelIntent(base, Intent("enabled", budget=tokens, include_thoughts=True))
        base, _, suffix = model.rpartition("-")
        if suffix in ("nothinking", "none"):
            return ModelIntent(base, Intent("disabled"))
        if suffix == "thinking":
            return ModelIntent(base, Intent("enabled", include_thoughts=True))
        if suffix in _SUFFIX_EFFORTS:
            return ModelIntent(base, Intent("enabled", effort=suffix, include_thoughts=True))
        return ModelIntent(model, None)

    @staticmethod
    def parse_openai_effort_suffix(model: str, preserve: Callable[[str], bool] | None = None) -> ModelIntent:
        """Read an effort off a `gpt-*` or `o1`..`o9*` model, unless `preserve(model)` says it is part of the name."""
        base, _, suffix = model.rpartition("-")
        openai = re.match(r"gpt-|o[1-9]", base.rpartition("/")[2])
        if openai and suffix in _SUFFIX_EFFORTS and not (preserve and preserve(model)):
            return ModelIntent(base, Intent(effort=suffix))
        return ModelIntent(model, None)

    @staticmethod
    def parse_modifiers(model: str) -> ModelIntent:
        """Read trailing `@thinking:`, `@effort:` and `@include_thoughts:` modifiers. The rightmost repeat wins."""
        segments = model.split("@")
        modifiers: dict[str, dict[str, Any]] = {}
        while len(segments) > 1 and ":" in segments[-1]:
            key, _, value = segments.pop().lower().partition(":")
            modifiers.setdefault(key, _modifier(key, value))
        fields = {name: value for modifier in modifiers.values() for name, value in modifier.items()}
        return ModelIntent("@".join(segments), Intent(**fields) if fields else None)


def _modifier(key: str, value: str) -> dict[str, Any]:
    if key == "thinking" and value in ("on", "off", "adaptive"):
        return {"mode": {"on": "enabled", "off": "disabled"}.get(value, value)}
    if key == "thinking":
        budget = _budget(value)
        return {"mode": "enabled" if budget else "disabled", "budget": budget}
    if key == "effort" and value in EFFORTS:
        return {"effort": value}
    if key == "include_thoughts" and value in ("true", "false"):
        return {"include_thoughts": value == "true"}
    raise ConversionError(f"unknown model modifier {f'@{key}:{value}'!r}")


def _budget(text: str) -> int:
    if not _INTEGER.fullmatch(text):
        raise ConversionError(f"the thinking budget in the model name must be an integer, not {text!r}")
    return int(text)
