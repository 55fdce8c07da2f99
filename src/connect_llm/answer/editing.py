"""Undoing, in one choice of an answer, the stand-ins that its request used for JSON output and stop sequences."""

import re
from collections import deque

from ..core.conversion import Conversion
from ..core.jsontext import whole_characters
from ..core.paths import At
from ..ir.notes import Edits
from ..ir.parts import Call, Citation, Logprob, Part, Text
from ..ir.response import STOP, Choice, Finish, moved_to
from .filters import JsonFinder, NullRemover, StopCutter, TextFilter, Unquoter


class Editor:
    """Responses and streams both drive it. All the choice's text is one text to it, whatever its parts."""

    def __init__(self, edits: Edits, job: Conversion) -> None:
        self.size = 0  # of the text that the client has been given
        self._job = job
        self._answer_tool = edits.answer_tool
        self._finder = JsonFinder(edits.wrapped)
        self._cutter = StopCutter(edits.stops)
        self._filters: list[TextFilter] = [self._finder] if edits.finds_json else []
        if edits.null_keys:
            self._filters.append(NullRemover(edits.null_keys))
        if edits.unquoted:
            self._filters.append(Unquoter())
        if edits.stops:
            self._filters.append(self._cutter)
        self._logprobs: deque[Logprob] = deque()  # of tokens that the client has not been given
        self._token_start = 0  # of the first of those, in the upstream's text

    @property
    def stopped(self) -> bool:
        return self._cutter.matched is not None

    def push(self, text: str) -> str:
        for text_filter in self._filters:
            text = text_filter.push(text)
        self.size += len(text)
        return text

    def doubt(self) -> re.Pattern[str] | None:
        """As `TextFilter.doubt`. None with several filters, since each sees what the one before has left."""
        return self._filters[0].doubt() if len(self._filters) == 1 else None

    def flush(self) -> str:
        text = ""
        for text_filter in self._filters:
            text = text_filter.push(text) + text_filter.flush()
        self.size += len(text)
        return text

    def interrupt(self) -> str:
        """Reasoning, a signature or a hosted tool comes next. No stop sequence spans that, but JSON may follow."""
        text = self._cutter.flush()
        self.size += len(text)
        return text

    def takes_as_text(self, call: Call) -> bool:
        """Whether this call is the JSON answer. If so, push its arguments next."""
        if not self._answer_tool or call.name != self._answer_tool:
            return False
        self._finder.discard()
        return True

    def arguments_of(self, call: Call) -> str:
        given = call.arguments
        return whole_characters(given) if isinstance(given, str) else self._job.values.dumps(given)

    def moved(self, citation: Citation) -> Citation | None:
        """Its place in the text that the client has. None if its span came after a stop.

        A citation of the words around the JSON loses its span, and so becomes a source of the answer as a whole.
        """
        start = min(max(citation.start - self._finder.skipped, 0), self.size)
        end = min(max(citation.end - self._finder.skipped, 0), self.size)
        is_gone = self.stopped and start == self.size and citation.start < citation.end
        return None if is_gone else moved_to(citation, start, end)

    def given_logprobs(self, more: list[Logprob]) -> list[Logprob]:
        """Those whose tokens have reached the client since the last call."""
        waiting, skipped, given = self._logprobs, self._finder.skipped, []
        waiting.extend(more)
        while waiting and self.size and self._token_start < skipped + self.size:
            logprob = waiting.popleft()
            self._token_start += len(logprob.token)
            if self._token_start > skipped:
                given.append(logprob)
        return given

    def finish(self, finish: Finish, at: At) -> Finish:
        if self._finder.dropped_words:
            self._job.report("text_beside_json_omitted", at, "the model wrote more than the JSON that was asked for")
        return Finish(STOP, "", finish.at, self._cutter.matched) if self.stopped else finish


def edit_choice(choice: Choice, editor: Editor) -> None:
    parts: list[Part] = []
    for part in choice.parts:
        if isinstance(part, Call) and editor.takes_as_text(part):
            part = Text(editor.arguments_of(part), None, part.state)
        elif isinstance(part, Call):
            _add_text(parts, editor.flush())
        elif not (isinstance(part, Text) and part.text):
            _add_text(parts, editor.interrupt())
        if isinstance(part, Text):
            part.text = editor.push(part.text)
            if part.text or part.state is not None:
                parts.append(part)
        elif not editor.stopped:
            parts.append(part)
    _add_text(parts, editor.flush())
    choice.parts, choice.finish = parts, editor.finish(choice.finish, choice.at)
    choice.citations = [moved for citation in choice.citations if (moved := editor.moved(citation))]
    choice.logprobs = editor.given_logprobs(choice.logprobs)


def _add_text(parts: list[Part], text: str) -> None:
    if parts and isinstance(parts[-1], Text):
        parts[-1].text += text
    elif text:
        parts.append(Text(text))
