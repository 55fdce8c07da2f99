"""OpenAI's models: https://developers.openai.com/api/docs/models."""

from .names import NEWEST
from .rows import Row, efforts

_CLOSED = "gpt|gpt-4o|gpt-audio|o"  # as against gpt-oss, whose server decides what it takes

ROWS: tuple[Row, ...] = (
    Row(_CLOSED, most_tools=128, audio=False, video=False, chat_search=False, chat_max_effort=False),
    Row(_CLOSED, reasons=False, sampling_while_thinking=False, verbosity=False, custom_tools=False),
    Row(_CLOSED, makes_images=False, original_detail=False, cache_breakpoints=False, hides_thoughts=True),
    # Before GPT-5.
    Row("gpt", until=(4, 1), output_limit=4096, images=False, documents=False, search=False, output_schema=False),
    Row("gpt turbo|vision", since=(4, 0), until=(4, 1), images=True, documents=True),
    Row("gpt-4o|gpt-audio", output_limit=16_384),
    Row("gpt-4o 2024 05 13", output_limit=4096, output_schema=False),
    Row("gpt-audio", audio=True, images=False, documents=False, search=False, output_schema=False),
    Row("gpt", since=(4, 1), output_limit=32_768),
    Row("gpt nano", until=(5, 0), search=False),
    Row("gpt", since=(4, 5), output_limit=16_384),
    # The o-series.
    Row("o", output_limit=100_000, reasons=True, thinks_by_default=True, efforts=efforts("low", "high")),
    Row("o", chat_max_tokens=False, stop=False, penalties=False, parallel_calls_setting=False),
    Row("o", until=(3, 0), search=False),
    Row("o mini", until=(4, 0), stop=True, images=False, documents=False, search=False),
    Row("o mini|preview", until=(3, 0), output_limit=65_536, efforts=(), system=False, functions=False),
    Row("o mini|preview", until=(3, 0), images=False, documents=False, json_mode=False, output_schema=False),
    Row("o mini|preview", until=(3, 0), summaries=False),
    Row("o preview", until=(3, 0), output_limit=32_768),
    Row("o deep research", efforts=("medium",), functions=False, output_schema=False),
    # From GPT-5: https://developers.openai.com/api/docs/guides/latest-model
    Row("gpt", since=(5, 0), output_limit=128_000, stop=False, penalties=False, verbosity=True, custom_tools=True),
    Row("gpt", since=(5, 0), reasons=True, thinks_by_default=True, efforts=efforts("minimal", "high")),
    Row("gpt", since=(5, 0), chat_max_tokens=False),
    Row("gpt", since=(5, 1), thinks_by_default=False, efforts=("none", *efforts("low", "high"))),
    Row("gpt", since=(5, 2), efforts=("none", *efforts("low", "xhigh"))),
    Row("gpt", since=(5, 4), chat_tools_with_effort=False, original_detail=True),
    Row("gpt", since=(5, 5), thinks_by_default=True, short_cache_retention=False),
    Row("gpt", since=(5, 6), efforts=("none", *efforts("low", "max"))),
    Row("gpt", since=(5, 6), chat_tools_with_default_effort=False, cache_breakpoints=True),
    Row("gpt", since=(6, 1), efforts=efforts("low", "max")),
    Row("gpt", since=(6, 2), caches_instructions=False),
    # The lines within a version.
    Row("astra|rosalind", efforts=efforts("low", "max")),
    Row("terra|luna", since=(5, 6), efforts=("none", *efforts("low", "max"))),
    Row("astra", since=(6, 3), responses_audio=True),
    Row("gpt codex", since=(5, 0), until=(5, 3), thinks_by_default=True, verbosity=False),
    Row("gpt codex", since=(5, 0), until=(5, 2), efforts=efforts("low", "high")),
    Row("gpt codex max", since=(5, 1), until=(5, 2), efforts=efforts("low", "xhigh")),
    Row("gpt codex", since=(5, 2), until=(5, 3), efforts=efforts("low", "xhigh")),
    Row("gpt codex spark", images=False, documents=False, summaries=False),
    Row("gpt pro", since=(5, 0), thinks_by_default=True, efforts=efforts("medium", "xhigh")),
    Row("gpt pro", since=(5, 0), until=(5, 1), output_limit=272_000, efforts=("high",)),
    Row("gpt chat", since=(5, 0), verbosity=False, thinks_by_default=True, efforts=("medium",)),
    Row("gpt chat", since=(5, 0), until=(5, 4), output_limit=16_384),
    Row("gpt chat", since=(5, 0), until=(5, 1), reasons=False, stop=True, penalties=True),
    Row("gpt chat", since=NEWEST, chat_tools_with_effort=True, chat_tools_with_default_effort=True),
    # https://developers.openai.com/api/docs/guides/tools-code-interpreter
    Row("gpt", until=(4, 1), code_execution=False),
    Row("o", until=(3, 0), code_execution=False),
    Row("gpt-audio|codex|search", code_execution=False),
    Row("gpt pro", since=(5, 0), code_execution=False),
    # Chat searches only with these models, which take few settings.
    Row("search", chat_search=True, functions=False, efforts=(), summaries=False),
    Row("search", sampling=False, penalties=False, logprobs=False, most_choices=1),
    # https://huggingface.co/openai/gpt-oss-120b
    Row("gpt-oss", cache_breakpoints=False, reasons=True, thinks_by_default=True, efforts=efforts("low", "high")),
)
