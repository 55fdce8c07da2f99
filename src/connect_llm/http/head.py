"""What a request's method, URL and headers say, before any of its body is read."""

import re
from functools import cache
from urllib.parse import parse_qsl, unquote

from ..core.errors import ConversionError
from ..core.paths import label
from ..pipeline.registry import PROTOCOLS
from ..protocols.base import WireProtocol
from ..protocols.common.endpoint import Endpoint, Path
from .messages import Headers, read_headers

_LONGEST_TARGET = 2048


class RequestHead:
    def __init__(self, method: str, target: str, headers: Headers, max_body_bytes: int) -> None:
        url, _, query = target[:_LONGEST_TARGET].partition("?")
        url = unquote(url).rstrip("/")
        self.query = dict(parse_qsl(query))
        self.headers = read_headers(headers)
        signs = {*self.headers, *self.query, *url.split("/")}
        protocol, self.path, self.model = _find_path(method.upper(), url, signs)
        self.format = protocol.format
        self.endpoint = protocol.endpoint
        self.key = _client_key(self.endpoint, self.headers, self.query)

        self.refusal: ConversionError | None = None
        length = self.headers.get("content-length", "")
        if len(target) > _LONGEST_TARGET:
            self.refusal = ConversionError("The URL is too long.", status=414)
        elif "websocket" in self.headers.get("upgrade", "").lower():  # on this status Codex falls back to HTTP at once
            self.refusal = ConversionError("WebSockets are not served. Use plain HTTP.", status=426)
        elif self.path is None:  # an unknown method too, as the vendors do; counting clients fall back on 404
            self.refusal = ConversionError(f"No such endpoint: {label(method)} {label(url)}", status=404)
        elif self.headers.get("content-encoding", "").lower() not in ("", "identity"):
            self.refusal = ConversionError("A compressed request is not supported.", status=415)
        elif length.isdecimal() and float(length) > max_body_bytes:
            self.refusal = too_large(max_body_bytes)


def _find_path(method: str, url: str, signs: set[str]) -> tuple[WireProtocol, Path | None, str]:
    """The protocol, its path, and any model in the URL. With no path the protocol is a guess, to shape the error."""
    # Some paths, such as `/v1/models`, belong to several formats. Then the one whose signs the request bears wins.
    protocols = sorted(PROTOCOLS, key=lambda protocol: signs.isdisjoint(protocol.endpoint.signs))
    guess = None
    for protocol in protocols:
        for path in protocol.endpoint.paths:
            if match := _at_end(path.pattern).search(url):
                if path.method == method:
                    return protocol, path, match.groupdict().get("model") or ""
                guess = guess or protocol
    return guess or protocols[0], None, ""


@cache
def _at_end(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern + r"\Z")


def too_large(max_body_bytes: int) -> ConversionError:
    return ConversionError(f"The request is larger than {max_body_bytes} bytes.", status=413)


def _client_key(endpoint: Endpoint, headers: dict[str, str], query: dict[str, str]) -> str:
    for name in endpoint.key_headers:
        if value := headers.get(name):
            if endpoint.key_within is not None and (found := endpoint.key_within.match(value)):
                return found[1]
            scheme, _, token = value.partition(" ")
            return token.strip() if scheme.lower() == "bearer" else value
    return query.get(endpoint.key_field, "") if endpoint.key_field else ""
