"""The life of a stream as a whole: its start, its choices, and its end, which is normal or an error.

A choice is `finished` when its finish reason comes, and the stream has `ended` when the upstream says that it is
over. Neither writes a terminal event, because usage may follow. `close` does, once no more events will come: the
normal ones if the stream `is_whole`, and else an error. After `fail` nothing is written.
"""

from typing import Final

from ..answer.editing import Editor
from ..answer.presenting import Presenter, failed_turn
from ..core.failure import Cause, Failure
from ..core.paths import ROOT, At
from ..core.usage import UsageFormat
from ..ir.reading import Reading
from ..ir.response import FAILED, NO_FINISH, Choice, Finish, Head, Response
from ..ir.stream import PartSink, StreamWriter
from .choice import ChoiceStream
from .editing import EditedChoice
from .presenting import PresentedChoice, SummarySink
from .tags import TaggedChoiceStream
from .tally import Tally

CUT_OFF: Final = Failure(Cause.SERVER_FAULT, "The upstream stream ended before it was complete.", at=ROOT)
LONGEST_REPEATED: Final = 1024  # of a name that every event repeats; else output could grow as the square of input
_MOST_CHOICES: Final = 128


class Lifecycle:
    """With no presenter, the writer gets the answer as the upstream gave it."""

    def __init__(
        self,
        reading: Reading,
        usage: UsageFormat,
        presenter: Presenter | None,
        writer: StreamWriter,
        many_choices: bool,
    ) -> None:
        self.reading = reading
        self.tally = Tally(usage, reading.values)
        self.presenter = presenter
        self.writer = writer
        self.buffer = writer.buffer
        self.many_choices = many_choices
        self.response = Response(Head("", ""), [])  # a reader sets its head until the start: some servers open blank
        self.choices: dict[int, ChoiceStream] = {}
        self.started = False
        self.ended = False
        self.failure: Failure | None = None

    def start(self) -> None:
        if not self.started:
            self.started = True
            self.name_answer(self.response.head)
            if self.writer.opens_with_usage:
                self.response.usage = self.tally.checked()
            self.writer.start(self.response)

    def name_answer(self, head: Head) -> None:
        """Give the answer the id and the model that the client is to see."""
        if self.presenter is not None:
            self.presenter.name_answer(head)
            if len(head.id) > LONGEST_REPEATED or len(head.model) > LONGEST_REPEATED:
                head.id, head.model = head.id[:LONGEST_REPEATED], head.model[:LONGEST_REPEATED]
                message = "an id or a model name was cut to a sane length"
                self.reading.report("unsupported_response_field", ROOT, message)

    def choice(self, index: int, at: At) -> ChoiceStream | None:
        """None for a choice that the target cannot keep."""
        if index in self.choices:
            return self.choices[index]
        if index == 0 or (self.many_choices and 0 < index < _MOST_CHOICES):
            return self._add_choice(index, at)
        self.reading.report("multiple_choices_omitted", at, "the target keeps the first answer")
        return None

    def first(self) -> ChoiceStream:
        return self.choices[0] if 0 in self.choices else self._add_choice(0, ROOT)

    def _add_choice(self, index: int, at: At) -> ChoiceStream:
        self.start()
        choice, presenter = Choice([], NO_FINISH, index, at), self.presenter
        sink = self.writer if presenter is None else self._presenting_sink(choice, presenter)
        stream: ChoiceStream
        if presenter is not None and presenter.lifts_tags:
            stream = TaggedChoiceStream(choice, sink, self.buffer, self.reading)
        else:
            stream = ChoiceStream(choice, sink, self.buffer, self.reading)
        self.choices[index] = stream
        return stream

    def _presenting_sink(self, choice: Choice, presenter: Presenter) -> PartSink:
        notes = presenter.notes
        if presenter.wants_summary:
            return SummarySink(choice, self.writer)
        sink = PresentedChoice(presenter, self.writer, choice.index)
        return sink if notes.edits is None else EditedChoice(sink, Editor(notes.edits, presenter.job))

    def finish(self, stream: ChoiceStream, finish: Finish) -> None:
        if finish.reason is FAILED:
            self.fail(failed_turn(finish))
        else:
            stream.finish(finish)

    def fail(self, failure: Failure, at: At | None = None, code: str = "upstream_stream_failed") -> None:
        """`at` is the error's place, if that is not the failure's own."""
        if self.failure is not None:
            return
        self.failure = self.response.failure = failure
        if failure is CUT_OFF:
            self.reading.report("upstream_stream_truncated", ROOT, "the stream stopped early")
        else:
            self.reading.report(code, failure.at if at is None else at, "the stream ends in an error")
        if not self.started:
            self.name_answer(self.response.head)
        self.response.usage = self.tally.unchecked()
        self.writer.fail(self.response, failure)

    def is_whole(self) -> bool:
        """Every choice has finished; or the server gives no finish reasons, and ended with no call half written."""
        finished = 0
        for stream in self.choices.values():
            finished += stream.finished
        if finished:
            return finished == len(self.choices)
        calls = (call for stream in self.choices.values() for call in stream.calls)
        return self.ended and bool(self.choices) and all(call.is_written() for call in calls)

    def close(self) -> None:
        """The upstream has no more to say."""
        if self.failure is not None:
            return
        if not self.is_whole():
            self.fail(CUT_OFF)
            return
        self.response.usage = self.tally.checked()
        for index in sorted(self.choices):
            stream = self.choices[index]
            if not stream.finished:
                stream.finish(NO_FINISH)
            if (failure := stream.sink.end_choice(stream.choice)) is not None:
                self.fail(failure)
                return
            self.response.choices.append(stream.choice)
        self.writer.finish(self.response)
