"""Typed reads of a payload's fields. A null counts as absent; a wrong type raises and names its path."""

import math
from typing import Any, Final

from .errors import wrong_type
from .paths import At, Json, Number

_LARGEST: Final = 2**64
_SMALL: Final = 10**9  # Python compares numbers below this quickest


def as_mapping(value: object, at: At) -> Json:
    if isinstance(value, dict):
        return value
    raise wrong_type(at, "an object", value)


def string(holder: Json, key: str, at: At) -> str:
    value = holder.get(key)
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    raise wrong_type((at, key), "a string", value)


def required_string(holder: Json, key: str, at: At) -> str:
    value = holder.get(key)
    if value and isinstance(value, str):
        return value
    raise wrong_type((at, key), "a nonempty string", None if value == "" else value)


def boolean(holder: Json, key: str, at: At) -> bool | None:
    value = holder.get(key)
    if value is None or isinstance(value, bool):
        return value
    raise wrong_type((at, key), "a boolean", value)


def integer(holder: Json, key: str, at: At) -> int | None:
    """Also takes `40.0`, which SDKs that know only floats send."""
    value = holder.get(key)
    if value is None or (type(value) is int and -_LARGEST < value < _LARGEST):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < _LARGEST:
        return int(value)
    raise wrong_type((at, key), "an integer of at most 64 bits", value)


def number(holder: Json, key: str, at: At) -> Number | None:
    value = holder.get(key)
    if value is None or is_finite_float(value) or (type(value) is int and -_LARGEST < value < _LARGEST):
        return value
    raise wrong_type((at, key), "a finite number of at most 64 bits", value)


def is_finite_float(value: object) -> bool:
    """Unlike `isinstance`, this leaves the caller's variable untyped, so compiled code keeps an `ExactFloat` whole."""
    return isinstance(value, float) and math.isfinite(value)


def mapping(holder: Json, key: str, at: At) -> Json:
    value = holder.get(key)
    if isinstance(value, dict):
        return value
    if value is None:
        return {}
    raise wrong_type((at, key), "an object", value)


def required_mapping(holder: Json, key: str, at: At) -> Json:
    value = holder.get(key)
    if isinstance(value, dict):
        return value
    raise wrong_type((at, key), "an object", value)


def array(holder: Json, key: str, at: At) -> list[Any]:
    value = holder.get(key)
    if isinstance(value, list):
        return value
    if value is None:
        return []
    raise wrong_type((at, key), "an array", value)


def required_array(holder: Json, key: str, at: At) -> list[Any]:
    value = holder.get(key)
    if isinstance(value, list):
        return value
    raise wrong_type((at, key), "an array", value)


def mappings(holder: Json, key: str, at: At) -> list[tuple[Json, At]]:
    """The objects of an array, each with its place."""
    found: list[tuple[Json, At]] = []
    for index, item in enumerate(array(holder, key, at)):
        if not isinstance(item, dict):
            raise wrong_type((at, key, index), "an object", item)
        found.append((item, (at, key, index)))
    return found


def strings(holder: Json, key: str, at: At) -> list[str]:
    values = array(holder, key, at)
    for index, item in enumerate(values):
        if not isinstance(item, str):
            raise wrong_type((at, key, index), "a string", item)
    return values.copy()


def dicts_in(holder: Json, key: str) -> list[tuple[int, Json]]:
    """An array's objects and their indexes, for a payload that is only copied, and so is not ours to refuse."""
    items = holder.get(key)
    return [pair for pair in enumerate(items) if isinstance(pair[1], dict)] if isinstance(items, list) else []


def object_at(holder: Json, key: str) -> Json:
    """For a payload that is not ours to refuse, such as a copy or an error: anything but an object counts as empty."""
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def count(holder: Json, key: str, at: At) -> int:
    """A token count or an index: 0 if absent, and never less."""
    value = holder.get(key)
    if value is None:
        return 0
    if type(value) is int and 0 <= value < _SMALL:
        return value
    return max(0, integer(holder, key, at) or 0)


def unix_time(holder: Json, key: str, at: At) -> int | None:
    """Some servers send a fraction, or digits in a string."""
    value = holder.get(key)
    if type(value) is int:
        return value or None
    if isinstance(value, str) and value.isdecimal() and len(value) < 20:
        return int(value)
    return int(number(holder, key, at) or 0) or None


def is_absent(value: object) -> bool:
    """Zero and false are values; null and empty strings, arrays and objects are not."""
    return not value and not isinstance(value, (int, float))
