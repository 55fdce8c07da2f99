"""The calls of a stream. Most come whole, in one part.

With `streamFunctionCallArguments`, Vertex sends a call in pieces: one with its name, then any number with
`partialArgs`, then one with neither and no `willContinue`, which ends it.
"""

from dataclasses import dataclass
from typing import Final

from ...calls.arguments import as_text
from ...calls.repeats import fingerprint
from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Call, State, Text
from ...ir.reading import Reading
from ...ir.stream import Buffer
from ...stream.arguments import OpenCall
from ...stream.choice import ChoiceStream
from .content_reader import PART, read_call, read_signature
from .partial_args import PartialArguments
from .spelling import Keys, each

_PIECE_KEYS: Final = ("partialArgs", "willContinue")
_PIECE: Final = Keys("id", "name", "args", *_PIECE_KEYS)


@dataclass(slots=True)
class _Unfinished:
    opened: OpenCall
    arguments: PartialArguments
    signed: bool


class StreamedCalls:
    def __init__(self, buffer: Buffer, reading: Reading) -> None:
        self._buffer = buffer
        self._reading = reading
        self._seen: set[tuple[int, str, str, int]] = set()  # all that tells one call from another
        self._unfinished: dict[ChoiceStream, _Unfinished] = {}

    def is_repeat(self, call: Call, stream: ChoiceStream) -> bool:
        """Proxies send a call again in the last chunk. With no id it cannot be told from a second, equal call."""
        if not call.id:
            return False
        arguments = fingerprint(as_text(call.arguments, self._reading.values))
        identity = (stream.choice.index, call.id, call.name, arguments)
        is_repeat = identity in self._seen
        self._seen.add(identity)
        return is_repeat

    def take_piece(self, item: Json, at: At, stream: ChoiceStream) -> bool:
        """Take a part if it is a piece of a call. False for a whole call, and for any other part."""
        item = PART.camel(item)
        if not isinstance(item.get("functionCall"), dict):
            return False
        piece, piece_at = _PIECE.camel(item["functionCall"]), (at, "functionCall")
        goes_on = piece.get("partialArgs") or piece.get("willContinue")
        if piece.get("name") and not goes_on:
            self.end(stream, whole=True)
            return False
        state = read_signature(item, at, self._reading)
        if piece.get("name"):
            self.end(stream, whole=True)
            self._begin(piece, state, piece_at, stream)
        elif stream in self._unfinished:
            self._sign(self._unfinished[stream], state)
        else:  # an empty piece may close a call that has already ended
            if not piece and state is not None:
                stream.add(Text("", None, state))
            return not piece
        if piece.get("partialArgs"):
            for argument, argument_at in each(piece, "partialArgs", piece_at):
                self._unfinished[stream].arguments.add(argument, argument_at)
        if not goes_on:
            self.end(stream, whole=True)
        return True

    def _begin(self, piece: Json, state: State | None, at: At, stream: ChoiceStream) -> None:
        values = self._reading.values
        start = values.own(fields.mapping(piece, "args", at), (at, "args"))
        call = read_call({key: piece[key] for key in piece if key not in _PIECE_KEYS}, state, at, self._reading)
        call.arguments = ""
        arguments = PartialArguments(start, self._buffer, values.max_depth)
        self._unfinished[stream] = _Unfinished(stream.begin_call(call), arguments, state is not None)

    def _sign(self, unfinished: _Unfinished, state: State | None) -> None:
        """The signature may come with any piece. The first counts."""
        if state is not None and not unfinished.signed:
            self._buffer.hold(len(state.data))
            unfinished.opened.call.state, unfinished.signed = state, True

    def end(self, stream: ChoiceStream, whole: bool) -> None:
        """End the choice's unfinished call, if it has one."""
        unfinished = self._unfinished.pop(stream, None)
        if unfinished is not None:
            text = self._reading.values.dumps(unfinished.arguments.whole())
            unfinished.opened.add(text if whole else text.removesuffix("}"))  # a cut call must not read as complete
            unfinished.opened.live.cut_off = not whole
            stream.end_call(unfinished.opened)
