"""One client's request, from its first line to the attempts that answer it."""

from collections.abc import Iterable, Mapping
from copy import copy

from ..connect import Connect
from ..core.context import ConversionContext
from ..core.errors import ConversionError, invalid
from ..core.format import Format
from ..core.media import MediaResolver
from ..core.paths import ROOT, Json, label
from ..core.values import Values
from ..protocols.common.endpoint import Counting, Operation, OptionalUsage, peek
from .attempt import Attempt, Plan
from .failed import error_headers
from .head import RequestHead, too_large
from .messages import JSON, Headers, Reply, json_bytes
from .recall import Recall, keeper_for
from .recorder import RecordingWriter
from .tokens import estimate_request
from .upstream import Upstream, fit_to_platform, request_to

_ANY_LIMIT = 4096  # a counting call names no token limit, but converting it may need one; every model takes this


class Exchange:
    """One client's request. It is for one thread or task.

    Make it from the request's head, which never raises; `target` is the path with its query, or the whole URL.
    `format` and `key` are then known, so the host can turn a stranger away unread. Give the body to `feed`, call
    `feed_eof`, and answer with `attempt` or `list_models`. If any of these raises a `ConversionError`, send `refuse`.
    """

    __slots__ = ("_asks_for_usage", "_body", "_chunks", "_head", "_limit", "_model", "_recall", "_stream")

    def __init__(self, method: str, target: str, headers: Headers, *, max_body_bytes: int = 32 * 2**20) -> None:
        self._head = RequestHead(method, target, headers, max_body_bytes)
        self._limit = max_body_bytes
        self._chunks = bytearray()
        self._body: bytes | None = None  # once it is whole and makes sense
        self._model = self._head.model
        self._stream = False
        self._asks_for_usage = False  # in a format whose streams have it only on request
        self._recall: Recall | None = None  # if the host has a store, and this format a use for it

    @property
    def format(self) -> Format:
        """The client's format."""
        return self._head.format

    @property
    def key(self) -> str:
        """The API key that the client sent, wherever its format puts one. Empty for none."""
        return self._head.key

    @property
    def operation(self) -> Operation:
        """What the client asks for. Raises `ConversionError` if its path is unknown."""
        self._check_head()
        assert self._head.path is not None
        return self._head.path.operation

    @property
    def model(self) -> str:
        """The model that the client names, after `feed_eof`. Empty when it asks for the list of all."""
        self._whole_body()
        return self._model

    @property
    def stream(self) -> bool:
        """Whether the client wants a stream, after `feed_eof`."""
        self._whole_body()
        return self._stream

    @property
    def body(self) -> bytes:
        """The request in the client's format, after `feed_eof`; for a counting call, the request to count.

        With a store, it includes what the records held.
        """
        body = self._whole_body()
        return body if self._recall is None or self._recall.wanted else self._recall.body

    def feed(self, chunk: bytes) -> None:
        """Take more of the body. Raises as soon as the request is known to be too large, or not one that we serve."""
        self._check_head()
        if self._body is not None:
            raise RuntimeError("feed() came after feed_eof()")
        self._chunks += chunk
        if len(self._chunks) > self._limit:
            raise too_large(self._limit)

    def feed_eof(self) -> None:
        """The body is complete. Raises if the request does not say which model it wants."""
        self.feed(b"")
        body, path = bytes(self._chunks), self._head.path
        assert path is not None
        if self._model:  # the URL names it
            self._stream = path.stream
        elif path.operation is not Operation.LIST_MODELS:
            self._peek(body)
        if path.operation is Operation.COUNT_TOKENS:
            body, self._stream = _request_to_count(self._head.endpoint.counting, body), False
        self._body, self._chunks = body, bytearray()

    def use_store(self, tenant: str) -> None:
        """After `feed_eof`: serve this request with the records of `tenant`, and let its answer leave some.

        Then call `give_records` for as long as there are `wanted_keys`. Either raises if named history is not found.
        """
        if self._recall is not None:
            raise RuntimeError("use_store() came twice")
        if (keeper := keeper_for(self._head.endpoint, self._whole_body())) is not None:
            self._recall = Recall(keeper, self.format, tenant, self._limit)

    @property
    def wanted_keys(self) -> list[str]:
        """The keys to read from the store next. Empty once the request is whole."""
        return [] if self._recall is None else list(self._recall.wanted)

    def give_records(self, records: Mapping[str, bytes | None]) -> None:
        """Take what the store has under `wanted_keys`. A key that is left out, or has None, is missing."""
        if self._recall is None or not self._recall.wanted:
            raise RuntimeError("give_records() came with no wanted_keys")
        self._recall.give(records)

    def attempt(
        self,
        upstream: Upstream,
        context: ConversionContext | None = None,
        *,
        media_resolver: MediaResolver | None = None,
    ) -> Attempt:
        """Convert the request for an upstream. To fall back, call it again with another.

        `context` is copied, so one can serve many requests. Raises if this upstream cannot take the request.
        """
        head, recall, body = self._head, self._recall, self.body
        if self.operation is Operation.LIST_MODELS:
            raise RuntimeError("a request for models is answered by list_models()")
        if self.wanted_keys:
            raise RuntimeError("attempt() came before give_records() had the wanted_keys")
        client, target = head.format, Format.parse(upstream.format)
        counts = self.operation is Operation.COUNT_TOKENS
        context = self._context_for(upstream, context, counts)
        unasked_usage = self._ask_for_usage(context) if target is client else None
        recorder = None if recall is None or counts else recall.recorder_for(target, context)
        lost = () if recall is None else recall.losses(target, context.options)
        converted = Connect(media_resolver).convert_request(client, target, body, context)
        writer = head.endpoint.writer(head.query) if self._stream else None
        if writer is not None and recorder is not None:
            writer = RecordingWriter(writer, recorder)
        plan = Plan(
            client=client,
            upstream=target,
            context=context,
            prompt=converted.value,
            diagnostics=lost + converted.diagnostics,
            counts=counts,
            writer=writer,
            unasked_usage=unasked_usage,
            recorder=recorder,
        )
        headers = head.headers if target is client else {}
        return Attempt(plan, request_to(upstream, converted, context.upstream_model, headers, counts=counts))

    def estimate_tokens(self) -> int:
        """About how many tokens the request would be to the model that it names, to route or to ration by."""
        return estimate_request(peek(self.body), self._head.endpoint.weights.for_model(self._model))

    def list_models(self, names: Iterable[str]) -> Reply:
        """The answer to `Operation.LIST_MODELS`: these models in the client's shape, or the one that it names."""
        endpoint = self._head.endpoint
        if not self._model:
            return _reply(endpoint.list_models([endpoint.describe_model(name) for name in names]))
        if self._model in names:
            return _reply(endpoint.describe_model(self._model))
        return self.refuse(ConversionError(f"Unknown model {label(self._model)}.", status=404))

    def refuse(self, error: ConversionError) -> Reply:
        """The client's own form of an error: one that a call here raised, or one of the host's."""
        body = json_bytes(error.to_payload(self.format))
        return Reply(error.status, error_headers(body, self._head.endpoint), body)

    def __repr__(self) -> str:
        return f"<Exchange {self.format} model={self._model!r}>"

    def _check_head(self) -> None:
        if self._head.refusal is not None:
            raise copy(self._head.refusal)  # the original would keep each traceback, and through it this object

    def _peek(self, body: bytes) -> None:
        request, usage = Values().load(body), self._head.endpoint.optional_usage
        self._model, self._stream = Connect().peek_request(self.format, request)
        if not self._model:
            raise invalid("model", "the request names no model")
        self._asks_for_usage = usage is not None and usage.is_asked(request)

    def _whole_body(self) -> bytes:
        if self._body is None:
            raise RuntimeError("the request is not known until feed_eof() has returned")
        return self._body

    def _context_for(self, upstream: Upstream, given: ConversionContext | None, counts: bool) -> ConversionContext:
        context = ConversionContext() if given is None else copy(given)
        context.origin_model = context.origin_model or self._model
        context.upstream_model = context.upstream_model or self._model
        context.upstream_id = context.upstream_id or upstream.name
        if context.upstream_stream is None or counts:
            context.upstream_stream = self._stream
        if counts:
            context.max_output_tokens = context.max_output_tokens or _ANY_LIMIT
        fit_to_platform(context, upstream)
        return context

    def _ask_for_usage(self, context: ConversionContext) -> OptionalUsage | None:
        """A converted request asks by itself, but a copied one only if its client did. Returns what is to be hidden."""
        usage = self._head.endpoint.optional_usage
        if usage is None or not context.upstream_stream or self._asks_for_usage:
            return None
        # The profile runs after `extra_body` is applied, so it can take these out for a server that refuses them.
        context.extra_body = usage.request | (context.extra_body or {})
        return usage


def _request_to_count(counting: Counting | None, body: bytes) -> bytes:
    if counting is None or counting.unwrap is None:
        return body
    if not (call := peek(body)):
        raise invalid(ROOT, "expected a JSON object with a request to count")
    return json_bytes(counting.unwrap(call))


def _reply(body: Json) -> Reply:
    return Reply(200, {"content-type": JSON}, json_bytes(body))
