"""The format's vocabulary, and what it can hold."""

import re
from dataclasses import replace
from functools import lru_cache, partial
from typing import Final

from ...ir.hosted import HostedSupport
from ...ir.media_types import PDF, PLAIN_TEXT, WEB_IMAGES, is_textual
from ...ir.parts import SIGNATURE, File, FileKind, Hosted, State, StateKind
from ...ir.roles import TOOL, USER, Role
from ...ir.traits import AnswerTraits, CarrierStyle, IdRules, LateSystem, PlainReasoning, RequestTraits
from ...models import ModelRules
from ...models.names import Vendor
from ...request.media import model_reads
from ...schemas import rules as schema_rules
from ..common.hosted import kinds_of

MODEL_FIELDS: Final = "additionalModelRequestFields"  # Bedrock hands these to the model, which refuses unknown ones
SETTING_KEYS: Final = {"temperature": "temperature", "topP": "top_p", "stopSequences": "stop"}
SERVICE_TIERS: Final = {"default": "default", "flex": "flex", "priority": "priority", "fast": "priority"}  # by ours
HOSTED_NAMES: Final = {Hosted.WEB_SEARCH: "nova_grounding", Hosted.CODE: "nova_code_interpreter"}
HOSTED_TOOLS: Final = {name: kind for kind, name in HOSTED_NAMES.items()}
HOSTED_CALL: Final = "server_tool_use"

MEDIA_TYPES: Final = {  # by a block's kind, the MIME type of each `format`
    "image": {"png": "image/png", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp"},
    "document": {
        "pdf": PDF,
        "txt": PLAIN_TEXT,
        "md": "text/markdown",
        "csv": "text/csv",
        "html": "text/html",
        "doc": "application/msword",
        "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        "xls": "application/vnd.ms-excel",
        "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    },
    "video": {
        **{name: f"video/{name}" for name in ("mp4", "webm", "mpeg", "mpg")},
        "mov": "video/quicktime",
        "mkv": "video/x-matroska",
        "flv": "video/x-flv",
        "wmv": "video/x-ms-wmv",
        "three_gp": "video/3gpp",
    },
    "audio": {
        **{name: f"audio/{name}" for name in ("mp3", "opus", "wav", "aac", "x-aac", "flac", "ogg", "pcm", "webm")},
        **{name: f"audio/{name}" for name in ("mp4", "m4a", "mpeg", "mpga")},
        **dict.fromkeys(("mkv", "mka"), "audio/x-matroska"),
    },
}
FORMATS: Final = {mime: name for types in MEDIA_TYPES.values() for name, mime in types.items()}

_IDS: Final = IdRules(pattern=re.compile(r"[a-zA-Z0-9_.:-]+"), longest=64, takes_own_back=False, always_short=True)
_CLAUDE_IDS: Final = replace(_IDS, pattern=re.compile(r"[a-zA-Z0-9_-]+"))


def is_claude(rules: ModelRules) -> bool:
    return rules.vendor is Vendor.ANTHROPIC


def is_nova(rules: ModelRules) -> bool:
    return rules.family == "nova"


def _takes_file(rules: ModelRules, file: File, role: Role) -> bool:
    if (file.mime and file.mime not in FORMATS) or not model_reads(rules, file):
        return False
    if file.kind is FileKind.DOCUMENT and is_textual(file.mime) and not rules.documents:
        return False  # such a model takes no `document` block, so the file becomes text
    if role is TOOL:
        is_image = file.kind is FileKind.IMAGE
        return rules.result_images if is_image else file.kind is FileKind.DOCUMENT and rules.result_documents
    return role is USER


def _takes_url(rules: ModelRules, file: File) -> bool:
    """Converse fetches nothing from the web, and only Nova reads from S3."""
    return is_nova(rules) and file.mime in FORMATS and file.as_url().startswith("s3://")


def _takes_state(rules: ModelRules, state: State, on_thought: bool) -> bool:
    return on_thought and rules.signed_reasoning and state.kind in (SIGNATURE, StateKind.REDACTED)


@lru_cache(maxsize=256)
def request_traits(rules: ModelRules) -> RequestTraits:
    claude, hosted = is_claude(rules), kinds_of(rules) if is_nova(rules) else []
    return RequestTraits(
        rules=rules,
        tool_name=re.compile(r"[a-zA-Z0-9_-]{1,64}"),
        ids=_CLAUDE_IDS if claude else _IDS,
        schemas=schema_rules.CLAUDE if claude else schema_rules.BEDROCK,
        takes_file=partial(_takes_file, rules),
        takes_url=partial(_takes_url, rules),
        takes_state=partial(_takes_state, rules),
        needs_limit=claude,  # its thinking budget is a share of the limit
        one_call_setting=claude,
        json_mode=False,
        object_arguments=True,
        allowed_tools=False,
        hosted={kind: HostedSupport(name=name) for kind, name in HOSTED_NAMES.items() if kind in hosted},
        error_flag=rules.result_status,
        error_media=False,
        system=rules.system,
        blank_text=False,
        user_first=True,
        prefill=rules.prefill,
        prefill_with_output=False,
        late_system=LateSystem.AFTER_USER if rules.late_system else LateSystem.NEVER,
        plain_reasoning=PlainReasoning.OWN if rules.plain_reasoning else PlainReasoning.NEVER,
        dangling_reasoning=False,
        regrouped_reasoning=not claude,
    )


ANSWER_TRAITS: Final = AnswerTraits(
    ids=_IDS,
    takes_file=lambda file: file.mime in WEB_IMAGES,
    carrier=CarrierStyle.BLOCK,
    repeats_reasoning=False,
    object_arguments=True,
    refusal_finishes=True,
    answer_first=True,
    citations=True,
    document_citations=True,
    logprobs=False,
)
