"""The format's vocabulary, and what it can hold."""

import re
from functools import lru_cache, partial
from typing import Final

from ...ir.files import is_public_url
from ...ir.media_types import PDF, PLAIN_TEXT, WEB_IMAGES
from ...ir.parts import SIGNATURE, File, FileKind, Hosted, State, StateKind
from ...ir.roles import ASSISTANT, SYSTEM, Role
from ...ir.traits import AnswerTraits, CarrierStyle, IdRules, LateSystem, RequestTraits
from ...models import ModelRules
from ...request.media import model_reads
from ...schemas import rules as schema_rules
from .hosted_tools import hosted_support

SETTING_KEYS: Final = {"temperature": "temperature", "top_p": "top_p", "top_k": "top_k", "stop_sequences": "stop"}

_IDS: Final = IdRules(pattern=re.compile(r"[a-zA-Z0-9_-]+"), takes_own_back=False)


def _takes_file(rules: ModelRules, file: File, role: Role) -> bool:
    if role in (ASSISTANT, SYSTEM) or not model_reads(rules, file):
        return False
    if file.kind is FileKind.IMAGE:
        return not file.mime or file.mime in WEB_IMAGES
    return file.kind is FileKind.DOCUMENT and file.mime in (PDF, PLAIN_TEXT, "")


def _takes_url(file: File) -> bool:
    """Claude fetches only images and PDFs, and answers `http://` with "Only HTTPS URLs are supported"."""
    return is_public_url(file) and file.as_url()[:6].lower() == "https:" and file.mime != PLAIN_TEXT


def _takes_state(state: State, on_thought: bool) -> bool:
    return on_thought and state.kind in (SIGNATURE, StateKind.REDACTED, StateKind.COMPACTION)


@lru_cache(maxsize=256)
def request_traits(rules: ModelRules) -> RequestTraits:
    return RequestTraits(
        rules=rules,
        tool_name=re.compile(r"[a-zA-Z0-9_-]{1,64}"),
        ids=_IDS,
        schemas=schema_rules.CLAUDE if rules.strict_limits else schema_rules.CLAUDE_RAISED_LIMITS,
        takes_file=partial(_takes_file, rules),
        takes_url=_takes_url,
        takes_state=_takes_state,
        prefers_bytes=True,
        longest_file_name=500,
        needs_limit=True,
        object_arguments=True,
        allowed_tools=False,
        hosted=hosted_support(rules),
        hosted_choice=True,
        json_mode=False,
        error_flag=True,
        error_media=False,
        system=rules.system,
        dangling_reasoning=False,
        blank_text=False,
        user_first=True,
        regrouped_reasoning=False,
        prefill=rules.prefill,
        prefill_with_output=False,
        late_system=LateSystem.AFTER_USER if rules.late_system else LateSystem.NEVER,
    )


ANSWER_TRAITS: Final = AnswerTraits(
    ids=_IDS,
    takes_file=lambda file: False,
    carrier=CarrierStyle.BLOCK,
    repeats_reasoning=False,
    answer_first=True,
    id_prefix="msg_",
    object_arguments=True,
    summaries=True,
    refusal_finishes=True,
    citations=True,
    document_citations=True,
    hosted=frozenset(Hosted),
    page_text=True,
    lists_sources=True,
    logprobs=False,
)
