"""OpenAI's Responses API.

A conversation and an answer are both flat lists of items: messages, reasoning, calls and their outputs. A turn of the
assistant is thus several items, and nothing marks where it ends.
"""

from typing import Final

from ...core.format import Format
from ..base import Copying, WireProtocol
from ..openai_common.errors import write_error
from . import reasoning, reshaping, same_format, wire
from .compaction import fit_compaction
from .content_reader import read_part
from .endpoint import ENDPOINT
from .refit import refit_request
from .request_reader import read_request
from .request_writer import write_request
from .response_reader import read_response
from .response_writer import write_response
from .stream_reader import ResponsesStreamReader
from .stream_writer import ResponsesStreamWriter

PROTOCOL: Final[WireProtocol] = WireProtocol(
    format=Format.OPENAI_RESPONSES,
    aliases=("responses",),
    endpoint=ENDPOINT,
    event_name_key="type",
    request_traits=wire.request_traits,
    read_request=read_request,
    write_request=write_request,
    read_reasoning=reasoning.read_reasoning,
    write_reasoning=reasoning.write_reasoning,
    reasoning_key="reasoning",
    history_keys=("input", *wire.STORED_HISTORY_KEYS),
    read_part=lambda part, at, reading: [read_part(part, at, reading)],
    answer_traits=wire.ANSWER_TRAITS,
    read_response=read_response,
    write_response=write_response,
    stream_reader=ResponsesStreamReader,
    stream_writer=ResponsesStreamWriter,
    answer_in=same_format.answer_in,
    usage=wire.USAGE,
    write_error=write_error,
    copying=Copying(
        adjust_request=same_format.adjust_request,
        refit_request=refit_request,
        clear_reasoning=reasoning.clear_reasoning,
        answer_state=same_format.answer_state,
        fit_compaction=fit_compaction,
        joiner=reshaping.ResponsesJoiner,
        split_answer=reshaping.split_answer,
        ending_keys=frozenset({"type", "response", "status"}),
    ),
)
