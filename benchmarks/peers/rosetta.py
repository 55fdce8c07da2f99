"""llm-rosetta through its `ConversionPipeline`. Its caches of tools and messages stay warm, as in a long session."""

from collections.abc import Iterable

from llm_rosetta.pipeline import ConversionPipeline

from ..payloads import FORMATS
from ..payloads.content import Json
from ..workloads import Convert, Kind, Pair

_NAMES = {"openai": "openai_chat", "openai_responses": "openai_responses", "claude": "anthropic", "gemini": "google"}


def converter(kind: Kind, pair: Pair) -> Convert:
    source, target = _NAMES[pair.source], _NAMES[pair.target]
    model = FORMATS[pair.target].MODEL

    def request(body: Json) -> Json:
        body["model"] = model
        return ConversionPipeline(source, target).convert_request(body)

    if kind == "request":
        return request

    # A pipeline converts answers only after the client's request. That request is not timed.
    pipeline = ConversionPipeline(target, source)
    pipeline.convert_request({**FORMATS[pair.target].request("Be brief.", "Hello."), "model": model})

    def stream(events: Iterable[Json]) -> list[Json]:
        process = pipeline.create_stream_processor().process_chunk
        return [converted for event in events for converted in process(event)]

    return pipeline.convert_response if kind == "response" else stream
