"""OpenAI Chat Completions, and the many servers that speak it, each with additions and slips of its own."""

from typing import Final

from ...core.format import Format
from ..base import Copying, WireProtocol
from ..openai_common.errors import write_error
from . import reasoning, reshaping, same_format, wire
from .endpoint import ENDPOINT
from .mixed import MIXING
from .refit import refit_request
from .request_reader import read_request, wants_usage
from .request_writer import write_request
from .response_reader import read_response
from .response_writer import write_response
from .stream_reader import ChatStreamReader
from .stream_writer import ChatStreamWriter

PROTOCOL: Final[WireProtocol] = WireProtocol(
    format=Format.OPENAI_CHAT,
    aliases=("chat", "openai_chat"),
    endpoint=ENDPOINT,
    sse_end=wire.SSE_END,
    request_traits=wire.request_traits,
    read_request=read_request,
    write_request=write_request,
    read_reasoning=reasoning.read_reasoning,
    write_reasoning=reasoning.write_reasoning,
    reasoning_key="reasoning_effort",
    history_keys=("messages",),
    wants_usage=wants_usage,
    mixing=MIXING,
    answer_traits=wire.ANSWER_TRAITS,
    read_response=read_response,
    write_response=write_response,
    stream_reader=ChatStreamReader,
    stream_writer=ChatStreamWriter,
    answer_in=lambda payload: payload,
    usage=wire.USAGE,
    write_error=write_error,
    copying=Copying(
        adjust_request=same_format.adjust_request,
        refit_request=refit_request,
        clear_reasoning=reasoning.clear_reasoning,
        answer_state=same_format.answer_state,
        joiner=reshaping.ChatJoiner,
        split_answer=reshaping.split_answer,
        ending_keys=same_format.ENDING_KEYS,
        has_failed_finishes=False,
    ),
)
