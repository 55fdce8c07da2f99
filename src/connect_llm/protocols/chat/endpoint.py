"""The HTTP wire."""

from ...core.fields import dicts_in
from ...core.paths import Json
from ..common.endpoint import Endpoint, Operation, OptionalUsage, Path
from ..common.framing import SseWriter
from ..common.stored import EchoedCalls
from ..common.weights import ModelWeights, Weights
from ..openai_common.endpoint import KEEP_ALIVE_COMMENT, describe_model, list_models, media_tokens, platforms
from .request_reader import wants_usage
from .wire import SSE_END


def _is_opening(chunk: Json) -> bool:
    """Servers open with a role and no text, and Azure with no choice at all."""
    if "choices" not in chunk or chunk.get("error"):
        return False
    return all(_is_blank(choice) for _, choice in dicts_in(chunk, "choices"))


def _is_blank(choice: Json) -> bool:
    delta = choice.get("delta")
    if not isinstance(delta, dict) or choice.get("finish_reason") or choice.get("error"):
        return False
    return not any(value for key, value in delta.items() if key != "role")


def _hide_usage(chunk: Json) -> bool:
    """A client that did not ask may well read `choices[0]` of every chunk, and the usage chunk has none."""
    return chunk.pop("usage", None) is None or bool(chunk.get("choices") or chunk.get("error"))


def _turns_in(payload: Json) -> list[Json]:
    turns = [choice.get(key) for _, choice in dicts_in(payload, "choices") for key in ("message", "delta")]
    return [turn for turn in turns if isinstance(turn, dict)]


ENDPOINT = Endpoint(
    paths=(
        Path("POST", "/chat/completions", Operation.GENERATE),
        Path("GET", "/models(?:/(?P<model>.+))?", Operation.LIST_MODELS),
    ),
    key_headers=("authorization", "api-key"),
    writer=lambda query: SseWriter(filler=KEEP_ALIVE_COMMENT, end=SSE_END),
    describe_model=describe_model,
    list_models=list_models,
    stored=EchoedCalls(
        messages_key="messages",
        calls_key="tool_calls",
        result_key="tool_call_id",
        state_key="reasoning_details",
        dropped_keys=("reasoning_details", "reasoning_content", "reasoning", "reasoning_signature", "extra_content"),
        turns_in=_turns_in,
        may_store=lambda request: request.get("store") is not False,
    ),
    platforms=platforms("/chat/completions"),
    is_opening=_is_opening,
    optional_usage=OptionalUsage(
        request={"stream_options": {"include_usage": True}}, is_asked=wants_usage, hide=_hide_usage
    ),
    weights=Weights(
        prompt_keys=("messages", "response_format"),
        unread_keys=frozenset(
            {"role", "type", "id", "tool_call_id", "cache_control", "extra_content"}
            | {"reasoning", "reasoning_content", "reasoning_details", "reasoning_signature"}
        ),
        json_keys=frozenset({"parameters", "schema"}),
        media=media_tokens,
        text_scale=1.0,
        json_scale=0.7,
        per_request=3,
        per_key={"role": 4, "arguments": 13, "tool_call_id": 8, "parameters": 8, "schema": 3},
        with_tools=80,
        delta_keys=("content", "reasoning_content", "reasoning", "refusal", "name", "arguments"),
        answer_keys=("content", "reasoning_content", "reasoning", "refusal", "name", "arguments"),
        models=(
            ModelWeights("claude", per_request=3, with_tools=550, text_scale=1.1),
            ModelWeights("deepseek", per_request=0, with_tools=265),
            ModelWeights("gemini", per_request=-3, with_tools=0),
            ModelWeights("gpt-oss", per_request=63, with_tools=15),
            ModelWeights("grok", per_request=153, with_tools=360),
            ModelWeights("stral", per_request=10, with_tools=45),
            ModelWeights("qwen", per_request=10, with_tools=155),
            ModelWeights("sonar", per_request=-4, with_tools=80),
        ),
    ),
)
