"""Putting a stream's calls together.

By OpenAI's rule a call's first fragment has its id and name, and the rest share its index. Compatible servers leave
out, repeat, reuse or renew each of the three, and split names, so none of them alone tells which call is meant.
"""

from typing import Final

from ...core import fields
from ...core.paths import At, Json
from ...ir.parts import Call, ToolKey, ToolKind
from ...ir.reading import Reading, Shape
from ...ir.stream import PART_COST, Buffer, LiveCall
from ...stream.arguments import OpenCall
from ...stream.choice import ChoiceStream
from .assistant_reader import read_arguments, read_signature

_FRAGMENT: Final = Shape({"index", "id", "type", "function", "custom", "extra_content"})
_BODY: Final = Shape({"name", "arguments", "input"})
_LONGEST_NAME: Final = 1024  # that pieces can add up to; joining more would not be linear


class _Fragment:
    """One entry of a delta's `tool_calls`."""

    def __init__(self, given: Json, at: At, reading: Reading) -> None:
        self.custom = bool(given.get("custom")) and not given.get("function")  # its text is then not JSON
        key = "custom" if self.custom else "function"
        body, where = fields.mapping(given, key, at), (at, key)
        text = fields.string(body, "input", where) if self.custom else read_arguments(body, where, reading)
        reading.set_aside(given, _FRAGMENT, at)
        reading.set_aside(body, _BODY, where)
        self.index = fields.integer(given, "index", at)
        self.id = fields.string(given, "id", at)
        self.name = fields.string(body, "name", where)
        self.text = text if isinstance(text, str) else reading.values.dumps(text)
        self.state = read_signature(given, at, reading) if given.get("extra_content") else None
        self.at = at


class _KnownCall:
    """A call, with the index, id and name that the upstream gave it. The client may be given others."""

    def __init__(self, opened: OpenCall, first: _Fragment) -> None:
        self.opened = opened
        self.index = first.index
        self.id = first.id
        self.name = first.name
        self.custom = first.custom
        self.signed = first.state is not None  # if the server repeats a signature, only the first counts
        self.restarted: list[str] | None = None  # arguments that began anew under its id: a repeat, or another call
        self.named_again = False  # its name came once more, so its arguments may be about to as well


