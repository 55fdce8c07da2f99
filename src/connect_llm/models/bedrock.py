"""How models differ behind Bedrock's Converse. These rows apply after the maker's own, to the words of the whole id.

See https://docs.aws.amazon.com/bedrock/latest/userguide/conversation-inference-supported-models-features.html. The
token limits are those of LiteLLM's table, and most refusals those of pydantic-ai's Bedrock profiles.
"""

from .rows import Row, efforts

_LLAMA = "llama|llama2|llama3|llama4"
_MISTRAL = "mistral|mixtral|pixtral|ministral|magistral|devstral|voxtral"
_QWEN = "qwen|qwen3"
_NEWER_OPEN = "moonshot|moonshotai|zai|minimax|nvidia|gemma"
_NOT_CLAUDE = f"nova|{_LLAMA}|{_MISTRAL}|{_QWEN}|{_NEWER_OPEN}|gpt|deepseek|writer|xai|cohere|ai21"
_LOW_TO_HIGH = efforts("low", "high")

ROWS: tuple[Row, ...] = (
    Row(_NOT_CLAUDE, audio=False, video=False, prefill=False, output_schema=False, strict_tools=False),
    Row(_NOT_CLAUDE, service_tiers=False),
    Row(f"{_QWEN}|{_NEWER_OPEN}|oss", service_tiers=True),
    # Claude.
    Row("anthropic", strict_limits=True, result_documents=True),
    Row("anthropic", since=(3, 5), cache_points=True),
    Row("anthropic", since=(4, 5), cache_lifetimes=True),
    Row("anthropic", until=(4, 5), output_schema=False, strict_tools=False),
    Row("fable", output_schema=False, strict_tools=False),
    # Nova: https://docs.aws.amazon.com/nova/latest/nova2-userguide/extended-thinking.html
    Row("nova", family="nova", output_limit=10_000, reasons=False, video=True, prefill=True, cache_points=True),
    Row("nova", signed_reasoning=False, search=False, code_execution=False),
    Row("nova micro", images=False, video=False, documents=False, office_documents=False),
    Row("nova premier|2", search=True),
    Row("nova pro|premier|2", service_tiers=True),
    Row("nova 2", output_limit=64_000, reasons=True, efforts=("none", *_LOW_TO_HIGH), effort_field="reasoningConfig"),
    Row("nova 2", usual_effort="medium", code_execution=True),
    # Llama.
    Row(_LLAMA, family="llama", output_limit=4096, reasons=False, images=False, forced_choice=False),
    Row(_LLAMA, beside_results=False, result_documents=True, signed_reasoning=False),
    Row("llama3 11b|90b", images=True),
    Row("llama4", output_limit=8192, images=True),
    # Mistral.
    Row(_MISTRAL, family="mistral", output_limit=8191, reasons=False, images=False, signed_reasoning=False),
    Row(_MISTRAL, beside_results=False, result_images=False, result_documents=True, forced_choice=False),
    Row("7b|8x7b instruct v0", output_limit=4096, functions=False, system=False),
    Row("mistral 2402", output_limit=4096),
    Row("pixtral", output_limit=16_384, images=True),
    Row("ministral|magistral|voxtral|675b", output_limit=8000, stop=False, output_schema=True, strict_tools=True),
    Row("ministral|675b", images=True, beside_results=True),
    Row("magistral|devstral|675b", output_limit=32_000, stop=False),
    Row("magistral", images=True, reasons=True),
    Row("voxtral", audio=True),
    # OpenAI.
    Row("gpt", effort_field="reasoning", sampling=False, stop=False),
    Row("gpt oss", effort_field="reasoning_effort", sampling=True, output_limit=16_384, images=False),
    Row("gpt oss", output_schema=True, strict_tools=True, signed_reasoning=False, plain_reasoning=True),
    # Qwen.
    Row(_QWEN, family="qwen", output_limit=8000, stop=False, output_schema=True, strict_tools=True),
    Row(_QWEN, images=False, documents=False, office_documents=False, result_images=False, signed_reasoning=False),
    Row(_QWEN, reasons=True, efforts=("none", *_LOW_TO_HIGH), effort_field="reasoning_config"),
    Row("qwen3 vl", images=True),
    Row("qwen3 coder", output_limit=16_000, reasons=False),
    # Others.
    Row("deepseek", output_limit=8000, images=False, signed_reasoning=False),
    Row("deepseek r1", functions=False),
    Row("deepseek v3 2", stop=False, efforts=("none", "high"), effort_field="reasoning_effort"),
    Row(_NEWER_OPEN, stop=False, signed_reasoning=False, plain_reasoning=True),
    Row("moonshot|moonshotai|zai|minimax", output_schema=True, strict_tools=True, result_images=False),
    Row("zai", efforts=("none", "high"), effort_field="reasoning_effort"),
    Row("zai 5 3", efforts=efforts("low", "max")),
    Row("xai", sampling=False, stop=False, efforts=efforts("low", "xhigh"), effort_field="reasoning"),
    Row("writer", beside_results=False, result_status=False),
)
