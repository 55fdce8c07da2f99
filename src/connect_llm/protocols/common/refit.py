"""Fitting a copied request, in place, to a model that its client did not name.

The rules are those of converted requests. A protocol's `refit.py` says only where its format keeps each thing. Nobody
has checked the copy, so a value of the wrong type is left for the upstream to refuse.
"""

from collections.abc import Callable, Mapping

from ...core.conversion import Conversion
from ...core.errors import ConversionError
from ...core.fields import dicts_in
from ...core.paths import At, Json, label
from ...core.reasoning import NO_INTENT, Intent
from ...ir.parts import File
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Given, Mode, Request, ToolChoice
from ...request.abilities import unforced
from ...request.limit import fit_limit
from ...request.media import model_reads
from ...request.stops import cut_in_answer, usable_stops
from .copied import quiet_reading
from .layout import KeyReader
from .marks import BREAKPOINT
from .settings import SETTINGS, Outlet, report_setting

ATTACHMENT_NOTE = "(An attachment was left out.)"
_FITTED_BY_MODEL = {"choices": int, "cache_retention": str}  # settings of which a model takes some values only


class Refit:
    def __init__(self, request: FittedRequest, writes_controls: bool, job: Conversion) -> None:
        self.request = request  # it has the model, and none of the body's content
        self.rules = request.rules
        self.traits = request.traits
        self.job = job
        self.writes_controls = writes_controls  # false if the host's preset or profile replaces the reasoning controls
        self.reading = quiet_reading(job)

    def limit(self, holder: Json, key: str, at: At) -> None:
        if type(limit := holder.get(key)) is int and limit > 0:
            self.request.limit, self.request.limit_at = limit, (at, key)
            holder[key] = self.request.limit = fit_limit(self.request, self.job)

    def settings(self, holder: Json, keys: Mapping[str, str], at: At, outlets: Mapping[str, Outlet]) -> None:
        """`keys` has the settings' names, by their keys in `holder`."""
        for key in [key for key in holder if key in keys and holder[key] is not None]:
            name, value = keys[key], holder[key]
            self.request.settings[name] = Given(value, (at, key))
            if name == "stop" and not self.rules.stop:
                stops = usable_stops(holder.pop(key), (at, key), self.job)
                self.request.notes.asked_stops = tuple(stops)
                cut_in_answer(stops, (at, key), self.request.notes, self.job)
            elif not SETTINGS[name].taken_by(self.rules):
                report_setting(name, holder.pop(key), (at, key), "is refused by this model", self.job)
            elif type(value) is _FITTED_BY_MODEL.get(name) and value != 1 and (fit := outlets[name].fit):
                # One choice suits every model. Its fit would remove the key, since a converted request omits it.
                holder[key] = fit(value, (at, key), self.request, self.job)
                if holder[key] is None:
                    del holder[key]

    def read_intent(self, body: Json, read: KeyReader) -> Intent:
        """Controls that we do not understand count as none."""
        request = Request(self.request.intent_at, self.request.notes)
        try:
            read(body, request, self.reading)
        except ConversionError:
            return NO_INTENT
        self.request.intent_at = request.intent_at
        return request.intent

    def reasoning(
        self,
        body: Json,
        read: KeyReader,
        clear: Callable[[Json], None],
        write: Callable[[Json, FittedRequest, Conversion], None],
    ) -> None:
        """Write the controls anew, unless a trial on a copy says the same. Either way `write` fits the sampling."""
        asked = self.read_intent(body, read) if self.writes_controls else NO_INTENT
        if asked is not NO_INTENT:
            trial = {key: value.copy() if isinstance(value, dict) else value for key, value in body.items()}
            at, self.request.intent = self.request.intent_at, asked
            clear(trial)
            write(trial, self.request, Conversion(self.job.route, self.job.context))
            if self._says_the_same(asked, self.read_intent(trial, read)):
                self.request.intent = NO_INTENT
            else:
                clear(body)
                self.job.report("reasoning_effort_mapped", at, "the reasoning controls became those of this model")
            self.request.intent_at = at
        write(body, self.request, self.job)

    def _says_the_same(self, asked: Intent, written: Intent) -> bool:
        if asked.budget and not asked.effort and self.rules.thinking_levels and self.rules.family == "gemini":
            return True  # Gemini 3 still takes a budget, though it is not held to it
        if asked.disabled and written.disabled and self.rules.adaptive_thinking:
            return True  # an effort also governs how much Claude writes
        return (
            asked.mode in ("", written.mode)
            and asked.effort in ("", written.effort)
            and asked.budget in (None, written.budget)
            and not (asked.include_thoughts and self.rules.reasons is False)
        )

    def must_unforce(self, at: At) -> bool:
        """Whether the forced choice at `at` must become automatic, which is then reported."""
        if not self.rules.forced_choice:
            unforced(ToolChoice(Mode.REQUIRED, at), self.job)
        return not self.rules.forced_choice

    def strictness(self, tool: Json, at: At) -> None:
        if not self.rules.strict_tools and tool.pop("strict", None):
            self.job.report("strict_schema_approximated", (at, "strict"), "this model has no strict tools")

    def needs_user_turn(self, at: At) -> bool:
        """Asked if the assistant has the last turn, which is at `at`."""
        if not self.traits.prefill:
            self.job.report("user_turn_added", at, "this model needs a user turn at the conversation's end")
        return not self.traits.prefill

    def parts(
        self, holder: Json, key: str, at: At, read: Callable[[Json, At, Reading], object], text: Mapping[str, str]
    ) -> None:
        """Fit the parts under `key`. `read` gives a `File` for media, and `text` is a text part less its words."""
        if type(holder.get(key)) is not list:
            return
        for index, part in dicts_in(holder, key):
            where = (at, key, index)
            if BREAKPOINT in part and not self.rules.cache_breakpoints:
                del part[BREAKPOINT]
                self.job.report("prompt_cache_control_omitted", (where, BREAKPOINT), "this model has no breakpoints")
            if "text" not in part and not self._takes(part, where, read):
                holder[key][index] = {**text, "text": ATTACHMENT_NOTE}

    def _takes(self, part: Json, at: At, read: Callable[[Json, At, Reading], object]) -> bool:
        try:
            file = read(part, at, self.reading)
        except ConversionError:
            return True
        if not isinstance(file, File):
            return True
        if not model_reads(self.rules, file):
            self.job.report("unsupported_media_type", at, f"this model takes no {label(file.mime or file.kind)}")
            return False
        if file.detail == "original" and not self.traits.original_detail:
            image = part.get("image_url")
            (image if isinstance(image, dict) else part)["detail"] = "high"
            self.job.report("parameter_adjusted", file.detail_at, "detail became high, the most that this model takes")
        return True