class CallFragments:
    """The calls of one choice."""

    def __init__(self, stream: ChoiceStream, buffer: Buffer, reading: Reading) -> None:
        self._stream = stream
        self._buffer = buffer
        self._reading = reading
        self._by_index: dict[int | None, _KnownCall] = {}
        self._by_id: dict[str, _KnownCall] = {}
        self._by_index_and_id: dict[tuple[int | None, str], _KnownCall] = {}
        self._latest: _KnownCall | None = None

    def add(self, given: Json, at: At) -> LiveCall | None:
        """Returns the call if this fragment only continues its arguments."""
        fragment = _Fragment(given, at, self._reading)
        known = self._owner_by_id(fragment) if fragment.id in self._by_id else self._owner_by_index(fragment)
        if known is None and not (fragment.id or fragment.name or fragment.text):
            return None
        if known is not self._latest:
            self.release()
        if known is None:
            known = self._begin(fragment)
        else:
            self._add_head(known, fragment)
        if fragment.index not in self._by_index:
            self._buffer.hold(PART_COST)
        self._latest = self._by_index[fragment.index] = known
        live = self._add_arguments(known, fragment) if fragment.text else None
        return None if fragment.custom or fragment.name or fragment.state else live

    def release(self) -> None:
        """Something else follows the latest call, so hand over whatever of it was held back."""
        if self._latest is not None:
            self._announce(self._latest)
            self._end_restart(self._latest)

    def is_unfinished(self) -> bool:
        """Whether the latest call may lack some of its arguments."""
        return self._latest is not None and not self._latest.opened.is_whole()

    def is_cut(self) -> bool:
        """Whether the latest call, which will get no more, lacks some or all of its arguments."""
        latest = self._latest
        return latest is not None and (latest.opened.is_half_written() or not latest.opened.live.size)

    def _owner_by_id(self, fragment: _Fragment) -> _KnownCall | None:
        """The call that a fragment with a known id belongs to. None if it begins another under the same id."""
        known = self._by_index_and_id.get((fragment.index, fragment.id)) or self._by_id[fragment.id]
        if not fragment.name:
            return known
        opened, same_name = known.opened, fragment.name == known.name
        if None not in (fragment.index, known.index) and fragment.index != known.index:  # parallel calls share the id
            return known if fragment.text and same_name and opened.repeats(fragment.text) else None
        return None if opened.started and not same_name and opened.is_whole() else known

    def _owner_by_index(self, fragment: _Fragment) -> _KnownCall | None:
        """The call that a fragment with no id, or a new one, belongs to. None if it begins one."""
        known = self._latest if fragment.index is None else self._by_index.get(fragment.index)
        if known is None:  # some servers count fragments, not calls
            return self._latest if self._continues_latest(fragment) else None
        opened, opens_object = known.opened, fragment.text.startswith("{")
        if fragment.id and known.id:  # they differ, but some servers make up an id for every fragment
            is_new = bool(fragment.name) or not fragment.text or (opens_object and opened.is_whole())
        else:
            is_head = bool(fragment.name) and (bool(fragment.id) or opens_object or fragment.name != known.name)
            is_new = is_head and opened.started and opened.is_whole()
        return None if is_new else known

    def _continues_latest(self, fragment: _Fragment) -> bool:
        if self._latest is None or fragment.id or fragment.name or not fragment.text:
            return False
        starts_anew = self._latest.opened.live.size > 0 and fragment.text.startswith("{")
        return not starts_anew and self.is_unfinished()

    def _begin(self, fragment: _Fragment) -> _KnownCall:
        """The client hears of a call only with its first arguments, since until then its name may grow."""
        self._buffer.hold(len(fragment.name))
        opened = self._stream.begin_call(Call(fragment.id, "", "", fragment.at, None, fragment.state))
        opened.is_json = not fragment.custom
        known = _KnownCall(opened, fragment)
        self._note_id(known)
        return known

    def _note_id(self, known: _KnownCall) -> None:
        if known.id:
            self._by_id[known.id] = self._by_index_and_id[known.index, known.id] = known

    def _add_head(self, known: _KnownCall, fragment: _Fragment) -> None:
        """Take what a later fragment says of the call's id, name and state."""
        if fragment.id and not known.id:
            self._buffer.hold(len(fragment.id))
            known.id = fragment.id
            self._note_id(known)
        if fragment.state is not None and not known.signed:
            known.opened.call.state, known.signed = fragment.state, True
        name = fragment.name
        if name and not known.opened.started and len(known.name) < _LONGEST_NAME:
            known.name = name if name.startswith(known.name) else known.name + name
        elif name and not fragment.text:
            self._end_restart(known)
            known.named_again = True

    def _add_arguments(self, known: _KnownCall, fragment: _Fragment) -> LiveCall | None:
        self._announce(known)
        opened, text = known.opened, fragment.text
        is_named, known.named_again = bool(fragment.name) or known.named_again, False
        if is_named and text.startswith("{") and not known.custom:
            if known.restarted is not None and known.restarted[-1].rstrip().endswith("}"):
                self._end_restart(known)
            if known.restarted is None and opened.live.size and opened.is_whole():
                known.restarted = []
        if known.restarted is None:
            return opened.add(text)
        self._buffer.hold(PART_COST + len(text))
        known.restarted.append(text)
        return None

    def _announce(self, known: _KnownCall) -> None:
        if known.name and not known.opened.started:
            call = known.opened.call
            call.id, call.name = known.id, known.name
            call.key = ToolKey(known.name, "", ToolKind.CUSTOM) if known.custom else None
            self._stream.announce(known.opened)

    def _end_restart(self, known: _KnownCall) -> None:
        """Arguments that began anew are over. Unless they are empty or the same as before, they are another call's."""
        if known.restarted is not None:
            text, known.restarted = "".join(known.restarted), None
            if text != "{}" and not known.opened.repeats(text):
                known.opened = self._stream.begin_call(Call(known.id, known.name, "", known.opened.call.at))
                known.signed = False
                known.opened.add(text)
