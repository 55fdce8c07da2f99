"""Anthropic's Messages API: https://platform.claude.com/docs/en/api/messages.

Everything in a message is a typed block, and tool results are blocks of a user's message.
"""

from typing import Final

from ...core.format import Format
from ..base import Copying, WireProtocol
from . import reasoning, same_format, wire
from .compaction import fit_compaction
from .endpoint import ENDPOINT
from .errors import write_error
from .refit import refit_request
from .request_reader import read_part, read_request
from .request_writer import write_request
from .reshaping import ClaudeJoiner, split_answer
from .response_reader import read_response
from .response_writer import write_response
from .stream_reader import ClaudeStreamReader
from .stream_writer import ClaudeStreamWriter
from .usage import USAGE

PROTOCOL: Final[WireProtocol] = WireProtocol(
    format=Format.CLAUDE,
    aliases=("anthropic",),
    endpoint=ENDPOINT,
    event_name_key="type",
    request_traits=wire.request_traits,
    read_request=read_request,
    write_request=write_request,
    read_reasoning=reasoning.read_reasoning,
    write_reasoning=reasoning.write_reasoning,
    reasoning_key="thinking",
    history_keys=("messages",),
    read_part=read_part,
    answer_traits=wire.ANSWER_TRAITS,
    read_response=read_response,
    write_response=write_response,
    stream_reader=ClaudeStreamReader,
    stream_writer=ClaudeStreamWriter,
    answer_in=same_format.answer_in,
    usage=USAGE,
    write_error=write_error,
    copying=Copying(
        adjust_request=same_format.adjust_request,
        refit_request=refit_request,
        clear_reasoning=reasoning.clear_reasoning,
        answer_state=same_format.answer_state,
        fit_compaction=fit_compaction,
        joiner=ClaudeJoiner,
        split_answer=split_answer,
        ending_keys=frozenset({"type", "delta", "stop_reason"}),
    ),
)
