"""The profile base class and the built-in profiles. None keeps state, so threads can share them."""

from dataclasses import replace
from typing import Any

from ..core.adaptation import Adaptation
from ..core.conversion import Conversion
from ..core.errors import ConversionError, invalid
from ..core.fields import dicts_in, required_array, string
from ..core.format import Format
from ..core.paths import ROOT, Json
from ..ir.request import FittedRequest
from ..ir.traits import RequestTraits
from ..models.names import LONGEST_NAME
from ..models.rules import ModelRules
from .dialect import Dialect, check
from .draft import Draft
from .gemini import remove_call_ids
from .lowering import narrow, needs_lowering
from .messages import MessageFitter
from .output import fit_output
from .parameters import fit_parameters
from .providers import DIALECTS
from .thinking import fit_thinking
from .tools import fit_arguments, fit_tools, relax_forced_choice
from .variants import variant_for, while_thinking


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
        """A dialect declared as data, from scratch or `like` a built-in one. docs/profiles.md lists the rules."""
        if like and like not in DIALECTS:
            raise ConversionError(f"unknown dialect {like!r}; use one of {', '.join(DIALECTS)}")
        dialect = replace(DIALECTS[like], **rules) if like else Dialect(**rules)
        check(dialect)
        return _Compatible(dialect)

    @staticmethod
    def deepseek_chat(*, blank_missing_reasoning: bool = False) -> "ProviderProfile":
        """DeepSeek's Chat endpoint. Reasoning that was lost is sent as `""`, whatever the argument."""
        return _BUILT_IN["deepseek"]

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
    fits_stops = True  # so the writer leaves their number alone

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self.renders_reasoning = dialect.renders_reasoning
        self.keeps_cache_control = dialect.keeps_cache_control
        self.takes_top_k = dialect.takes_top_k

    def dialect_for(self, model: str, rules: ModelRules, job: Conversion) -> Dialect:
        return variant_for(self._dialect, (job.context.model_family or model)[:LONGEST_NAME], rules, job.route.target)

    def adapt(self, request: Json, adaptation: Adaptation) -> None:
        _require_target((Format.OPENAI_CHAT, *self._dialect.targets), adaptation)
        model = string(request, "model", ROOT)
        if not model.strip():
            raise invalid("model", "expected a model name")
        draft = Draft(request, self.dialect_for(model, adaptation.rules, adaptation._job), adaptation)
        if draft.target is Format.OPENAI_CHAT and not required_array(request, "messages", ROOT):
            raise invalid("messages", "expected at least one message")
        fit_tools(draft)
        thinks = fit_thinking(draft) if self.renders_reasoning else not draft.intent.disabled
        if thinks:
            draft.dialect = while_thinking(draft.dialect)
            relax_forced_choice(draft)
        fit_output(draft)
        if draft.target is Format.OPENAI_CHAT:
            MessageFitter(draft, thinks).fit()
        elif draft.dialect.object_arguments:
            for index, item in dicts_in(request, "input"):
                fit_arguments(item, ("input", index), draft)
        fit_parameters(draft)
        draft.notes.needs_mending = not draft.dialect.well_formed_answers

    def __repr__(self) -> str:
        return f"<ProviderProfile for {self._dialect.name}>"


class _GeminiWithoutCallIds(ProviderProfile):
    def adapt(self, request: Json, adaptation: Adaptation) -> None:
        _require_target((Format.GEMINI,), adaptation)
        remove_call_ids(request, adaptation)


def _require_target(targets: tuple[str, ...], adaptation: Adaptation) -> None:
    if adaptation.target not in targets:
        raise ConversionError(f"this profile needs the target {' or '.join(targets)}, not {adaptation.target}")


def traits_for(request: FittedRequest, job: Conversion) -> RequestTraits:
    """What the target can hold behind the host's profile."""
    profile = job.options.provider_profile
    if not isinstance(profile, _Compatible):
        return request.traits
    dialect = profile.dialect_for(request.model, request.rules, job)
    return narrow(request.traits, dialect, job.route.target, request.output is not None)


def refuses_copy(body: Json, job: Conversion) -> bool:
    """Whether the host's profile needs this same-format request read and written anew."""
    profile = job.options.provider_profile
    if not isinstance(profile, _Compatible):
        return False
    model = job.context.model_family or job.context.upstream_model or string(body, "model", ROOT)
    return needs_lowering(body, profile.dialect_for(model, job.options.rules_for(model, job.route.target), job), job)


_BUILT_IN: dict[str, ProviderProfile] = {
    **{name: _Compatible(dialect) for name, dialect in DIALECTS.items()},
    "gemini-no-call-ids": _GeminiWithoutCallIds(),
}
