"""LiteLLM through its bare translators: no router, client, logging object or callback.

It has direct ones for Chat with each other format, and for a Claude client of a Responses upstream. Its pydantic
objects are built where a translator needs them and dumped where one returns them.
"""

from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import litellm
from litellm import AnthropicConfig, GoogleAIStudioGeminiConfig, ModelResponse, ModelResponseStream
from litellm.completion_extras.litellm_responses_transformation.transformation import (
    LiteLLMResponsesTransformationHandler,
    OpenAiResponsesToChatCompletionStreamIterator,
)
from litellm.google_genai.adapters.transformation import GoogleGenAIAdapter, GoogleGenAIStreamWrapper
from litellm.llms.anthropic.chat.handler import ModelResponseIterator as ClaudeChunkParser
from litellm.llms.anthropic.messages.adapters.streaming_iterator import AnthropicStreamWrapper
from litellm.llms.anthropic.messages.adapters.transformation import LiteLLMAnthropicMessagesAdapter
from litellm.llms.anthropic.messages.responses_adapters.streaming_iterator import AnthropicResponsesStreamWrapper
from litellm.llms.anthropic.messages.responses_adapters.transformation import LiteLLMAnthropicToResponsesAPIAdapter
from litellm.llms.vertex_ai.gemini.transformation import transform_request_body
from litellm.llms.vertex_ai.gemini.vertex_and_google_ai_studio_gemini import ModelResponseIterator as GeminiChunkParser
from litellm.responses.litellm_completion_transformation.streaming_iterator import LiteLLMCompletionStreamingIterator
from litellm.responses.litellm_completion_transformation.transformation import LiteLLMCompletionResponsesConfig
from litellm.types.llms.openai import ResponsesAPIResponse

from ..payloads import chat, claude, gemini, responses
from ..payloads.content import Json
from ..workloads import Convert, Kind, Pair

litellm.suppress_debug_info = True

_CLAUDE_CLIENT = LiteLLMAnthropicMessagesAdapter()
_CLAUDE_CLIENT_OF_RESPONSES = LiteLLMAnthropicToResponsesAPIAdapter()
_GEMINI_CLIENT = GoogleGenAIAdapter()
_CLAUDE_UPSTREAM = AnthropicConfig()
_GEMINI_UPSTREAM = GoogleAIStudioGeminiConfig()
_RESPONSES_UPSTREAM = LiteLLMResponsesTransformationHandler()

# The few attributes that translators read from the objects of a real call.
_LOGGING = SimpleNamespace(optional_params={}, litellm_params={}, model_call_details={})
_HTTP_RESPONSE = SimpleNamespace(headers={}, status_code=200)


class _ChatChunks:
    """Chat events as the stream of objects that LiteLLM's wrappers read."""

    logging_obj = None

    def __init__(self, events: Iterable[Json]) -> None:
        self._events = iter(events)

    def __iter__(self) -> "_ChatChunks":
        return self

    def __next__(self) -> ModelResponseStream:
        return ModelResponseStream(**next(self._events))


def _dump(model: Any) -> Json:
    return model.model_dump(exclude_none=True, warnings=False)


def _split(body: Json) -> tuple[list[Json], Json]:
    """A Chat request's messages, and its parameters."""
    del body["model"]
    return body.pop("messages"), body


def _claude_request_to_chat(body: Json) -> Json:
    body["model"] = chat.MODEL
    return _CLAUDE_CLIENT.translate_anthropic_to_openai(body)[0]


def _claude_request_to_responses(body: Json) -> Json:
    body["model"] = responses.MODEL
    return _CLAUDE_CLIENT_OF_RESPONSES.translate_request(body)


def _gemini_request_to_chat(body: Json) -> Json:
    body["model"] = chat.MODEL
    return _GEMINI_CLIENT.translate_generate_content_to_completion(config=body.pop("generationConfig", None), **body)


def _responses_request_to_chat(body: Json) -> Json:
    translate = LiteLLMCompletionResponsesConfig.transform_responses_api_request_to_chat_completion_request
    return translate(chat.MODEL, body.pop("input"), body)


def _chat_request_to_claude(body: Json) -> Json:
    messages, parameters = _split(body)
    mapped = _CLAUDE_UPSTREAM.map_openai_params(parameters, {}, claude.MODEL, drop_params=True)
    return _CLAUDE_UPSTREAM.transform_request(claude.MODEL, messages, mapped, {}, {})


def _chat_request_to_gemini(body: Json) -> Json:
    messages, parameters = _split(body)
    mapped = _GEMINI_UPSTREAM.map_openai_params(parameters, {}, gemini.MODEL, drop_params=True)
    return transform_request_body(messages, gemini.MODEL, mapped, "gemini", {}, None)


def _chat_request_to_responses(body: Json) -> Json:
    messages, parameters = _split(body)
    return _RESPONSES_UPSTREAM.transform_request(responses.MODEL, messages, parameters, {}, {}, None)


def _chat_response_to_claude(body: Json) -> Json:
    return _CLAUDE_CLIENT.translate_openai_response_to_anthropic(ModelResponse(**body))


def _chat_response_to_gemini(body: Json) -> Json:
    return _GEMINI_CLIENT.translate_completion_to_generate_content(ModelResponse(**body))


