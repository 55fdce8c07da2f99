"""Claude: https://platform.claude.com/docs/en/about-claude/models/overview."""

from .rows import Row, efforts

_THINKING_EFFORTS = efforts("low", "max")

ROWS: tuple[Row, ...] = (
    Row(audio=False, makes_images=False, video=False, reasons=True, sampling_while_thinking=False),
    # Token limits. Before 4.5 the prompt and the limit together must fit the context window, so the default is modest.
    Row(output_limit=4096),
    Row(since=(3, 5), output_limit=8192),
    Row(since=(3, 7), output_limit=64_000),
    Row("opus", since=(4, 0), output_limit=32_000),
    Row(since=(3, 7), until=(4, 5), default_limit=8192),
    Row(since=(4, 5), output_limit=64_000, default_limit=32_000),
    Row(since=(4, 6), output_limit=128_000),
    Row("sonnet cloud", since=(4, 6), until=(5, 0), output_limit=64_000),
    # Thinking: https://platform.claude.com/docs/en/build-with-claude/adaptive-thinking
    Row(until=(3, 7), reasons=False),
    Row(since=(4, 6), adaptive_thinking=True, efforts=("none", "low", "medium", "high", "max")),
    Row(since=(4, 7), manual_thinking=False, hides_thoughts=True, efforts=("none", *_THINKING_EFFORTS)),
    Row(since=(5, 0), thinks_by_default=True),
    Row("fable|mythos", efforts=_THINKING_EFFORTS),
    Row("opus|sonnet", since=(5, 5), efforts=_THINKING_EFFORTS),
    Row("sonnet", since=(5, 5), until=(5, 6), between_tools=True),
    # Sampling and the conversation. Sonnet 5 and 5.5 take a late system message, but do not obey it.
    Row(since=(4, 1), temperature_with_top_p=False),
    Row(since=(4, 7), sampling=False),
    Row(since=(4, 6), prefill=False),
    Row(since=(4, 8), late_system=True),
    Row("sonnet", until=(5, 6), late_system=False),
    # Tools and output: https://platform.claude.com/docs/en/build-with-claude/structured-outputs
    Row(json_mode=False),
    Row(until=(4, 1), output_schema=False, strict_tools=False),
    Row("opus|sonnet", since=(5, 6), strict_limits=False),
    Row("cloud", strict_limits=True),
    Row("opus|sonnet", since=(5, 5), forced_choice=False),
    Row("fable|mythos", since=(5, 1), forced_choice=False),
    Row("mythos preview", forced_choice=True),
    # Only Anthropic's own API has these: https://platform.claude.com/docs/en/build-with-claude/overview
    Row(until=(3, 5), web_fetch=False, code_execution=False),
    Row("cloud", service_tiers=False, web_fetch=False, code_execution=False),
)
