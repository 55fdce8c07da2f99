"""Usage."""

from ...core.format import Format
from ...core.paths import Json
from ..openai_common.usage import SPELLINGS

decode_usage = SPELLINGS[Format.OPENAI_RESPONSES].decode
encode_usage = SPELLINGS[Format.OPENAI_RESPONSES].encode


def usage_in(answer: Json) -> tuple[object, str]:
    return answer.get("usage"), "usage"
