"""Media bytes, as a resolver returns them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

from .errors import ConversionError

_BASE64: Final = re.compile(r"[A-Za-z0-9+/]*={0,2}")
_SAMPLE: Final = 256


@dataclass(frozen=True, slots=True)
class Media:
    """A file's MIME type and its bytes in base64."""

    mime_type: str
    base64_data: str

    def __repr__(self) -> str:
        return f"Media({self.mime_type!r}, <{len(self.base64_data)} base64 characters>)"

    @staticmethod
    def from_data_url(url: str) -> "Media":
        """Read `data:<type>;base64,<data>`. An empty type means `text/plain`."""
        return Media(*split_data_url(url))


MediaResolver = Callable[[str], Media | None]


def split_data_url(url: str) -> tuple[str, str]:
    header, comma, data = url.partition(",")
    header = header.lower()
    if not (comma and header.startswith("data:") and header.endswith(";base64")):
        raise ConversionError("expected a base64 data URL")
    if not looks_like_base64(data) and not looks_like_base64(data := data.replace("\r", "").replace("\n", "")):
        raise ConversionError("the data URL holds invalid base64")
    return header[5:].partition(";")[0].strip() or "text/plain", data


def looks_like_base64(data: str) -> bool:
    """Long data is checked at both ends only: reading all of it would cost more than the conversion."""
    sample = data if len(data) <= 2 * _SAMPLE else data[:_SAMPLE] + data[-_SAMPLE:]
    whole_groups = len(data) % 4 == 0 if data.endswith("=") else len(data) % 4 != 1
    return whole_groups and data.isascii() and _BASE64.fullmatch(sample) is not None
