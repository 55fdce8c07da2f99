"""The scalar settings of a request. A protocol maps its keys to these names, and both directions use that map."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass
from typing import Any

from ...core import fields
from ...core.conversion import Conversion, is_absent
from ...core.digest import digest
from ...core.errors import wrong_type
from ...core.paths import At, Json, path_of
from ...ir.request import Settings


def _stop(holder: Json, key: str, at: At) -> Any:
    value = holder[key]
    if not isinstance(value, str | list):
        raise wrong_type((at, key), "a string or an array", value)
    return (value,) if isinstance(value, str) else value  # a tuple, to remember that it had no index


@dataclass(frozen=True, slots=True)
class Setting:
    read: Callable[[Json, str, At], Any]
    default: Any = None  # dropping this value loses nothing
    code: str = "unsupported_request_field"
    write_default: bool = True  # some models refuse even the default


SETTINGS = {
    "max_tokens": Setting(fields.integer),
    "temperature": Setting(fields.number, 1),
    "top_p": Setting(fields.number, 1),
    "top_k": Setting(fields.integer),
    "stop": Setting(_stop, code="stop_sequences_omitted"),
    "choices": Setting(fields.integer, 1, "multiple_choices_omitted", write_default=False),
    "seed": Setting(fields.integer),
    "presence_penalty": Setting(fields.number, 0, write_default=False),
    "frequency_penalty": Setting(fields.number, 0, write_default=False),
    "logprobs": Setting(fields.boolean, False, write_default=False),
    "top_logprobs": Setting(fields.integer, 0, write_default=False),
    "parallel_calls": Setting(fields.boolean, True, "parallel_tool_limit_approximated"),
    "user": Setting(fields.string),
    "safety_identifier": Setting(fields.string),
    "metadata": Setting(fields.mapping),
    "store": Setting(fields.boolean, False),
    "service_tier": Setting(fields.string, "auto"),
    "verbosity": Setting(fields.string, "medium"),
    "moderation": Setting(fields.mapping),
    "cache_key": Setting(fields.string, code="prompt_cache_control_omitted"),
    "cache_options": Setting(fields.mapping, code="prompt_cache_control_omitted"),
    "cache_retention": Setting(fields.string, code="prompt_cache_control_omitted"),
    "image_config": Setting(fields.mapping),
}


@dataclass(frozen=True, slots=True)
class Layout:
    """The keys of one object in a protocol's request."""

    settings: Mapping[str, str]  # key -> setting
    structure: Set[str]  # keys that the decoder reads itself
    codes: Mapping[str, str]  # unmapped keys that have a diagnostic of their own
    defaults: Mapping[str, Any]  # unmapped keys whose default is no loss


def read_settings(holder: Json, layout: Layout, at: At, settings: Settings, job: Conversion) -> None:
    structure = layout.structure
    for key in holder:
        if key not in structure:
            name, value = layout.settings.get(key), holder[key]
            if name == "max_tokens" and type(value) is int and 0 < value < 2**31:  # the one that most requests have
                settings[name] = (value, (at, key))
            elif name is not None and value is not None:
                read_setting(holder, key, name, at, settings, job)
            elif not is_absent(value) and layout.defaults.get(key) != value:
                job.drop_field(at, key, layout.codes.get(key, ""))


def read_setting(holder: Json, key: str, name: str, at: At, settings: Settings, job: Conversion) -> None:
    setting = SETTINGS[name]
    value = setting.read(holder, key, at)
    if name == "top_k" and value is not None and value <= 0:  # vLLM's way to say that there is none
        return
    if (value or not is_absent(value)) and (setting.write_default or value != setting.default):
        settings[name] = (job.own(value, (at, key)) if isinstance(value, dict) else value, (at, key))


def write_settings(settings: Settings, keys: Mapping[str, str], body: Json, job: Conversion) -> None:
    """Write each setting that has a key here, and report the others. Encoders first take out their special cases."""
    for name, (value, at) in settings.items():
        if name in keys:
            body[keys[name]] = value
        else:
            report_setting(name, value, at, "has no equivalent in the target", job)


def only_limit(settings: Settings, least: int) -> bool:
    """Whether the one setting is a token limit that needs no change, so that an encoder can skip its special cases."""
    return len(settings) == 1 and "max_tokens" in settings and settings["max_tokens"][0] >= least


def drop_setting(settings: Settings, name: str, reason: str, job: Conversion) -> None:
    if name in settings:
        report_setting(name, *settings.pop(name), reason, job)


def drop_idle_top_logprobs(settings: Settings, job: Conversion) -> None:
    if "logprobs" not in settings:
        drop_setting(settings, "top_logprobs", "does nothing without log probabilities", job)


def report_setting(name: str, value: Any, at: At, reason: str, job: Conversion) -> None:
    if value != SETTINGS[name].default:
        job.report(SETTINGS[name].code, at, f"{path_of(at)} {reason}")


def clamp_setting(settings: Settings, name: str, lowest: float, highest: float | None, job: Conversion) -> None:
    if name not in settings:
        return
    value, at = settings[name]
    if value < lowest or (highest is not None and value > highest):
        settings[name] = (lowest if value < lowest else highest, at)
        job.report("parameter_adjusted", at, f"{path_of(at)} became {settings[name][0]}, the nearest value allowed")


def fit_stop_sequences(settings: Settings, most: int | None, blank: bool, job: Conversion) -> None:
    if "stop" not in settings:
        return
    given, at = settings["stop"]
    kept = []
    for index, sequence in enumerate(given):
        if isinstance(sequence, str) and (blank or sequence.strip()):
            kept.append(sequence)
        else:
            job.report(
                "invalid_stop_sequence_omitted",
                (at, index) if isinstance(given, list) else at,
                "a stop sequence is not text that the target takes",
            )
    if most is not None and len(kept) > most:
        job.report("stop_sequences_omitted", at, f"the target takes only the first {most} stop sequences")
    if kept:
        settings["stop"] = (kept[:most], at)
    else:
        del settings["stop"]


def fit_identifier(settings: Settings, name: str, longest: int) -> None:
    """An opaque identifier serves as well when hashed."""
    if name in settings and len(settings[name][0]) > longest:
        settings[name] = (digest(settings[name][0]), settings[name][1])
