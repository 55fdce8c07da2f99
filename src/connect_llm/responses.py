"""The flow of a response, and of an error."""

from typing import Any

from .core.conversion import Conversion
from .core.errors import ConversionError, wrong_type
from .core.failure import Cause
from .core.media import MediaResolver
from .core.paths import ROOT, Json
from .core.result import ConversionResult, ErrorResult, Snapshot
from .core.usage import NO_USAGE, Usage
from .ir.response import Choice, Response
from .passes.failures import hide_secrets, is_error, read_failure
from .passes.media import MediaFitter
from .passes.presenting import Presenter
from .passes.response import fit_response
from .protocols.base import Protocol
from .routes import Pair


def convert(pair: Pair, payload: object, resolver: MediaResolver | None, job: Conversion) -> ConversionResult:
    body = load_answer(payload, job)
    if pair.reader is not pair.writer:
        return present(decode(pair.reader, body, job), pair, resolver, job)
    body = job.own(body, ROOT)
    restore_model(body, pair.reader, client_model(job))
    if is_error(body):
        hide_secrets(body, read_failure(body))
    return _result(body, pair.reader.usage_of(body, job), job)


def load_answer(payload: object, job: Conversion) -> Json:
    """Gemini wraps some errors in a list."""
    job.parsed = False
    value = payload if isinstance(payload, (dict, list)) else job.load_any(payload)
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) and is_error(value[0]):
        value = value[0]
    if not isinstance(value, dict):
        raise wrong_type(ROOT, "a JSON object", value)
    return value


def decode(protocol: Protocol, body: Json, job: Conversion) -> Response:
    if is_error(body) or ("detail" in body and len(body) == 1):
        id, model = (value if isinstance(value := body.get(key), str) else "" for key in ("id", "model"))
        response = Response(id, model, None, [], NO_USAGE, read_failure(body))
    else:
        response = protocol.decode_response(body, job)
        if not response.choices and response.failure is None:
            response.choices.append(Choice([]))
    response.usage = protocol.usage_of(body, job)
    return response


def present(response: Response, pair: Pair, resolver: MediaResolver | None, job: Conversion) -> ConversionResult:
    fit_response(response, presenter_for(pair, resolver, job))
    return _result(pair.writer.encode_response(response, job), response.usage, job)


def presenter_for(pair: Pair, resolver: MediaResolver | None, job: Conversion) -> Presenter:
    return Presenter(pair.reader.answer_traits, pair.writer.answer_traits, MediaFitter(resolver, job), job)


def client_model(job: Conversion) -> str:
    """The name to put back in a copied answer: the client's, if the upstream was asked under another."""
    context = job.context
    asked = context.origin_model or context._notes.client_model
    return asked if context.upstream_model not in ("", asked) else ""


def restore_model(answer: Json, protocol: Protocol, model: str) -> None:
    if model and protocol.answer_model_key in answer:
        answer[protocol.answer_model_key] = model


def _result(body: Json, usage: Usage, job: Conversion) -> ConversionResult:
    return ConversionResult(body, Snapshot(job.route, job.losses, len(job.losses), usage, False, job.exact))


def convert_error(pair: Pair, status: int, body: object, job: Conversion) -> ErrorResult:
    if isinstance(body, (bytes, bytearray)):
        body = body.decode("utf-8", "replace")
    value: Any
    try:
        value = job.load_any(body) if isinstance(body, str) else job.detach([body], ROOT)[0]
    except ConversionError:
        value = body if isinstance(body, str) else None  # a proxy's page, or plain text
    failure = read_failure(value, status)
    new_status, encoded = pair.writer.encode_error(failure)
    if pair.reader is pair.writer and _says_the_same(value, encoded) and failure.cause is not Cause.CONTEXT_OVERFLOW:
        new_status, encoded = status if status >= 400 else new_status, value
    snapshot = Snapshot(job.route, job.losses, 0, NO_USAGE, False, job.exact)
    return ErrorResult(encoded, snapshot, new_status, failure.retry_after, failure.upstream_message)


def _says_the_same(given: object, encoded: Json) -> bool:
    """Whether the upstream's body is already in the client's shape, with nothing to hide."""
    if not (isinstance(given, dict) and isinstance(given.get("error"), dict) and encoded.keys() <= given.keys()):
        return False
    return bool(given["error"].get("message") == encoded["error"]["message"])
