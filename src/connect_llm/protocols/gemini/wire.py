"""The format's vocabulary, and what it can hold."""

from functools import lru_cache, partial
from typing import Final

from ...ir.parts import SIGNATURE, Hosted
from ...ir.response import FILTERED, LENGTH, STOP, TOOL_CALLS
from ...ir.traits import AnswerTraits, CarrierStyle, Forcing, IdRules, LateSystem, RequestTraits
from ...models import ModelRules
from ...schemas import rules as schema_rules
from ..google_common import accepted
from .hosted_tools import hosted_support

SETTING_KEYS: Final = {
    "temperature": "temperature",
    "topP": "top_p",
    "topK": "top_k",
    "stopSequences": "stop",
    "candidateCount": "choices",
    "seed": "seed",
    "presencePenalty": "presence_penalty",
    "frequencyPenalty": "frequency_penalty",
    "responseLogprobs": "logprobs",
    "logprobs": "top_logprobs",
    "imageConfig": "image_config",
}
RESOLUTIONS: Final = {  # by an image's detail: https://ai.google.dev/gemini-api/docs/media-resolution
    "low": "MEDIA_RESOLUTION_LOW",
    "high": "MEDIA_RESOLUTION_HIGH",
    "original": "MEDIA_RESOLUTION_ULTRA_HIGH",
}
FINISH_REASONS: Final = {STOP: "STOP", TOOL_CALLS: "STOP", LENGTH: "MAX_TOKENS", FILTERED: "SAFETY"}

_IDS: Final = IdRules(optional=True)


@lru_cache(maxsize=256)
def request_traits(rules: ModelRules) -> RequestTraits:
    return RequestTraits(
        rules=rules,
        tool_name=accepted.TOOL_NAME,
        ids=_IDS,
        schemas=schema_rules.GEMINI,
        takes_file=partial(accepted.takes_file, rules),
        takes_url=accepted.takes_url,
        takes_state=lambda state, on_thought: state.kind is SIGNATURE,
        file_names=False,  # it has a field for one, but does not show it to the model
        object_arguments=True,
        allowed_tools=rules.strict_tools,  # a subset that need not be called takes the mode VALIDATED
        most_tools=rules.most_tools or accepted.MOST_FUNCTIONS,
        hosted=hosted_support(rules),
        forcing=Forcing.ALWAYS,
        image_detail=rules.media_resolution,
        result_detail=False,
        one_call_setting=False,
        error_flag=True,
        user_first=True,
        prefill=rules.prefill,
        system=rules.system,
        late_system=LateSystem.NEVER,
    )


ANSWER_TRAITS: Final = AnswerTraits(
    ids=_IDS,
    takes_file=lambda file: True,
    carrier=CarrierStyle.PARTS,
    many_choices=True,
    object_arguments=True,
    streams_arguments=False,
    citations=True,
    document_citations=True,
    hosted=frozenset(Hosted),
)
