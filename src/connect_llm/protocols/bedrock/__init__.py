"""Amazon Bedrock's Converse API: https://docs.aws.amazon.com/bedrock/latest/APIReference/API_runtime_Converse.html.

A block, a tool or an event is an object with one key, which names its kind. The URL has the model and says whether to
stream. One API serves many makers' models, so much depends on the model's rules.
"""

from typing import Final

from ...core.format import Format
from ..base import Copying, WireProtocol
from . import errors, reasoning, same_format, wire
from .endpoint import ENDPOINT
from .refit import refit_request
from .request_reader import read_request
from .request_writer import write_request
from .reshaping import BedrockJoiner, split_answer
from .response_reader import read_response
from .response_writer import write_response
from .stream_reader import BedrockStreamReader
from .stream_writer import BedrockStreamWriter
from .usage import USAGE

PROTOCOL: Final[WireProtocol] = WireProtocol(
    format=Format.BEDROCK,
    aliases=("converse",),
    endpoint=ENDPOINT,
    has_blobs=True,
    request_traits=wire.request_traits,
    read_request=read_request,
    write_request=write_request,
    read_reasoning=reasoning.read_reasoning,
    write_reasoning=reasoning.write_reasoning,
    reasoning_key=wire.MODEL_FIELDS,
    history_keys=("messages", "promptVariables"),
    model_in_body=False,
    model_key="modelId",
    answer_traits=wire.ANSWER_TRAITS,
    read_response=read_response,
    write_response=write_response,
    stream_reader=BedrockStreamReader,
    stream_writer=BedrockStreamWriter,
    answer_in=same_format.answer_in,
    usage=USAGE,
    write_error=errors.write_error,
    copying=Copying(
        adjust_request=same_format.adjust_request,
        refit_request=refit_request,
        clear_reasoning=reasoning.clear_reasoning,
        answer_state=same_format.answer_state,
        joiner=BedrockJoiner,
        split_answer=split_answer,
        ending_keys=frozenset({"messageStop", "stopReason"}),
        rewrite_error=errors.rewrite_error,
    ),
)
