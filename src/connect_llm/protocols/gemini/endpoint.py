"""The HTTP wire. The model and the stream flag are in the URL."""

from collections.abc import Mapping

from ...core.fields import mapping
from ...core.paths import ROOT, Json
from ..common.endpoint import Counting, Endpoint, Operation, Outgoing, Path, Platform
from ..common.framing import ArrayWriter, FrameWriter, SseWriter
from ..common.weights import Weights
from ..google_common import endpoint as google
from .spelling import MEDIA_KEYS, spellings

_MODEL = "/models/(?P<model>.+)"
_VERTEX_MODEL = "/publishers/google/models/{model}"
_VERTEX_COUNTS = spellings("contents", "tools", "systemInstruction", "generationConfig")  # the SDK's CountTokensConfig


def _writer(query: Mapping[str, str] | None) -> FrameWriter:
    if query is not None and "sse" not in (query.get("alt"), query.get("$alt")):
        return ArrayWriter()
    return SseWriter(filler=b"\n\n")  # Gemini CLI loses the rest of a stream after a comment


def _prepare(outgoing: Outgoing) -> None:
    """Outside this wrapper, the Gemini API counts nothing but `contents`."""
    if outgoing.counts:
        outgoing.body = {"generateContentRequest": {"model": f"models/{outgoing.model}", **outgoing.body}}


def _prepare_for_vertex(outgoing: Outgoing) -> None:
    outgoing.body.pop("model", None)  # a client's copy of the name is not the resource name that Vertex would expect
    if outgoing.counts:
        outgoing.body = {key: value for key, value in outgoing.body.items() if key in _VERTEX_COUNTS}


def _unwrap(call: Json) -> Json:
    return mapping(call, "generateContentRequest", ROOT) or mapping(call, "generate_content_request", ROOT) or call


ENDPOINT = Endpoint(
    paths=(
        Path("POST", _MODEL + ":generateContent", Operation.GENERATE),
        Path("POST", _MODEL + ":streamGenerateContent", Operation.GENERATE, stream=True),
        Path("POST", _MODEL + ":countTokens", Operation.COUNT_TOKENS),
        Path("GET", "/models(?:/(?P<model>.+))?", Operation.LIST_MODELS),
    ),
    signs=("x-goog-api-key", "x-goog-api-client", "key", "v1beta", "v1beta1", "v1alpha"),
    key_headers=google.KEY_HEADERS,
    key_field="key",
    writer=_writer,
    describe_model=google.describe_model,
    list_models=google.list_models,
    platforms={  # the versions are the SDK's defaults, which get new fields first
        "": Platform(
            url=google.URL,
            version="/v1beta",
            key_header="x-goog-api-key",
            generate="/models/{model}:generateContent",
            stream="/models/{model}:streamGenerateContent?alt=sse",
            count="/models/{model}:countTokens",
            model_prefix="models/",
            prepare=_prepare,
        ),
        "vertex": Platform(
            version="/v1beta1",
            generate=_VERTEX_MODEL + ":generateContent",
            stream=_VERTEX_MODEL + ":streamGenerateContent?alt=sse",
            count=_VERTEX_MODEL + ":countTokens",
            model_prefix="models/",
            family_prefix="vertex_ai/",
            prepare=_prepare_for_vertex,
        ),
    },
    counting=Counting(
        request_keys=_VERTEX_COUNTS | spellings("toolConfig", "cachedContent"),
        count_key="totalTokens",
        unwrap=_unwrap,
    ),
    weights=Weights(
        prompt_keys=("systemInstruction", "system_instruction", "contents"),
        unread_keys=spellings("role", "id", "thoughtSignature"),
        json_keys=spellings("parameters", "parametersJsonSchema", "args", "response"),
        media=lambda part: 0 if MEDIA_KEYS.isdisjoint(part) else google.MEDIA_TOKENS,
        text_scale=1.0,
        json_scale=1.1,
        per_request=0,
        per_key={"role": 1, "name": 5, "description": 1},
        with_tools=0,
        delta_keys=("text", "name"),
        answer_keys=("text", "name"),
    ),
)
