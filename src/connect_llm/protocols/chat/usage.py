"""Usage."""

from ...core.fields import mapping
from ...core.format import Format
from ...core.paths import ROOT, Json
from ..openai_common.usage import SPELLINGS

decode_usage = SPELLINGS[Format.OPENAI_CHAT].decode
encode_usage = SPELLINGS[Format.OPENAI_CHAT].encode


def raw_usage(answer: Json) -> Json:
    if "x_groq" in answer and answer.get("usage") is None:
        return mapping(mapping(answer, "x_groq", ROOT), "usage", "x_groq")
    return mapping(answer, "usage", ROOT)
