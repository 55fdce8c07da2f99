"""The HTTP side: the endpoints, and an exchange that lasts only as long as its client stays."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from http.cookiejar import CookieJar, DefaultCookiePolicy
from pathlib import Path

import anyio
import httpx
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from connect_llm import ConversionError, Format

from .config import CONFIG_VARIABLE, Model, load_models
from .exchange import as_failure, exchange, log

PATHS = {
    "/v1/chat/completions": Format.OPENAI_CHAT,
    "/v1/responses": Format.OPENAI_RESPONSES,
    "/v1/messages": Format.CLAUDE,
    "/{version}/models/{model:path}:generateContent": Format.GEMINI,
    "/{version}/models/{model:path}:streamGenerateContent": Format.GEMINI,
}
MAX_BODY_BYTES = 32 * 2**20


def create_app() -> Starlette:
    logging.basicConfig(format="%(levelname)s [%(process)d] %(message)s")
    log.setLevel(logging.INFO)
    models = load_models(Path(os.environ[CONFIG_VARIABLE]))
    http = httpx.AsyncClient(
        timeout=httpx.Timeout(600, connect=30),
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=20),
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # Cookies would be state shared among clients.
    )

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with http:
            yield

    routes = [Route(path, Endpoint(client, models, http), methods=["POST"]) for path, client in PATHS.items()]
    return Starlette(routes=routes, lifespan=lifespan)


@dataclass
class Endpoint:
    client: Format
    models: dict[str, Model]
    http: httpx.AsyncClient

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        async with anyio.create_task_group() as tasks, AsyncExitStack() as cleanup:
            try:
                body = await read_body(request)
                tasks.start_soon(cancel_on_disconnect, receive, tasks.cancel_scope)
                response = await exchange(self.http, cleanup, self.models, self.client, request, body)
            except ClientDisconnect:
                return
            except (ConversionError, httpx.HTTPError) as cause:
                error = as_failure(cause)
                response = JSONResponse(error.to_payload(self.client), error.status)
            await response(scope, receive, send)
            tasks.cancel_scope.cancel()


async def read_body(request: Request) -> bytes:
    if "origin" in request.headers:  # Any web page can post to loopback, and would spend the gateway's keys.
        raise ConversionError("Requests from browsers are refused.", status=403)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise ConversionError(f"The request is larger than {MAX_BODY_BYTES} bytes.", status=413)
    return bytes(body)


async def cancel_on_disconnect(receive: Receive, exchange_scope: anyio.CancelScope) -> None:
    """Also covers the wait for the upstream's first byte, which can take minutes and is billed."""
    while (await receive())["type"] != "http.disconnect":
        pass
    exchange_scope.cancel()
