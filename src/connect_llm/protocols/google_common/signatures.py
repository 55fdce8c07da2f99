"""The placeholder that stands in for a call's thought signature.

From Gemini 3 on, the first call of each step must come back with its signature. A call that another model made has
none, so Google names words that pass the check: https://ai.google.dev/gemini-api/docs/thought-signatures
"""

from base64 import b64encode
from typing import Final

from ...core.conversion import Conversion
from ...core.paths import At
from ...models import PLACEHOLDER_SIGNATURE, ModelRules

_WORDS: Final = (PLACEHOLDER_SIGNATURE, "context_engineering_is_the_way_to_go")
# The SDKs type a signature as bytes, and so send these words in base64.
PLACEHOLDERS: Final = (*_WORDS, *(b64encode(word.encode()).decode() for word in _WORDS))


def placeholder_for(call_at: At, rules: ModelRules, job: Conversion) -> str:
    """The signature to give an unsigned call, which is reported. Empty if the model needs none."""
    chosen = job.options.gemini_function_call_thought_signature
    if not (rules.checks_signatures if chosen is None else chosen):
        return ""
    job.report("reasoning_state_missing", call_at, "a call has no signature, so it got a placeholder")
    return PLACEHOLDER_SIGNATURE