def _chat_response_to_responses(body: Json) -> Json:
    return _dump(
        LiteLLMCompletionResponsesConfig.transform_chat_completion_response_to_responses_api_response("", {}, body)
    )


def _claude_response_to_chat(body: Json) -> Json:
    return _dump(_CLAUDE_UPSTREAM.transform_parsed_response(body, _HTTP_RESPONSE, ModelResponse()))


def _gemini_response_to_chat(body: Json) -> Json:
    translate = _GEMINI_UPSTREAM.transform_google_generate_content_to_openai_model_response
    return _dump(translate(body, ModelResponse(), gemini.MODEL, _LOGGING, _HTTP_RESPONSE))


def _responses_response_to_chat(body: Json) -> Json:
    parsed = ResponsesAPIResponse.model_validate(body)
    translate = _RESPONSES_UPSTREAM.transform_response
    return _dump(translate(responses.MODEL, parsed, ModelResponse(), _LOGGING, {}, [], {}, {}, None))


def _responses_response_to_claude(body: Json) -> Json:
    return _CLAUDE_CLIENT_OF_RESPONSES.translate_response(ResponsesAPIResponse.model_validate(body))


def _drain_claude(wrapper: Any) -> list[Json]:
    """These wrappers turn their own exceptions into an error event; such a stream was not converted."""
    events = list(wrapper)
    if wrapper.stream_failure:
        raise wrapper.stream_failure
    return events


def _chat_stream_to_claude(events: Iterable[Json]) -> list[Json]:
    return _drain_claude(AnthropicStreamWrapper(_ChatChunks(events), claude.MODEL))


def _responses_stream_to_claude(events: Iterable[Json]) -> list[Json]:
    # It reads events as dicts, but the stop reason and the usage only from attributes of the response.
    readable = (
        {**event, "response": SimpleNamespace(**event["response"])} if "response" in event else event
        for event in events
    )
    return _drain_claude(AnthropicResponsesStreamWrapper(readable, claude.MODEL))


def _chat_stream_to_gemini(events: Iterable[Json]) -> list[Json]:
    # Iterating the wrapper itself would hide an exception as the end of the stream.
    state = GoogleGenAIStreamWrapper(None)
    translate = _GEMINI_CLIENT.translate_streaming_completion_to_generate_content
    chunks = [translate(chunk, state) for chunk in _ChatChunks(events)]
    return [chunk for chunk in (*chunks, state.take_finish_chunk_awaiting_usage()) if chunk]


def _chat_stream_to_responses(events: Iterable[Json]) -> list[Json]:
    return list(map(_dump, LiteLLMCompletionStreamingIterator(responses.MODEL, _ChatChunks(events), "", {})))


def _parse_to_chat(parser: Any, events: Iterable[Json]) -> list[Json]:
    return [_dump(chunk) for chunk in map(parser.chunk_parser, events) if chunk is not None]


def _claude_stream_to_chat(events: Iterable[Json]) -> list[Json]:
    return _parse_to_chat(ClaudeChunkParser(None, sync_stream=True), events)


def _gemini_stream_to_chat(events: Iterable[Json]) -> list[Json]:
    return _parse_to_chat(GeminiChunkParser(None, sync_stream=True, logging_obj=_LOGGING), events)


def _responses_stream_to_chat(events: Iterable[Json]) -> list[Json]:
    return _parse_to_chat(OpenAiResponsesToChatCompletionStreamIterator(None, sync_stream=True), events)


_TRANSLATORS: dict[tuple[str, str, str], Convert] = {
    ("request", "openai", "openai_responses"): _chat_request_to_responses,
    ("request", "openai", "claude"): _chat_request_to_claude,
    ("request", "openai", "gemini"): _chat_request_to_gemini,
    ("request", "openai_responses", "openai"): _responses_request_to_chat,
    ("request", "claude", "openai"): _claude_request_to_chat,
    ("request", "claude", "openai_responses"): _claude_request_to_responses,
    ("request", "gemini", "openai"): _gemini_request_to_chat,
    ("response", "openai", "openai_responses"): _chat_response_to_responses,
    ("response", "openai", "claude"): _chat_response_to_claude,
    ("response", "openai", "gemini"): _chat_response_to_gemini,
    ("response", "openai_responses", "openai"): _responses_response_to_chat,
    ("response", "openai_responses", "claude"): _responses_response_to_claude,
    ("response", "claude", "openai"): _claude_response_to_chat,
    ("response", "gemini", "openai"): _gemini_response_to_chat,
    ("stream", "openai", "openai_responses"): _chat_stream_to_responses,
    ("stream", "openai", "claude"): _chat_stream_to_claude,
    ("stream", "openai", "gemini"): _chat_stream_to_gemini,
    ("stream", "openai_responses", "openai"): _responses_stream_to_chat,
    ("stream", "openai_responses", "claude"): _responses_stream_to_claude,
    ("stream", "claude", "openai"): _claude_stream_to_chat,
    ("stream", "gemini", "openai"): _gemini_stream_to_chat,
}


def converter(kind: Kind, pair: Pair) -> Convert | None:
    return _TRANSLATORS.get((kind, *pair))
