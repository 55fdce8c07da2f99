"""The format's vocabulary, and what it can hold."""

from functools import lru_cache, partial
from typing import Final

from ...ir.hosted import HostedSupport
from ...ir.media_types import is_textual
from ...ir.parts import SIGNATURE, File, FileKind, Hosted
from ...ir.roles import TOOL, Role
from ...ir.traits import AnswerTraits, CarrierStyle, Forcing, IdRules, LateSystem, RequestTraits
from ...models import ModelRules
from ...schemas import rules as schema_rules
from ..common.hosted import kinds_of
from ..google_common import accepted

CONFIG: Final = "generation_config"
HISTORY_KEYS: Final = ("input", "previous_interaction_id", "continuation_token")
SETTING_KEYS: Final = {"temperature": "temperature", "top_p": "top_p", "stop_sequences": "stop", "seed": "seed"}
SERVICE_TIERS: Final = {"standard": "default", "flex": "flex", "priority": "priority"}  # with OpenAI's word for each
SSE_END: Final = b"event: done\ndata: [DONE]\n\n"

MEDIA_KINDS: Final = {
    "image": FileKind.IMAGE,
    "audio": FileKind.AUDIO,
    "video": FileKind.VIDEO,
    "document": FileKind.DOCUMENT,
}
RESOLUTIONS: Final = {"low": "low", "high": "high", "original": "ultra_high"}  # by an image's detail
CONTENT_TYPES: Final = ("text", *MEDIA_KINDS)
CLIENT_STEPS: Final = ("user_input", "system_input", "function_result")  # all others are the model's
# A hosted tool's steps have its type with `_call` and `_result`.
HOSTED_NAMES: Final = {
    Hosted.WEB_SEARCH: "google_search",
    Hosted.WEB_FETCH: "url_context",
    Hosted.CODE: "code_execution",
}
HOSTED_KINDS: Final = {name: kind for kind, name in HOSTED_NAMES.items()}

_IDS: Final = IdRules()


def _takes_file(rules: ModelRules, file: File, role: Role) -> bool:
    """A result holds only text and images, and the one text format among documents is CSV (google-genai's types)."""
    if role is TOOL and file.kind is not FileKind.IMAGE:
        return False
    return accepted.takes_file(rules, file, role) and (
        file.mime == "text/csv" or not is_textual(file.mime) or accepted.takes_url(file)
    )


@lru_cache(maxsize=256)
def request_traits(rules: ModelRules) -> RequestTraits:
    return RequestTraits(
        rules=rules,
        tool_name=accepted.TOOL_NAME,
        ids=_IDS,
        schemas=schema_rules.GEMINI,
        takes_file=partial(_takes_file, rules),
        takes_url=accepted.takes_url,
        takes_state=lambda state, on_thought: state.kind is SIGNATURE,
        file_names=False,
        image_detail=rules.media_resolution,
        one_call_setting=False,
        object_arguments=True,
        allowed_tools=rules.strict_tools,  # a subset that need not be called takes the mode `validated`
        most_tools=rules.most_tools or accepted.MOST_FUNCTIONS,
        hosted=dict.fromkeys(kinds_of(rules), HostedSupport()),
        forcing=Forcing.ALWAYS,
        error_flag=True,
        user_first=True,
        prefill=rules.prefill,
        system=rules.system,
        late_system=LateSystem.NEVER,  # the SDK has `system_input` steps, but no model is known to take them
    )


ANSWER_TRAITS: Final = AnswerTraits(
    ids=_IDS,
    takes_file=lambda file: True,
    takes_urls=True,
    carrier=CarrierStyle.BLOCK,
    id_prefix="v1_",
    needs_time=True,
    object_arguments=True,
    streams_arguments=False,  # Google too sends them in one delta, so steps never have to interleave
    citations=True,
    document_citations=True,
    search_pages=False,
    hosted=frozenset(HOSTED_NAMES),
    logprobs=False,
)
