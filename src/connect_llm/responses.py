"""The flow of a response, and of an error."""

from typing import Any

from .copying import client_model, pass_on
from .core.conversion import Conversion
from .core.errors import ConversionError, wrong_type
from .core.failure import Cause, Failure
from .core.paths import ROOT, Json
from .core.result import ConversionResult, ErrorResult, new_result
from .core.usage import NO_USAGE, record_of
from .ir.response import Choice, Response
from .passes.presenting import Presenter
from .passes.response import fit_response
from .protocols.base import Protocol
from .protocols.common.failures import hide_secrets, is_error, read_failure
from .routes import Pair


def convert(pair: Pair, payload: object, job: Conversion) -> ConversionResult:
    body = payload if type(payload) is dict else load_answer(payload, job)
    if pair.reader is not pair.writer:
        return present(decode(pair.reader, body, job), pair, job)
    body = job.own(body, ROOT)
    failure = pass_on(body, pair.reader, client_model(job), job)
    return new_result(body, job.snapshot(False)) if failure is None else _error_result(body, failure, pair, job)


def load_answer(payload: object, job: Conversion) -> Json:
    if isinstance(payload, (dict, list)):
        value, job.parsed = payload, False
    else:
        value = job.load_any(payload)
    if isinstance(value, dict):
        return value
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict) and is_error(value[0]):
        return value[0]  # Gemini wraps some errors in a list
    raise wrong_type(ROOT, "a JSON object", value)


def decode(protocol: Protocol, body: Json, job: Conversion) -> Response:
    if is_error(body):
        id, model = (value if isinstance(value := body.get(key), str) else "" for key in ("id", "model"))
        response = Response(id, model, None, [], NO_USAGE, read_failure(body))
    else:
        response = protocol.decode_response(body, job)
        if not response.choices and response.failure is None:
            response.choices.append(Choice([]))
    if raw := protocol.raw_usage(body):
        response.usage, job.usage_record = protocol.decode_usage(raw), record_of(raw, job)
    return response


def present(response: Response, pair: Pair, job: Conversion, reported: bool = False) -> ConversionResult:
    fit_response(response, Presenter(pair.reader.answer_traits, pair.writer.answer_traits, job), reported)
    body = pair.writer.encode_response(response, job)
    if response.failure is None:
        return new_result(body, job.snapshot(False))
    return _error_result(body, response.failure, pair, job)


def _error_result(body: Json, failure: Failure, pair: Pair, job: Conversion, status: int = 0) -> ErrorResult:
    status = status or pair.writer.encode_error(failure)[0]
    return ErrorResult(body, job.snapshot(False), status, failure.retry_after, failure.upstream_message)


def convert_error(pair: Pair, status: int, body: object, job: Conversion) -> ErrorResult:
    if not isinstance(status, int):
        raise TypeError(f"status must be an int, not {type(status).__name__}")
    if isinstance(body, (bytes, bytearray)):
        body = body.decode("utf-8", "replace")
    value: Any
    try:
        value = job.load_any(body) if isinstance(body, str) else job.detach([body], ROOT)[0]
    except ConversionError:
        value = body if isinstance(body, str) else None  # a proxy's page, or plain text
    failure = read_failure(value, status)
    encoded = pair.writer.encode_error(failure)[1]
    in_shape = isinstance(value, dict) and isinstance(value.get("error"), dict) and encoded.keys() <= value.keys()
    if job.same_format and in_shape and value["error"].get("message") == encoded["error"]["message"]:
        hide_secrets(value, failure)
        if failure.cause is not Cause.CONTEXT_OVERFLOW:  # which needs the client's own signal
            return _error_result(value, failure, pair, job, status if status >= 400 else 0)
    return _error_result(encoded, failure, pair, job)
