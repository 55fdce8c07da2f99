"""Writing a conversation, within Converse's rules on what may share a message."""

import re
from collections import Counter
from typing import Final

from ...core.conversion import Conversion
from ...core.paths import At, Json
from ...ir.media_types import PDF
from ...ir.parts import Call, File, FileKind, Part, Text, Thought
from ...ir.request import Result, Round, Turn, message_of
from ...ir.roles import ASSISTANT, SYSTEM, USER, Role
from ...models import ModelRules
from .cache_points import CachePoints
from .content_writer import write_call, write_file, write_thought
from .wire import FORMATS, is_claude

_ROLE_WORDS: Final = {USER: "user", ASSISTANT: "assistant", SYSTEM: "system"}
_MOST_FILES: Final = {FileKind.IMAGE: 20, FileKind.DOCUMENT: 5}  # in one message, by botocore's `Message`
_NOT_IN_NAMES: Final = re.compile(r"[^A-Za-z0-9()\[\]-]+")
_LONGEST_NAME: Final = 180  # of 200, which leaves room for a number
_BETWEEN_USER_TURNS: Final = "Go on."
_BESIDE_DOCUMENT: Final = "See the attached document."


class MessagesWriter:
    """Neighbours with the same role become one message, as Bedrock would make them."""

    def __init__(self, rules: ModelRules, points: CachePoints, job: Conversion) -> None:
        self.messages: list[Json] = []
        self._rules = rules
        self._points = points
        self._job = job
        self._names: Counter[str] = Counter()  # of the documents so far
        self._role: Role | None = None  # this and the rest are of the last message
        self._content: list[Json] = []
        self._files: list[File] = []
        self._has_results = False

    def write(self, turns: list[Turn]) -> None:
        for turn in turns:
            message = turn.message if isinstance(turn, Round) else turn
            if message.role is not self._role:
                self._begin(message.role)
            for part in message.parts:
                if message.role is USER and not self._has_room_for(part):
                    self._interrupt(message.at)
                self._add(part)
            if type(turn) is Round:
                self._begin(USER)
                self._has_results = True
                for index, call in enumerate(turn.calls):
                    self._add_result(call.id, turn.results[index])
        self._settle_files()
        if self._role is ASSISTANT:
            self._trim_prefill(message_of(turns[-1]).at)

    def _begin(self, role: Role) -> None:
        if self._files:
            self._settle_files()
        self._role, self._content, self._has_results = role, [], False
        self.messages.append({"role": _ROLE_WORDS[role], "content": self._content})

    def _settle_files(self) -> None:
        """At the end of their message."""
        documents = [file for file in self._files if file.kind is FileKind.DOCUMENT]
        if documents and not any("text" in block for block in self._content):
            self._content.append({"text": _BESIDE_DOCUMENT})
            self._job.report("text_added", documents[0].at, "a document needs text beside it in its message")
        self._files.clear()

    def _has_room_for(self, part: Part) -> bool:
        if self._has_results and not self._rules.beside_results:
            return False
        if type(part) is not File:
            return True
        if self._has_results and part.kind is not FileKind.IMAGE and is_claude(self._rules):
            return False  # https://github.com/pydantic/pydantic-ai/issues/6081
        most = _MOST_FILES.get(part.kind)
        return most is None or sum(file.kind is part.kind for file in self._files) < most

    def _interrupt(self, at: At) -> None:
        """A second user message would only be merged with the first, so the assistant must speak between them."""
        self._job.report("assistant_turn_added", at, "this content cannot share a message with what is before it")
        self._begin(ASSISTANT)
        self._content.append({"text": _BETWEEN_USER_TURNS})
        self._begin(USER)

    def _add(self, part: Part) -> None:
        content = self._content
        if type(part) is Text:
            content.append({"text": part.text})
        elif type(part) is Call:
            content.append(write_call(part))
        elif type(part) is File:
            content.append(self._write_file(part))
            if part.kind in _MOST_FILES:
                self._files.append(part)
            if part.kind is not FileKind.IMAGE and not (part.mime == PDF and is_claude(self._rules)):
                return  # Bedrock refuses a cache point straight after it
        else:
            assert isinstance(part, Thought)  # fitting leaves no other kind
            content.append(write_thought(part))
            return
        if part.cache is not None:
            self._points.add(part.cache, content)

    def _add_result(self, id: str, result: Result) -> None:
        blocks: list[Json] = []
        mark = None
        if not isinstance(result.content, str):
            for part in result.content:
                assert isinstance(part, (Text, File))
                mark = part.cache or mark  # a cache point cannot stand within a result
                if isinstance(part, File):
                    blocks.append(self._write_file(part))
                elif part.text.strip():
                    blocks.append({"text": part.text})
        elif result.content.strip():
            blocks.append({"text": result.content})
        written: Json = {"toolUseId": id, "content": blocks or [{"text": "Error" if result.is_error else ""}]}
        if result.is_error and self._rules.result_status:
            written["status"] = "error"
        self._content.append({"toolResult": written})
        if mark := result.cache or mark:
            self._points.add(mark, self._content)

    def _write_file(self, file: File) -> Json:
        block = write_file(file)
        if file.kind is FileKind.DOCUMENT:
            block["document"]["name"] = self._name_of(file)
        return block

    def _name_of(self, file: File) -> str:
        """A document needs a name of few kinds of character, which no other in the request has."""
        given = file.name.removesuffix(f".{FORMATS.get(file.mime)}")
        stem = name = _NOT_IN_NAMES.sub(" ", given[:_LONGEST_NAME]).strip() or "document"
        while self._names[name]:
            self._names[stem] += 1
            name = f"{stem} ({self._names[stem]})"
        self._names[name] = 1
        if given and name != given:
            self._job.report("parameter_adjusted", file.at, "a document's name became one that the target takes")
        return name

    def _trim_prefill(self, at: At) -> None:
        last = next(filter(None, reversed(self._content)))  # an empty block holds a cache point's place
        if last.get("text", "")[-1:].isspace():
            last["text"] = last["text"].rstrip()
            self._job.report("prefill_trimmed", at, "the last assistant turn may not end in white space")
