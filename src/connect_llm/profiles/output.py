"""Fits a written output format to a dialect: a schema falls back to JSON mode, and JSON mode to an instruction.

A converted request has been planned by `request/output.py`. This serves copies, and the rules that hang on thinking.
"""

import re

from ..core.fields import as_mapping, dicts_in, mapping
from ..core.format import Format
from ..core.paths import ROOT, Json
from ..request.output import json_instruction
from ..schemas.fitter import SchemaFitter
from .dialect import Dialect
from .draft import Draft

_JSON_WORD = re.compile("json", re.IGNORECASE)


def fit_output(draft: Draft) -> None:
    dialect, place = draft.dialect, draft.places.output_format
    if not (given := draft.get(place)):
        return
    output = as_mapping(given, place)
    kind = output.get("type")
    if kind != "json_schema" and kind != "json_object":
        return
    takes_format = dialect.json_with_tools or not draft.body.get("tools")
    spec = mapping(output, "json_schema", place) or output  # only Chat nests it
    if kind == "json_schema" and takes_format and dialect.json_schema:
        _fit_schema(spec, place, draft)
    elif kind == "json_schema":
        _instruct_schema(spec, place, takes_format and dialect.json_mode, draft)
    elif not (takes_format and dialect.json_mode):
        draft.set(place, None)
        draft.notes.edit().finds_json = True
        draft.instruct(json_instruction(None, draft.job))
        draft.report("response_format_omitted", place, "has no JSON mode here, so it became an instruction")
    elif draft.target is Format.OPENAI_CHAT and not _says_json(draft.body):
        draft.instruct(json_instruction(None, draft.job))
        draft.report("json_instruction_added", place, "has JSON mode only if a message says JSON")


def _instruct_schema(spec: Json, place: str, has_json_mode: bool, draft: Draft) -> None:
    """For a server that enforces no schema. JSON mode is of use only if the schema is that of an object."""
    schema = mapping(spec, "schema", place)
    in_json_mode = has_json_mode and schema.get("type", "object") == "object"
    draft.set(place, {"type": "json_object"} if in_json_mode else None)
    if not in_json_mode:
        draft.notes.edit().finds_json = True
    words, purpose = json_instruction(schema, draft.job), spec.get("description")
    draft.instruct(f"{words}\n{purpose}" if purpose and isinstance(purpose, str) else words)
    draft.report("response_format_omitted", place, "enforces no schema here, so it became an instruction")


def _fit_schema(spec: Json, place: str, draft: Draft) -> None:
    """For a server that enforces the schema, but takes less of JSON Schema than OpenAI or wants it elsewhere."""
    rules = draft.dialect.schemas
    if rules is not None and rules.output is not None and spec.get("schema"):
        fitted = SchemaFitter(rules, draft.job).output(spec["schema"], place, strict=True, openapi=False)
        spec["schema"] = fitted.schema
        if fitted.reason:
            draft.report("strict_schema_approximated", place, f"enforces the output schema in part: {fitted.reason}")
    if field := draft.dialect.schema_field:
        draft.set(place, None)
        draft.set(field, spec.get("schema"))
        if isinstance(purpose := spec.get("description"), str) and purpose:
            draft.instruct(purpose)


def lacks_format(body: Json, dialect: Dialect) -> bool:
    """Whether a Chat request's output format can be neither sent, nor replaced by JSON mode as it is."""
    output = mapping(body, "response_format", ROOT)
    if output.get("type") not in ("json_schema", "json_object"):
        return False
    schema = mapping(mapping(output, "json_schema", "response_format"), "schema", "response_format.json_schema")
    as_schema = output["type"] == "json_schema" and dialect.json_schema
    as_json_mode = dialect.json_mode and schema.get("type", "object") == "object"
    return not (as_schema or as_json_mode) or (bool(body.get("tools")) and not dialect.json_with_tools)


def _says_json(body: Json) -> bool:
    """OpenAI, and servers that follow it: "'messages' must contain the word 'json' in some form"."""
    for _, message in dicts_in(body, "messages"):
        texts = [message.get("content"), *(part.get("text") for _, part in dicts_in(message, "content"))]
        if any(isinstance(text, str) and _JSON_WORD.search(text) for text in texts):
            return True
    return False
