"""The passes over a complete answer."""

from dataclasses import replace

from ..ir.parts import Call, File, Part, Refusal, Text, Thought
from ..ir.response import FAILED, LENGTH, Choice, Response
from .envelope import NEXT_CALL, NEXT_FILE, pack_into_id
from .presenting import Presenter, failed_turn
from .sealing import Sealer, text_owner


def fit_response(response: Response, presenter: Presenter, reported: bool) -> None:
    """`reported` says that a failure has its diagnostic already."""
    job = presenter.job
    presenter.head(response)
    if response.failure is None and response.choices[0].finish == FAILED:
        response.failure = failed_turn(response.choices[0])
    if response.failure is not None:
        if not reported:
            job.report("upstream_response_failed", response.failure.at, "the upstream answered with an error")
        response.choices = []
    if len(response.choices) > 1 and not presenter.traits.many_choices:
        job.report("multiple_choices_omitted", response.choices[1].at, "the target keeps the first answer")
        del response.choices[1:]
    for choice in response.choices:
        _fit_choice(choice, presenter)
        if job.has_reasoning and not presenter.native:
            _seal_choice(choice, presenter)


def _fit_choice(choice: Choice, presenter: Presenter) -> None:
    kept: list[Part] = []
    calls, calls_lost, refused = 0, False, False
    for part in choice.parts:
        if isinstance(part, Text):
            if part.annotations is not None:
                presenter.annotations(part.annotations)
        elif isinstance(part, Call):
            presenter.name_call(part)
            cut_off = choice.finish == LENGTH and part is choice.parts[-1]
            if not presenter.arguments(part, presenter.traits.object_arguments, cut_off):
                calls_lost = True
                continue
            calls += 1
        elif isinstance(part, Thought):
            if part.summary and part.text:
                presenter.summary(part.at)
        elif isinstance(part, Refusal):
            refused = True
            if not presenter.refusal(part.at):
                part = Text(part.text)
        elif not presenter.keeps(part, "unsupported_media_type"):
            if part.state is None:
                continue
            part = Text("", state=replace(part.state, late=True))
        kept.append(part)
    choice.parts = kept
    presenter.finish(choice, calls, calls_lost, refused)


def _seal_choice(choice: Choice, presenter: Presenter) -> None:
    """Replace the source's state with envelopes, in the carriers that this client sends back."""
    traits, sealer = presenter.traits, Sealer(presenter.job.route.source, presenter.upstream_id)
    in_blocks = traits.carrier == "block"
    parts: list[Part] = []
    for part in choice.parts:
        if isinstance(part, Thought):
            if in_blocks:
                _close_block(parts, sealer)
            sealer.add_thought(
                part.text if traits.repeats_reasoning or not part.text else None, part.summary, part.state
            )
            part.state = None
        elif isinstance(part, (Text, Call, File)):
            if part.state is not None:
                sealer.add(_owner(part), part.state)
                part.state = None
            if in_blocks and sealer.unsent:
                _close_block(parts, sealer)
            if isinstance(part, Text):
                sealer.chars += len(part.text)
            sealer.calls += isinstance(part, Call)
        if not isinstance(part, (Text, Thought)) or part.text or (in_blocks and isinstance(part, Thought)):
            parts.append(part)
    choice.parts = parts
    if in_blocks:
        _close_block(parts, sealer)
    else:
        _place_on_turn(choice, sealer, presenter)


def _owner(part: Text | Call | File) -> str:
    if isinstance(part, Text):
        return text_owner(bool(part.text), part.state)
    return NEXT_CALL if isinstance(part, Call) else NEXT_FILE


def _close_block(parts: list[Part], sealer: Sealer) -> None:
    """Seal what is new into the reasoning block just before, or else into an empty one."""
    envelope = sealer.seal_new()
    if envelope is None:
        return
    if parts and isinstance(parts[-1], Thought) and parts[-1].state is None:
        parts[-1].state = envelope
    else:
        parts.append(Thought("", "", envelope))


def _place_on_turn(choice: Choice, sealer: Sealer, presenter: Presenter) -> None:
    envelope = sealer.seal_all()
    if envelope is None:
        return
    first_call = next((part for part in choice.parts if isinstance(part, Call)), None)
    if presenter.traits.carrier == "turn":
        choice.state = envelope
        if first_call and presenter.job.options.reasoning_in_call_ids:
            first_call.id = pack_into_id(first_call.id, envelope.data)
        return
    first_text = next((part for part in choice.parts if isinstance(part, Text)), None)
    for carrier in (first_text, first_call):
        if carrier is not None:
            carrier.state = envelope
    if not (first_text or first_call):
        choice.state = envelope
