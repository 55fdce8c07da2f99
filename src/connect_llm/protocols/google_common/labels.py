"""A request's labels, which hold its metadata and name its end user."""

import re
from typing import Final

from ...core import fields
from ...core.conversion import Conversion
from ...core.digest import digest
from ...core.paths import ROOT, Json
from ...ir.reading import Reading
from ...ir.request import FittedRequest, Given, Request
from ..common.settings import report_setting

# `GenerateContentRequest.labels` in google-genai gives these rules, and the label that names an end user.
_LABEL: Final = re.compile(r"[\w-]{0,63}")
_USER_LABEL: Final = "safety_identifier"
_MOST_LABELS: Final = 64  # https://cloud.google.com/vertex-ai/generative-ai/docs/multimodal/add-labels-to-api-calls


def read_labels(payload: Json, request: Request, reading: Reading) -> None:
    key = "labels"
    labels = reading.values.own(fields.mapping(payload, key, ROOT), key)
    if user := fields.string(labels, _USER_LABEL, key):
        request.settings["safety_identifier"] = Given(user, (key, _USER_LABEL))
        del labels[_USER_LABEL]
    if labels:
        request.settings["metadata"] = Given(labels, key)


def write_labels(request: FittedRequest, body: Json, job: Conversion) -> None:
    """Takes what they hold out of the request's settings."""
    labels: Json = {}
    for name in ("safety_identifier", "user"):
        if (user := request.settings.pop(name, None)) is not None:
            id = user.value if _is_label(user.value) else digest(user.value)[:63]
            if labels.setdefault(_USER_LABEL, id) != id:
                report_setting(name, id, user.at, "differs from the one user id that the target takes", job)
    if (metadata := request.settings.pop("metadata", None)) is not None:
        for key, value in metadata.value.items():
            fits = _is_label(key) and key[:1].isalpha() and _is_label(value) and len(labels) < _MOST_LABELS
            if not fits or labels.setdefault(key, value) != value:
                job.report("unsupported_request_field", (metadata.at, str(key)), "a label is a short lower-case word")
    if labels:
        body["labels"] = labels


def _is_label(text: object) -> bool:
    return isinstance(text, str) and _LABEL.fullmatch(text) is not None and text == text.lower()
