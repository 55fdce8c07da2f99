"""Reading a request's `generationConfig`."""

from functools import partial
from typing import Final

from ...core import fields
from ...core.paths import ROOT, At, Json
from ...ir.reading import Reading
from ...ir.request import OutputFormat, Request
from ..common.layout import KeyReader
from ..common.settings import limit_reader, modalities_reader, setting_reader
from .reasoning import read_thinking
from .spelling import Keys, ReaderMaker, each, layout_of, spellings
from .wire import SETTING_KEYS

_OUTPUT: Final = Keys("responseMimeType", "responseJsonSchema", "responseSchema", "responseFormat")
_OUTPUT_SPELLINGS: Final = spellings(*_OUTPUT.known)
_FORMAT: Final = Keys("text")
_TEXT_FORMAT: Final = Keys("mimeType", "schema")


def config_reader(at: str) -> KeyReader:
    """`at` is one spelling of the config's key."""
    makers: dict[str, ReaderMaker] = {
        **{key: partial(setting_reader, name, at=at) for key, name in SETTING_KEYS.items()},
        "responseModalities": partial(modalities_reader, at=at),
        "maxOutputTokens": partial(limit_reader, at=at),
        "thinkingConfig": lambda key: partial(read_thinking, at),
    }
    layout = layout_of(makers, read_apart=_OUTPUT_SPELLINGS, defaults={}, at=at)

    def read(payload: Json, request: Request, reading: Reading) -> None:
        config = fields.mapping(payload, at, ROOT)
        layout.read(config, request, reading)
        if not _OUTPUT_SPELLINGS.isdisjoint(config):
            request.output = _read_output(_OUTPUT.camel(config), at, reading)

    return read


def _read_output(config: Json, at: At, reading: Reading) -> OutputFormat | None:
    """`responseFormat` counts before `responseJsonSchema`, and that before the older `responseSchema`."""
    mime = fields.string(config, "responseMimeType", at)
    output = _read_schema(config, "responseJsonSchema", at) or _read_schema(config, "responseSchema", at)
    for entry, entry_at in each(config, "responseFormat", at):
        text_at = (entry_at, "text")
        text = fields.mapping(_FORMAT.read(entry, entry_at, reading), "text", entry_at)
        text = _TEXT_FORMAT.read(text, text_at, reading)
        mime = fields.string(text, "mimeType", text_at).lower().replace("_", "/") or mime  # as in `APPLICATION_JSON`
        output = _read_schema(text, "schema", text_at) or output
    if mime == "application/json":
        return output or OutputFormat((at, "responseMimeType"))
    if mime == "text/x.enum" and output is not None:
        output.unquoted = True
        return output
    if mime in ("", "text/plain"):
        return output
    reading.report("response_format_omitted", (at, "responseMimeType"), "the target's only structured output is JSON")
    return None


def _read_schema(holder: Json, key: str, at: At) -> OutputFormat | None:
    if holder.get(key) is None:
        return None
    return OutputFormat((at, key), fields.mapping(holder, key, at), openapi=key == "responseSchema")
