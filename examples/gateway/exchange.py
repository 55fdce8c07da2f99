"""One exchange: convert the request, call the upstream, convert its answer."""

import logging
import math
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack

import httpx
from httpx_sse import EventSource
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from connect_llm import Connect, ConversionError, ConversionResult, ErrorResult, Format, ResponseStreamState

from .config import Model

JSON = "application/json"
SSE = "text/event-stream"

log = logging.getLogger("gateway")
connect = Connect()  # No media resolver: the gateway never fetches a URL that a client names.


async def exchange(
    http: httpx.AsyncClient,
    cleanup: AsyncExitStack,
    models: dict[str, Model],
    client: Format,
    request: Request,
    body: bytes,
) -> Response:
    """The upstream's connection stays open until `cleanup` closes."""
    if client is Format.GEMINI:
        alias, client_streams = request.path_params["model"], request.scope["path"].endswith(":streamGenerateContent")
    else:
        alias, client_streams = connect.peek_request(client, body)
    model = models.get(alias) or models.get("*")
    if model is None:
        raise ConversionError(f"Unknown model {alias!r}.", status=404)
    upstream, context = model.upstream, model.new_context(alias, client_streams)
    converted = connect.convert_request(client, upstream.format, body, context)
    log.info("%r -> %s %s", alias, upstream.name, [diagnostic.code for diagnostic in converted.diagnostics])

    headers = upstream.headers() | {"content-type": JSON}  # Built afresh, so the client's key cannot be among them.
    if client is upstream.format is Format.CLAUDE and "anthropic-beta" in request.headers:
        headers["anthropic-beta"] = request.headers["anthropic-beta"]
    url = upstream.endpoint(model.model, converted.stream)
    answer = await cleanup.enter_async_context(http.stream("POST", url, content=converted.json(), headers=headers))

    back = upstream.format, client
    if not answer.is_success:
        error = connect.convert_error(*back, answer.status_code, await answer.aread())
        return whole(error, answer.headers.get("retry-after"))
    upstream_streams = SSE in answer.headers.get("content-type", "")  # Some send a JSON error under 200 instead.
    if upstream_streams and client_streams:
        return StreamingResponse(relay(answer, connect.new_response_stream(*back, context=context)), media_type=SSE)
    if upstream_streams:
        return whole(connect.collect_stream(*back, [data async for data in events(answer)], context))
    if client_streams:
        results = connect.replay_response(*back, await answer.aread(), context=context)
        return Response(b"".join(result.sse() for result in results) + client.sse_end, media_type=SSE)
    return whole(connect.convert_response(*back, await answer.aread(), context))


def whole(result: ConversionResult, retry_after: str | None = None) -> Response:
    if not isinstance(result, ErrorResult):
        return Response(result.json(), media_type=JSON)
    log.warning("upstream error: %r", result.upstream_message)
    if result.retry_after is not None:
        retry_after = str(math.ceil(result.retry_after))
    return Response(result.json(), result.status, {"retry-after": retry_after} if retry_after else None, JSON)


async def relay(answer: httpx.Response, state: ResponseStreamState) -> AsyncIterator[bytes]:
    try:
        async for data in events(answer):
            for result in state.accept(data):
                yield result.sse()
        ending = state.finish()
    except (ConversionError, httpx.HTTPError) as cause:
        ending = state.fail("server_error", as_failure(cause).message)
    for result in ending:
        yield result.sse()
    yield state.sse_end


def events(answer: httpx.Response) -> AsyncIterator[str]:
    return (event.data async for event in EventSource(answer).aiter_sse() if event.data)


def as_failure(cause: ConversionError | httpx.HTTPError) -> ConversionError:
    if isinstance(cause, ConversionError):
        log.warning("%d: %s", cause.status, cause)
        return cause
    log.warning("upstream connection: %r", cause)  # Not for clients: it can name internal hosts or quote headers.
    if isinstance(cause, httpx.TimeoutException):
        return ConversionError("The upstream timed out.", status=504)
    return ConversionError("The connection to the upstream failed.", status=502)
