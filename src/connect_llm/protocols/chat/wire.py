"""The format's vocabulary, and what it can hold."""

from functools import lru_cache, partial
from typing import Final

from ...core.fields import mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ...core.usage import UsageFormat
from ...ir.files import is_public_url
from ...ir.media_types import PDF, WEB_IMAGES
from ...ir.parts import SIGNATURE, File, FileKind, State, StateKind, Upload
from ...ir.response import FILTERED, LENGTH, STOP, TOOL_CALLS, Head
from ...ir.roles import USER, Role
from ...ir.traits import AnswerTraits, CarrierStyle, IdRules, PlainReasoning, RequestTraits
from ...models import ModelRules
from ...request.media import model_reads
from ...schemas import rules as schema_rules
from ..openai_common import wire as common
from ..openai_common.usage import SPELLINGS
from .details import entries_of
from .hosted_tools import hosted_support

SETTING_KEYS: Final = common.SETTING_KEYS | {
    "stop": "stop",
    "n": "choices",
    "seed": "seed",
    "presence_penalty": "presence_penalty",
    "frequency_penalty": "frequency_penalty",
    "logprobs": "logprobs",
    "verbosity": "verbosity",
    "imageConfig": "image_config",
}
AUDIO_FORMATS: Final = {"audio/wav": "wav", "audio/mp3": "mp3", "audio/mpeg": "mp3"}
FINISH_WORDS: Final = {STOP: "stop", TOOL_CALLS: "tool_calls", LENGTH: "length", FILTERED: "content_filter"}
SSE_END: Final = b"data: [DONE]\n\n"
SIGNATURE_VENDORS: Final = ("google", "vertex")  # the keys of `extra_content` under which Gemini's signatures come
_IDS: Final = IdRules(longest=40)  # OpenAI refuses a longer call id with `string_above_max_length`


def chunk_head(head: Head) -> Json:
    """What each chunk of a stream begins with."""
    return {"id": head.id, "object": "chat.completion.chunk", "created": head.created, "model": head.model}


def _find_usage(answer: Json) -> Json:
    if "x_groq" in answer and answer.get("usage") is None:  # Groq's streams have it under a key of their own
        return mapping(mapping(answer, "x_groq", ROOT), "usage", "x_groq")
    return mapping(answer, "usage", ROOT)


_SPELLING: Final = SPELLINGS[Format.OPENAI_CHAT]
USAGE: Final = UsageFormat(format=Format.OPENAI_CHAT, find=_find_usage, read=_SPELLING.read, write=_SPELLING.write)


def _takes_file(rules: ModelRules, file: File, role: Role) -> bool:
    if role is not USER or not model_reads(rules, file):
        return False
    if file.kind is FileKind.DOCUMENT:
        return file.mime in (PDF, "")
    if isinstance(file.source, Upload):  # only a document can be given by its id
        return False
    if file.kind is FileKind.IMAGE:
        return not file.mime or file.mime in WEB_IMAGES
    return file.kind is FileKind.VIDEO or file.mime in AUDIO_FORMATS


def _takes_state(state: State, on_thought: bool) -> bool:
    if state.kind is StateKind.TAGS:
        return True
    if on_thought:
        return state.kind is StateKind.DETAILS and bool(entries_of(state))
    return state.kind is SIGNATURE


@lru_cache(maxsize=256)
def request_traits(rules: ModelRules) -> RequestTraits:
    return RequestTraits(
        rules=rules,
        tool_name=common.TOOL_NAME,
        ids=_IDS,
        schemas=schema_rules.OPENAI,
        takes_file=partial(_takes_file, rules),
        takes_url=lambda file: file.kind in (FileKind.IMAGE, FileKind.VIDEO) and is_public_url(file),
        takes_state=_takes_state,
        upload_vendor=common.UPLOAD_VENDOR,
        image_detail=True,
        hosted=hosted_support(rules),
        most_tools=rules.most_tools,
        original_detail=rules.original_detail,
        prefill=rules.prefill,
        system=rules.system,
        refusals=True,
        empty_messages=True,
        plain_reasoning=PlainReasoning.ANYONE,
        tagged_reasoning=True,
    )


ANSWER_TRAITS: Final = AnswerTraits(
    ids=_IDS,
    takes_file=lambda file: file.kind is FileKind.IMAGE,
    takes_urls=True,
    carrier=CarrierStyle.TURN,
    tagged_reasoning=True,
    id_prefix="chatcmpl-",
    needs_time=True,
    many_choices=True,
    streams_many_choices=True,
    refusals=True,
    citations=True,
)
