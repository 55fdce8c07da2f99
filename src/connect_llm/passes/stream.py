"""The passes over a stream: a sink that presents each part to the client, in front of the encoder.

Deltas go straight to the encoder. The end of a reasoning block is passed on only when the next thing begins, so
that a signature on the following text or call can share the block's envelope.
"""

from dataclasses import dataclass

from ..core.jsontext import dumps, whole_characters
from ..ir.parts import Annotations, File, Opaque, State
from ..ir.response import Response
from ..ir.sink import REFUSAL, SUMMARY, TEXT, THOUGHT, Encoder, LiveCall, LivePart, Sink
from .arguments import parse_object, report_invalid
from .envelope import LAST_TEXT, NEXT_CALL, NEXT_FILE, pack_into_id
from .presenting import Presenter
from .sealing import Sealer, text_owner


@dataclass(slots=True)
class _Progress:
    """Of one choice."""

    sealer: Sealer
    thought: LivePart | None = None  # over, but the encoder has not been told
    has_text: bool = False
    calls_kept: int = 0
    calls_lost: bool = False
    refused: bool = False


class PresentingSink(Sink):
    def __init__(self, encoder: Encoder, presenter: Presenter, id: str, model: str) -> None:
        self.encoder = encoder
        self.presenter = presenter
        self.id, self.model = id, model
        self.in_blocks = presenter.traits.carrier == "block"
        self.choices: dict[int, _Progress] = {}

    def start(self, response: Response) -> None:
        self._head(response)
        self.encoder.start(response)

    def _head(self, response: Response) -> None:
        response.id = self.id or response.id
        self.presenter.head(response)
        response.model = self.model or response.model

    def _progress(self, choice: int) -> _Progress:
        if choice not in self.choices:
            self.choices[choice] = _Progress(Sealer(self.presenter.job.route.source, self.presenter.upstream_id))
        return self.choices[choice]

    def part_start(self, part: LivePart) -> None:
        presenter, progress = self.presenter, self._progress(part.choice)
        part.offset = progress.sealer.chars
        if part.kind is SUMMARY:
            presenter.summary(part.at)
        elif part.kind is REFUSAL:
            progress.refused = True
            presenter.refusal(part.at)
        if isinstance(part, LiveCall):
            part.withheld = presenter.name_call(part.call) or not presenter.traits.streams_arguments
        if not presenter.native and not self._seal_before(part, progress):
            return
        self.encoder.part_start(part)

    def _seal_before(self, part: LivePart, progress: _Progress) -> bool:
        """Take a starting part's state and give it the envelope that it should carry. False if nothing is left."""
        sealer = progress.sealer
        if part.kind in (THOUGHT, SUMMARY):
            self._end_block(part.choice, progress)
            if self.presenter.traits.repeats_reasoning:
                part.chunks = []
            part.state = part.state if part.empty else None
            return self.in_blocks or not part.empty
        if part.state is not None:
            sealer.add(NEXT_CALL if isinstance(part, LiveCall) else text_owner(not part.empty, part.state), part.state)
            part.state = None
        self._end_block(part.choice, progress)
        if isinstance(part, LiveCall):
            part.call.state = None
            if not sealer.calls:
                self._carry_on_first_call(part, sealer)
            sealer.calls += 1
        elif not (part.empty or progress.has_text):
            progress.has_text = True
            if self.presenter.traits.carrier == "parts":
                part.state = sealer.seal_all()
        return not part.empty

    def _carry_on_first_call(self, part: LiveCall, sealer: Sealer) -> None:
        if self.presenter.traits.carrier == "parts":
            part.state = sealer.seal_all()
        elif not self.in_blocks and self.presenter.job.options.reasoning_in_call_ids:
            envelope = sealer.seal_all()
            part.call.id = pack_into_id(part.call.id, envelope.data) if envelope else part.call.id

    def _end_block(self, choice: int, progress: _Progress) -> None:
        """Seal what is new into the reasoning block just before, or else into an empty one."""
        if not self.in_blocks or not progress.sealer.unsent:
            return
        block, progress.thought = progress.thought, None
        if block is None:
            block = LivePart(THOUGHT, choice, empty=True)
            self.encoder.part_start(block)
        block.state = progress.sealer.seal_new()
        self.encoder.part_end(block)

    def part_end(self, part: LivePart) -> None:
        progress = self._progress(part.choice)
        if isinstance(part, LiveCall):
            self._end_call(part, progress)
        elif self.presenter.native:
            self.encoder.part_end(part)
        elif part.kind in (THOUGHT, SUMMARY):
            held = self.presenter.traits.repeats_reasoning or part.empty
            progress.sealer.add_thought(part.text if held else None, part.kind is SUMMARY, part.state)
            part.state = None
            if self.in_blocks:
                progress.thought = part
            elif not part.empty:
                self.encoder.part_end(part)
        elif not part.empty:
            progress.sealer.chars += part.size if part.kind is TEXT or not self.presenter.traits.refusals else 0
            self.encoder.part_end(part)

    def _end_call(self, part: LiveCall, progress: _Progress) -> None:
        presenter, call, job = self.presenter, part.call, self.presenter.job
        streams, given = presenter.traits.streams_arguments, call.arguments
        if call.state is not None and not presenter.native:  # it came with a later fragment
            progress.sealer.add(NEXT_CALL, State(call.state.kind, call.state.data, late=True))
        if not presenter.arguments(call, not streams, part.cut_off):
            progress.calls_lost = True
            if part.state is not None:
                progress.sealer.unsent = True
            if not streams:
                return
            call.arguments = {}  # a tool search, whose item has been announced and must end
        progress.calls_kept += 1
        if streams and (part.withheld or call.arguments is not given):
            text = call.arguments if isinstance(call.arguments, str) else dumps(call.arguments, job.exact)
            if text:
                self.encoder.delta(part, whole_characters(text))
        elif streams and presenter.traits.object_arguments and parse_object(call.arguments, call.at, job) is None:
            report_invalid(call, job)  # the fragments have left as they came, so nothing else can be done
        self.encoder.part_end(part)

    def annotate(self, part: LivePart, annotations: Annotations) -> None:
        self.presenter.annotations(annotations)
        self.encoder.annotate(part, annotations)

    def whole(self, choice: int, part: File | Opaque) -> None:
        progress, kept = self._progress(choice), self.presenter.keeps(part, "stream_media_omitted")
        if part.state is not None and not self.presenter.native:
            self.presenter.job.hold(len(part.state.data))
            progress.sealer.add(NEXT_FILE if kept else LAST_TEXT, part.state)
            part.state = None
        if kept:
            self._end_block(choice, progress)
            self.encoder.whole(choice, part)

    def finish(self, response: Response) -> None:
        for choice in response.choices:
            progress = self._progress(choice.index)
            self._end_block(choice.index, progress)
            sealer = progress.sealer
            if sealer.unsent or self.presenter.traits.carrier == "turn":
                choice.state = sealer.seal_all()
            self.presenter.finish(choice, progress.calls_kept, progress.calls_lost, progress.refused)
        self.encoder.finish(response)

    def error(self, response: Response) -> None:
        if not self.presenter.seed:
            self._head(response)
        self.encoder.error(response)
