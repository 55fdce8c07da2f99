"""Google's Interactions API: https://ai.google.dev/api/interactions-api.

A conversation is one flat list of typed steps, and an answer is the steps that follow. Reasoning is a step of its own,
with a signature. An answer has a status and no finish reason. The models are generateContent's, and so are their rules.
"""

from typing import Final

from ...core.format import Format
from ..base import Copying, WireProtocol
from . import reasoning, same_format, wire
from .endpoint import ENDPOINT
from .errors import write_error
from .refit import refit_request
from .request_reader import read_request
from .request_writer import write_request
from .reshaping import InteractionsJoiner, split_answer
from .response_reader import read_response
from .response_writer import write_response
from .stream_reader import InteractionsStreamReader
from .stream_writer import InteractionsStreamWriter
from .usage import USAGE

PROTOCOL: Final[WireProtocol] = WireProtocol(
    format=Format.GEMINI_INTERACTIONS,
    aliases=("interactions",),
    shares_models_with=Format.GEMINI,
    endpoint=ENDPOINT,
    sse_end=wire.SSE_END,
    event_name_key="event_type",
    request_traits=wire.request_traits,
    read_request=read_request,
    write_request=write_request,
    read_reasoning=reasoning.read_reasoning,
    write_reasoning=reasoning.write_reasoning,
    reasoning_key=wire.CONFIG,
    history_keys=wire.HISTORY_KEYS,
    answer_traits=wire.ANSWER_TRAITS,
    read_response=read_response,
    write_response=write_response,
    stream_reader=InteractionsStreamReader,
    stream_writer=InteractionsStreamWriter,
    answer_in=same_format.answer_in,
    usage=USAGE,
    write_error=write_error,
    copying=Copying(
        adjust_request=same_format.adjust_request,
        refit_request=refit_request,
        clear_reasoning=reasoning.clear_reasoning,
        answer_state=same_format.answer_state,
        joiner=InteractionsJoiner,
        split_answer=split_answer,
        ending_keys=frozenset({"event_type", "interaction", "status", "errors", "code"}),
    ),
)
