"""Google's generateContent: https://ai.google.dev/api/generate-content.

It is protobuf's JSON, so a key has two spellings (`spelling.py`). The URL names the model and says whether to stream.
A stream is a run of partial responses, with no block boundaries and no end marker.
"""

from typing import Final

from ...core.format import Format
from ..base import Copying, WireProtocol
from ..google_common.errors import write_error
from . import reasoning, reshaping, same_format, wire
from .endpoint import ENDPOINT
from .refit import refit_request
from .request_reader import read_request
from .request_writer import write_request
from .response_reader import read_response
from .response_writer import write_response
from .stream_reader import GeminiStreamReader
from .stream_writer import GeminiStreamWriter
from .usage import USAGE

PROTOCOL: Final[WireProtocol] = WireProtocol(
    format=Format.GEMINI,
    endpoint=ENDPOINT,
    bare_errors=True,
    request_traits=wire.request_traits,
    read_request=read_request,
    write_request=write_request,
    read_reasoning=reasoning.read_reasoning,
    write_reasoning=reasoning.write_reasoning,
    reasoning_key="generationConfig",
    history_keys=("contents",),
    model_in_body=False,
    answer_traits=wire.ANSWER_TRAITS,
    read_response=read_response,
    write_response=write_response,
    stream_reader=GeminiStreamReader,
    stream_writer=GeminiStreamWriter,
    answer_in=lambda payload: payload,
    usage=USAGE,
    write_error=write_error,
    copying=Copying(
        adjust_request=same_format.adjust_request,
        refit_request=refit_request,
        clear_reasoning=reasoning.clear_reasoning,
        answer_state=same_format.answer_state,
        joiner=reshaping.GeminiJoiner,
        split_answer=reshaping.split_answer,
        ending_keys=same_format.ENDING_KEYS,
        answer_model_key="modelVersion",
    ),
)
