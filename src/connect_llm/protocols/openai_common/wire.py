"""The vocabulary that both formats share."""

import re
from typing import Final

UPLOAD_VENDOR: Final = "openai"  # whose stored files a request can name
TOOL_NAME: Final = re.compile(r"[a-zA-Z0-9_-]{1,64}")
SETTING_KEYS: Final = {
    "temperature": "temperature",
    "top_p": "top_p",
    "top_logprobs": "top_logprobs",
    "parallel_tool_calls": "parallel_calls",
    "user": "user",
    "safety_identifier": "safety_identifier",
    "metadata": "metadata",
    "store": "store",
    "service_tier": "service_tier",
    "moderation": "moderation",
    "prompt_cache_key": "cache_key",
    "prompt_cache_options": "cache_options",
    "prompt_cache_retention": "cache_retention",
}
