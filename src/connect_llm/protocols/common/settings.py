"""The scalar settings of a request. A protocol maps its keys to these names, and both directions use that map."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from ...core import fields
from ...core.conversion import Conversion
from ...core.digest import digest
from ...core.errors import wrong_type
from ...core.paths import At, Json, Number, path_of
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Given, Request
from ...models import ModelRules
from ...request.limit import adjusted
from ...request.stops import cut_in_answer, usable_stops
from .layout import KeyReader


def _stop(holder: Json, key: str, at: At) -> Any:
    value = holder[key]
    if not isinstance(value, str | list):
        raise wrong_type((at, key), "a string or an array", value)
    return (value,) if isinstance(value, str) else value  # a tuple, to remember that it had no index


def _top_k(holder: Json, key: str, at: At) -> int | None:
    value = fields.integer(holder, key, at)
    return value if value and value > 0 else None  # anything less is vLLM's way to say that there is none


@dataclass(frozen=True, slots=True)
class Setting:
    read: Callable[[Json, str, At], object]  # checks its type
    default: Number | str | None = None  # dropping this value loses nothing
    code: str = "unsupported_request_field"  # of the diagnostic when it is dropped
    write_default: bool = True  # some models refuse even the default
    taken_by: Callable[[ModelRules], bool] = lambda rules: True  # whether a model takes it, in any format


SETTINGS: Final = {
    "temperature": Setting(fields.number, 1),
    "top_p": Setting(fields.number, 1),
    "top_k": Setting(_top_k),
    "stop": Setting(_stop, code="stop_sequences_omitted"),
    "choices": Setting(fields.integer, 1, "multiple_choices_omitted", write_default=False),
    "seed": Setting(fields.integer),
    "presence_penalty": Setting(fields.number, 0, write_default=False, taken_by=lambda rules: rules.penalties),
    "frequency_penalty": Setting(fields.number, 0, write_default=False, taken_by=lambda rules: rules.penalties),
    "logprobs": Setting(fields.boolean, False, write_default=False, taken_by=lambda rules: rules.logprobs),
    "top_logprobs": Setting(fields.integer, 0, write_default=False, taken_by=lambda rules: rules.logprobs),
    "parallel_calls": Setting(
        fields.boolean, True, "parallel_tool_limit_approximated", taken_by=lambda rules: rules.parallel_calls_setting
    ),
    "user": Setting(fields.string),
    "safety_identifier": Setting(fields.string),
    "metadata": Setting(fields.mapping),
    "store": Setting(fields.boolean, False),
    "service_tier": Setting(fields.string, "auto"),
    "verbosity": Setting(fields.string, "medium", taken_by=lambda rules: rules.verbosity),
    "moderation": Setting(fields.mapping),
    "cache_key": Setting(fields.string, code="prompt_cache_control_omitted"),
    "cache_options": Setting(
        fields.mapping, code="prompt_cache_control_omitted", taken_by=lambda rules: rules.cache_breakpoints
    ),
    "cache_retention": Setting(fields.string, code="prompt_cache_control_omitted"),
    "modalities": Setting(fields.strings, taken_by=lambda rules: rules.makes_images),
    "logit_bias": Setting(fields.mapping),  # only a copy has it, as no other format does
    "safety": Setting(fields.array, code="safety_settings_omitted"),
    "image_config": Setting(fields.mapping),
}


def setting_reader(name: str, key: str, at: str = "") -> KeyReader:
    setting, place = SETTINGS[name], f"{at}.{key}" if at else key
    read_value = setting.read
    unwritten = None if setting.write_default else setting.default
    is_object = read_value is fields.mapping

    def read(holder: Json, request: Request, reading: Reading) -> None:
        value = read_value(holder, key, at)
        if value != unwritten and (value or not fields.is_absent(value)):
            request.settings[name] = Given(reading.values.own(value, place) if is_object else value, place)

    return read


def modalities_reader(key: str, at: str = "") -> KeyReader:
    """Text alone is the default. Sound needs a voice, and the vendors have none in common."""

    def read(holder: Json, request: Request, reading: Reading) -> None:
        kinds = [kind.lower() for kind in fields.strings(holder, key, at)]
        if not {"text", "image"}.issuperset(kinds):
            reading.set_aside_key(key, at)
        elif "image" in kinds:
            request.settings["modalities"] = Given(kinds, (at, key))

    return read


def limit_reader(key: str, at: str = "") -> KeyReader:
    place = f"{at}.{key}" if at else key

    def read(holder: Json, request: Request, reading: Reading) -> None:
        limit = fields.integer(holder, key, at)
        if limit is not None:
            request.limit, request.limit_at = limit, place

    return read


def setting_readers(keys: Mapping[str, str]) -> dict[str, KeyReader]:
    return {key: setting_reader(name, key) for key, name in keys.items()}


# Gives a setting's value as the target takes it, or None to write none.
Fit = Callable[[Any, At, FittedRequest, Conversion], Any]


class Outlet(NamedTuple):
    """Where a target takes one setting."""

    key: str
    fit: Fit | None


def setting_outlets(keys: Mapping[str, str], **fits: Fit) -> dict[str, Outlet]:
    return {name: Outlet(key, fits.get(name)) for key, name in keys.items()}


def write_settings(request: FittedRequest, outlets: Mapping[str, Outlet], body: Json, job: Conversion) -> None:
    """Write each setting that has an outlet, and report the rest. A writer first takes out any that go elsewhere."""
    for name, given in request.settings.items():
        value, at = given.value, given.at
        if name == "stop":
            _write_stops(given, request, outlets.get(name), body, job)
        elif name not in outlets:
            report_setting(name, value, at, "has no equivalent in the target", job)
        elif not SETTINGS[name].taken_by(request.rules):
            report_setting(name, value, at, "is refused by this model", job)
        else:
            key, fit = outlets[name]
            if fit is None or (value := fit(value, at, request, job)) is not None:
                body[key] = value


def _write_stops(given: Given, request: FittedRequest, outlet: Outlet | None, body: Json, job: Conversion) -> None:
    stops = usable_stops(given.value, given.at, job)
    sent: list[str] = []
    if outlet is not None and request.rules.stop:
        sent = stops if outlet.fit is None else outlet.fit(stops, given.at, request, job)
        if sent:
            body[outlet.key] = sent
    if len(sent) < len(stops):
        known = set(sent)
        cut_in_answer([stop for stop in stops if stop not in known], given.at, request.notes, job)


def report_setting(name: str, value: object, at: At, reason: str, job: Conversion) -> None:
    setting = SETTINGS[name]
    if value != setting.default:
        job.report(setting.code, at, f"{path_of(at)} {reason}")


def within(lowest: Number, highest: Number) -> Fit:
    def fit(value: Number, at: At, request: FittedRequest, job: Conversion) -> Number:
        return value if lowest <= value <= highest else adjusted(lowest if value < lowest else highest, at, job)

    return fit


top_logprobs_range = within(0, 20)  # the same at OpenAI and Google
penalty_range: Fit = within(-2, 2)


def choices(most: int, streamed: int) -> Fit:
    """The most answers that the format gives in a response, and in a stream. A model may give fewer."""

    def fit(value: int, at: At, request: FittedRequest, job: Conversion) -> int | None:
        allowed = min(streamed if request.stream else most, request.rules.most_choices or most)
        if not 1 <= value <= allowed:
            report_setting("choices", value, at, f"is not from 1 to {allowed}, as the target needs here", job)
            value = min(value, allowed)
        return value if value > 1 else None

    return fit


def signed_bits(bits: int) -> Fit:
    """A seed that is too large wraps around. Clamping would make all large seeds one."""
    half = 1 << (bits - 1)

    def fit(value: int, at: At, request: FittedRequest, job: Conversion) -> int:
        return value if -half <= value < half else adjusted(value % half, at, job)

    return fit


def hashed_past(longest: int) -> Fit:
    """An opaque identifier serves as well when hashed."""
    return lambda value, at, request, job: value if len(value) <= longest else digest(value)


def stop_sequences(most: int | None, blank: bool) -> Fit:
    """The first few, and those that are only white space if `blank`. The answer is cut at the others."""
    return lambda stops, at, request, job: [stop for stop in stops if blank or stop.strip()][:most]


def beside_logprobs(value: int, at: At, request: FittedRequest, job: Conversion) -> object:
    if "logprobs" in request.settings:
        return top_logprobs_range(value, at, request, job)
    report_setting("top_logprobs", value, at, "does nothing without log probabilities", job)
    return None
