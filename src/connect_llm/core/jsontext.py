"""JSON text in and out, with every digit of every number kept."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, Final

from .errors import ConversionError
from .exact import ExactFloat


class InexactNumberError(Exception):
    """The plain decoder met a number that needs the exact one, and the slower writer that goes with it."""


def _plain_float(text: str) -> float:
    number = float(text)
    if repr(number) != text:
        raise InexactNumberError
    return number


def _exact_float(text: str) -> object:
    number = float(text)
    if repr(number) == text:  # compiled, a conditional expression would make a plain float of either
        return number
    return ExactFloat(text)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")


_PLAIN: Final = json.JSONDecoder(parse_float=_plain_float, parse_constant=_refuse_constant)
decode_plain: Final = _PLAIN.raw_decode
scan_plain: Final[Callable[[str, int], tuple[Any, int]]] = _PLAIN.scan_once  # type: ignore[attr-defined]
decode_exact: Final = json.JSONDecoder(parse_float=_exact_float, parse_constant=_refuse_constant).raw_decode


def _chunk_writer() -> Callable[[Any, Any], Iterable[str]]:
    """`json.dumps` builds a new C encoder on each call, which costs more than encoding a stream event."""
    encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False, allow_nan=False, separators=(",", ":"))
    make = getattr(json.encoder, "c_make_encoder", None)
    if make is None:
        return encoder.iterencode
    quote = json.encoder.encode_basestring
    # markers, default, encoder, indent, key_separator, item_separator, sort_keys, skipkeys, allow_nan
    writer: Callable[[Any, Any], Iterable[str]] = make(
        None, encoder.default, quote, None, ":", ",", False, False, False
    )
    return writer


_write: Final = _chunk_writer()


def dumps(value: Any, exact: bool = False) -> str:
    """Compact JSON. `exact` says that the value may hold an `ExactFloat`."""
    try:
        return "".join(_write_exact(value, []) if exact else _write(value, 0))
    except (TypeError, ValueError, RecursionError) as error:  # only a dict that was built or edited by hand
        raise ConversionError(f"a value cannot be written as JSON: {error}", path="$") from None


def _write_exact(value: Any, out: list[str]) -> list[str]:
    """Into one list: joining at each level would copy deep text once for each."""
    if isinstance(value, dict):
        out.append("{")
        for index, (key, item) in enumerate(value.items()):
            out.append(f"{',' if index else ''}{dumps(str(key))}:")
            _write_exact(item, out)
        out.append("}")
    elif isinstance(value, list):
        out.append("[")
        for index, item in enumerate(value):
            out.append("," if index else "")
            _write_exact(item, out)
        out.append("]")
    else:
        out.append(value.text if isinstance(value, ExactFloat) else dumps(value))
    return out


def to_utf8(text: str) -> bytes:
    """JSON text as bytes. A lone surrogate, which UTF-8 cannot hold, becomes the JSON escape that spells it."""
    return text.encode("utf-8", "backslashreplace")


def whole_characters(text: str) -> str:
    """Join surrogate pairs, and replace lone halves."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


_SURROGATE: Final = re.compile(r"[\ud800-\udfff]")


def has_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def split_last_half(text: str) -> tuple[str, str]:
    """Like `whole_characters`, but a final high half is returned apart, since the next delta may bring its partner."""
    if not has_surrogate(text):
        return text, ""
    if 0xD800 <= ord(text[-1]) <= 0xDBFF:
        return whole_characters(text[:-1]), text[-1]
    return whole_characters(text), ""
