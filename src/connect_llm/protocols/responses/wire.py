"""The format's vocabulary, and what it can hold."""

from functools import lru_cache, partial
from typing import Final

from ...core.format import Format
from ...core.usage import UsageFormat
from ...ir.files import is_public_url
from ...ir.media_types import PDF, PLAIN_TEXT, WEB_IMAGES, is_office
from ...ir.parts import File, FileKind, Hosted, Inline, State, StateKind, ToolKey, ToolKind
from ...ir.response import FILTERED, LENGTH
from ...ir.roles import ASSISTANT, SYSTEM, Role
from ...ir.traits import AnswerTraits, CarrierStyle, IdRules, PlainReasoning, RequestTraits
from ...models import ModelRules
from ...request.media import model_reads
from ...schemas import rules as schema_rules
from ..openai_common import wire as common
from ..openai_common.usage import SPELLINGS
from .hosted_items import find_usage
from .hosted_tools import hosted_support

_SPELLING: Final = SPELLINGS[Format.OPENAI_RESPONSES]
USAGE: Final = UsageFormat(format=Format.OPENAI_RESPONSES, find=find_usage, read=_SPELLING.read, write=_SPELLING.write)
STORED_HISTORY_KEYS: Final = ("previous_response_id", "conversation", "prompt")
INCLUDE_LOGPROBS: Final = "message.output_text.logprobs"
INCLUDE_REASONING: Final = "reasoning.encrypted_content"
ARGUMENT_KEYS: Final = {"function_call": "arguments", "custom_tool_call": "input"}  # by the type of a call's item
TOOL_SEARCH: Final = ToolKey("tool_search", "", ToolKind.BUILT_IN)
PHASES: Final = ("commentary", "final_answer")
PARAGRAPH: Final = "\n\n"  # joins the parts of a summary
INCOMPLETE_REASONS: Final = {"max_output_tokens": LENGTH, "content_filter": FILTERED}
ENDINGS: Final = {  # the last event of a stream, and the status that it stands for
    "response.completed": "completed",
    "response.incomplete": "incomplete",
    "response.failed": "failed",
    "response.cancelled": "cancelled",
    "response.done": "completed",
}
AUDIO_TYPES: Final = {  # each with the name that `ResponseInputAudioFormatParam` in the openai SDK has for it
    **{mime: mime for mime in ("audio/wav", "audio/mpeg", "audio/mp4", "audio/webm", "audio/ogg")},
    "audio/mp3": "audio/mpeg",
    "audio/m4a": "audio/mp4",
}
# With Office files: https://developers.openai.com/api/docs/guides/file-inputs. Other text goes as plain text.
_DOCUMENTS: Final = (PDF, PLAIN_TEXT, "text/markdown", "text/csv", "text/html", "application/json", "application/rtf")
_IDS: Final = IdRules(longest=64, takes_own_back=False)


def _takes_file(rules: ModelRules, file: File, role: Role) -> bool:
    if role is ASSISTANT or role is SYSTEM:
        return False
    if file.kind is FileKind.AUDIO:
        return rules.responses_audio and file.mime in AUDIO_TYPES
    if not model_reads(rules, file):
        return False
    if file.kind is FileKind.DOCUMENT:
        return not isinstance(file.source, Inline) or file.mime in _DOCUMENTS or is_office(file.mime)
    return file.kind is FileKind.IMAGE and (not file.mime or file.mime in WEB_IMAGES)


def _takes_state(state: State, on_thought: bool) -> bool:
    if on_thought:
        return state.kind is StateKind.ENCRYPTED
    return state.kind is StateKind.PHASE and state.data in PHASES


@lru_cache(maxsize=256)
def request_traits(rules: ModelRules) -> RequestTraits:
    return RequestTraits(
        rules=rules,
        tool_name=common.TOOL_NAME,
        ids=_IDS,
        schemas=schema_rules.OPENAI,
        takes_file=partial(_takes_file, rules),
        takes_url=lambda file: is_public_url(file) and file.kind is not FileKind.AUDIO,
        takes_state=_takes_state,
        upload_vendor=common.UPLOAD_VENDOR,
        least_limit=16,
        image_detail=True,
        original_detail=rules.original_detail,
        custom_tools=rules.custom_tools,
        hosted=hosted_support(rules),
        hosted_choice=True,
        mcp_servers=True,
        json_mode_with_search=False,
        refusals=True,
        prefill=rules.prefill,
        system=rules.system,
        plain_reasoning=PlainReasoning.OWN,
        dangling_reasoning=False,
    )


ANSWER_TRAITS: Final = AnswerTraits(
    ids=_IDS,
    takes_file=lambda file: file.kind is FileKind.IMAGE,
    carrier=CarrierStyle.BLOCK,
    id_prefix="resp_",
    needs_time=True,
    repeats_calls=True,
    refusals=True,
    summaries=True,
    citations=True,
    document_citations=True,
    hosted=frozenset(Hosted),
)
