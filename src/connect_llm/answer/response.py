"""Presenting a whole answer to the client."""

from ..core.paths import ROOT
from ..ir.hosted_work import has_hosted_work
from ..ir.parts import Call, Part, Refusal, Text, Thought
from ..ir.response import FAILED, LENGTH, UNFINISHED, Choice, Response
from ..reasoning.carriers import Carrier
from ..reasoning.tags import lift_tagged
from .editing import Editor, edit_choice
from .presenting import Presenter, as_summary, failed_turn
from .sources import present_sources
from .unasked import withhold


def present_response(response: Response, presenter: Presenter) -> None:
    choices, notes = response.choices, presenter.notes
    presenter.name_answer(response.head)
    if response.failure is None and choices[0].finish.reason is FAILED:
        response.failure = failed_turn(choices[0].finish)
    if presenter.lifts_tags:
        for choice in choices:
            lift_tagged(choice, notes, presenter.job.route.source)
    if presenter.wants_summary and response.failure is None:
        response.failure = as_summary(choices[0])
    if response.failure is not None:
        choices.clear()
    elif len(choices) > 1 and not presenter.traits.many_choices:
        presenter.job.report("multiple_choices_omitted", choices[1].at, "the target keeps the first answer")
        del choices[1:]
    for choice in choices:
        if notes.edits is not None:
            edit_choice(choice, Editor(notes.edits, presenter.job))
        if notes.answer_only:
            _withhold_reasoning(choice, presenter)
        if choice.citations or not _is_bare_text(choice.parts):
            _present_parts(choice, presenter)
        else:
            choice.finish = presenter.finish(choice.finish, 0, 0, False)
        if choice.logprobs and not presenter.shows_logprobs(choice.at):
            choice.logprobs = []


def _is_bare_text(parts: list[Part]) -> bool:
    for part in parts:  # noqa: SIM110 (every answer is asked, and a generator is slower)
        if type(part) is not Text or part.state is not None:
            return False
    return True


def _withhold_reasoning(choice: Choice, presenter: Presenter) -> None:
    choice.parts = [part for part in choice.parts if not withhold(part, presenter.job)]


def _present_parts(choice: Choice, presenter: Presenter) -> None:
    if choice.citations or has_hosted_work(choice.parts):
        present_sources(choice, presenter)
    parts: list[Part] = []
    hidden: set[int] = set()  # the indexes of those that the client does not get; it may still get their state
    calls, lost_calls, refused, has_reasoning = 0, 0, False, False
    for part in choice.parts:
        if type(part) is Refusal:
            refused, part = True, presenter.refusal(part)
        elif type(part) is Thought:
            has_reasoning = True
            if part.text:
                presenter.note_summary(part)
        else:
            has_reasoning = has_reasoning or part.state is not None
            if type(part) is Call:
                if _present_call(part, choice, presenter):
                    calls += 1
                else:
                    lost_calls += 1
                    hidden.add(len(parts))
            elif type(part) is not Text and not presenter.shows(part, "unsupported_media_type"):
                hidden.add(len(parts))
        parts.append(part)
    choice.finish = presenter.finish(choice.finish, calls, lost_calls, refused)
    if has_reasoning and not presenter.copied:
        _seal(choice, parts, hidden, presenter.new_carrier())
    else:
        choice.parts = _without(parts, hidden) if hidden else parts


def _without(parts: list[Part], hidden: set[int]) -> list[Part]:
    return [part for index, part in enumerate(parts) if index not in hidden]


def _present_call(call: Call, choice: Choice, presenter: Presenter) -> bool:
    """False if the client cannot be given it."""
    cut_off = call is choice.parts[-1] and choice.finish.reason in (LENGTH, UNFINISHED)
    restorer = presenter.calls()
    return restorer.fit_arguments(call, restorer.restore(call), presenter.traits.object_arguments, cut_off)


def _seal(choice: Choice, read: list[Part], hidden: set[int], carrier: Carrier) -> None:
    """Replace the state on the parts that were `read` with envelopes on those that the client gets."""
    parts: list[Part] = []
    for index, part in enumerate(read):
        shown = part.text != "" if type(part) is Text or type(part) is Thought else index not in hidden
        carrier.before(part, shown)
        if carrier.uses_blocks and (shown or type(part) is Text or type(part) is Thought):
            _end_block(parts, carrier)
        if type(part) is Thought:
            carrier.after_thought(part, part.text, len(part.text))
            shown = shown or carrier.uses_blocks
        elif type(part) is Text:
            carrier.after_text(len(part.text))
        if shown:
            parts.append(part)
    if carrier.uses_blocks:
        _end_block(parts, carrier)
    else:
        for part in parts:
            carrier.place(part)
    choice.parts, choice.state = parts, carrier.close()
    carrier.report_unsent()


def _end_block(parts: list[Part], carrier: Carrier) -> None:
    envelope = carrier.seal_new()
    if envelope is not None:
        if parts and isinstance(parts[-1], Thought) and parts[-1].state is None:
            parts[-1].state = envelope
        else:
            parts.append(Thought("", ROOT, envelope))
