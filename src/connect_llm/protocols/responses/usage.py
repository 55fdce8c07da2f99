"""Usage."""

from ...core.fields import mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ..openai_common.usage import SPELLINGS

decode_usage = SPELLINGS[Format.OPENAI_RESPONSES].decode
encode_usage = SPELLINGS[Format.OPENAI_RESPONSES].encode


def raw_usage(answer: Json) -> Json:
    return mapping(answer, "usage", ROOT)
