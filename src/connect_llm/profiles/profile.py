"""The profile base class and the built-in profiles. None keeps state, so threads can share them."""

from dataclasses import replace
from typing import Any

from ..core.adaptation import Adaptation
from ..core.errors import ConversionError, invalid
from ..core.fields import required_array, string
from ..core.format import Format
from ..core.paths import ROOT, Json
from .deepseek import DEEPSEEK, check_deepseek
from .dialect import Dialect
from .gemini import remove_call_ids
from .messages import MessageFitter
from .parameters import fit_parameters
from .providers import DIALECTS
from .thinking import fit_thinking, relax_forced_choice


class ProviderProfile:
    """Edits the final request for one provider. Subclass it, or take a built-in one from the static methods."""

    renders_reasoning: bool = False
    """Skip the generic reasoning controls: `adapt` writes `adaptation.reasoning` itself."""
    keeps_cache_control: bool = False
    """Write `cache_control` on the parts of a Chat request."""

    def adapt(self, request: Json, adaptation: Adaptation) -> None:
        """Edit `request` in place, and report each loss on `adaptation`. Runs once, last, on a private copy."""

    @staticmethod
    def compatible(*, like: str = "", **rules: Any) -> "ProviderProfile":
        """A Chat dialect declared as data, from scratch or `like` a built-in one. docs/profiles.md lists the rules."""
        if like and like not in DIALECTS:
            raise ConversionError(f"unknown dialect {like!r}; use one of {', '.join(DIALECTS)}")
        return _Compatible(replace(DIALECTS[like], **rules) if like else Dialect(**rules))

    @staticmethod
    def deepseek_chat(*, blank_missing_reasoning: bool = False) -> "ProviderProfile":
        """DeepSeek's Chat endpoint. `blank_missing_reasoning` sends `""` where it needs reasoning that was lost."""
        return _DeepSeek(blank_missing_reasoning)

    @staticmethod
    def named(name: str) -> "ProviderProfile":
        """The built-in profile called `name`, in any case."""
        profile = _BUILT_IN.get(str(name).strip().lower())
        if profile is None:
            raise ConversionError(f"unknown profile {name!r}; use one of {', '.join(_BUILT_IN)}")
        return profile

    @staticmethod
    def names() -> tuple[str, ...]:
        """The names that `named` takes."""
        return tuple(_BUILT_IN)


class _Compatible(ProviderProfile):
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.renders_reasoning = dialect.renders_reasoning
        self.keeps_cache_control = dialect.keeps_cache_control

    def adapt(self, request: Json, adaptation: Adaptation) -> None:
        self._fit(request, adaptation)

    def _fit(self, request: Json, adaptation: Adaptation) -> bool:
        """Returns whether the model will think."""
        _require_target(Format.OPENAI_CHAT, adaptation)
        model = string(request, "model", ROOT)
        if not model.strip():
            raise invalid("model", "expected a model name")
        if not required_array(request, "messages", ROOT):
            raise invalid("messages", "expected at least one message")
        dialect = self._dialect.for_model(adaptation.context.model_family or model)
        thinks = (
            fit_thinking(request, dialect, adaptation) if self.renders_reasoning else not adaptation.reasoning.disabled
        )
        if thinks:
            relax_forced_choice(request, dialect, adaptation)
        MessageFitter(dialect, adaptation, thinks).fit(request)
        fit_parameters(request, dialect, adaptation)
        return thinks

    def __repr__(self) -> str:
        return f"<ProviderProfile for {self._dialect.name}>"


class _DeepSeek(_Compatible):
    def __init__(self, blank_missing_reasoning: bool) -> None:
        super().__init__(DEEPSEEK)
        self._blank_missing_reasoning = blank_missing_reasoning

    def adapt(self, request: Json, adaptation: Adaptation) -> None:
        check_deepseek(request, adaptation, self._fit(request, adaptation), self._blank_missing_reasoning)


class _GeminiWithoutCallIds(ProviderProfile):
    def adapt(self, request: Json, adaptation: Adaptation) -> None:
        _require_target(Format.GEMINI, adaptation)
        remove_call_ids(request, adaptation)


def _require_target(target: Format, adaptation: Adaptation) -> None:
    if adaptation.target is not target:
        raise ConversionError(f"this profile needs the target {target}, not {adaptation.target}")


_BUILT_IN: dict[str, ProviderProfile] = {
    "deepseek": _DeepSeek(blank_missing_reasoning=False),
    "deepseek-blank-reasoning": _DeepSeek(blank_missing_reasoning=True),
    **{name: _Compatible(dialect) for name, dialect in DIALECTS.items()},
    "gemini-no-call-ids": _GeminiWithoutCallIds(),
}
