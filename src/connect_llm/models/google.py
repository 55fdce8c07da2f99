"""Gemini and Gemma: https://ai.google.dev/gemini-api/docs/models."""

from .names import NEWEST
from .rows import Row, efforts
from .rules import EFFORT_SCALE

ROWS: tuple[Row, ...] = (
    # The Gemini API refuses penalties for every model.
    Row(makes_images=False, reasons=True, thinks_by_default=True, penalties=False, output_limit=65_536),
    # Before Gemini 3, each of search, functions and JSON output stands alone.
    Row("gemini", until=(3, 0), search_with_functions=False, json_with_tools=False),
    Row("gemini", until=(3, 0), office_documents=False, most_choices=8),
    Row("gemini", until=(2, 5), reasons=False, output_limit=8192, strict_tools=False),
    Row("gemini", since=(3, 0), checks_signatures=True, result_media=True, search_needs_flag=True),
    Row("gemini", since=(3, 0), media_resolution=True, logprobs=False, most_choices=1),
    Row("gemini", since=(3, 2), prefill=False),
    Row("gemini", since=(4, 0), output_limit=1_048_576),
    Row("gemini flash|pro|omni|robotics", since=NEWEST, output_limit=65_536),
    Row("computer", until=(3, 0), output_limit=64_000),
    # Budgets: https://ai.google.dev/gemini-api/docs/thinking#set-budget. That page gives 0 to turn 2.5 Flash off, but
    # the Gemini API, unlike Vertex AI, routes that name to 3.5 Flash-Lite, which refuses 0 and takes 128. Pydantic AI
    # tried both (models/google.py): https://github.com/pydantic/pydantic-ai/issues/14032
    Row("pro|flash", since=(2, 5), until=(3, 0), least_budget=128, efforts=efforts("minimal", "max")),
    Row("flash cloud", since=(2, 5), until=(3, 0), least_budget=1, efforts=EFFORT_SCALE),
    Row("pro", until=(3, 0), most_budget=32_768),
    Row("lite", until=(3, 0), least_budget=512, efforts=EFFORT_SCALE),
    Row("lite", thinks_by_default=False),
    # Levels: https://ai.google.dev/gemini-api/docs/thinking#thinking-levels
    Row("gemini", since=(3, 0), thinking_levels=True, efforts=efforts("minimal", "high")),
    Row("gemini", since=(3, 7), efforts=efforts("low", "high")),
    Row("gemini pro", since=(3, 0), efforts=("low", "high")),
    Row("gemini pro", since=(3, 1), efforts=efforts("low", "high")),
    Row("robotics", efforts=efforts("minimal", "high")),
    Row("argon", usual_effort="medium"),
    Row("argon cyber permissive", usual_effort="high"),
    Row("hydrogen|neon", efforts=efforts("low", "xhigh")),
    Row("helium", efforts=efforts("minimal", "xhigh")),
    # Image models: https://ai.google.dev/gemini-api/docs/image-generation
    Row("image|nano-banana", output_limit=32_768, functions=False, strict_tools=False, logprobs=False, audio=False),
    Row("image|nano-banana", makes_images=True),
    Row("image", video=False),
    Row("image", until=(3, 0), reasons=False, search=False, json_mode=False, output_schema=False),
    Row("flash image", since=(3, 0), thinks_by_default=False, efforts=("minimal", "high")),
    Row("lite image", output_limit=4096, search=False),
    Row("nano-banana", thinking_levels=True, efforts=("minimal", "medium", "high"), most_choices=1),
    Row("nano-banana", json_mode=False, output_schema=False),
    Row("nano-banana", since=(3, 0), until=NEWEST, output_limit=65_536),
    Row("nano-banana pro", efforts=("low", "high")),
    Row("tts", output_limit=16_384, reasons=False, functions=False, search=False),
    Row("tts", images=False, json_mode=False, output_schema=False),
    # https://ai.google.dev/gemini-api/docs/url-context#supported-models
    Row("gemini", until=(2, 5), web_fetch=False),
    Row("image|nano-banana|tts|gemma", web_fetch=False, code_execution=False),
    # Gemma, as Google serves it: https://ai.google.dev/gemma/docs/core/gemma_on_gemini_api
    Row("gemma", only_format="gemini", thinks_by_default=False, strict_tools=False, search_with_functions=False),
    Row("gemma", until=(4, 0), output_limit=8192, reasons=False, system=False, functions=False, search=False),
    Row("gemma", until=(4, 0), json_mode=False, output_schema=False),
    Row("gemma", since=(4, 0), output_limit=32_768, thinking_levels=True, efforts=("minimal", "high")),
)
