"""Usage."""

from ...core.format import Format
from ...core.paths import Json
from ..openai_common.usage import SPELLINGS

decode_usage = SPELLINGS[Format.OPENAI_CHAT].decode
encode_usage = SPELLINGS[Format.OPENAI_CHAT].encode


def usage_in(answer: Json) -> tuple[object, str]:
    usage = answer.get("usage")
    if usage is None and isinstance(answer.get("x_groq"), dict):
        return answer["x_groq"].get("usage"), "x_groq.usage"
    return usage, "usage"
