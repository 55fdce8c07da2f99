"""The conversation that the mocks play, and the checks they make on each of its requests.

The model reads two files in parallel, then two more, then answers with the words that the results held. A second
prompt makes it read one more file and answer again. Each file holds a random word, so the answers are right only if
every result reached the upstream beside its own call.
"""

import re
import secrets
from dataclasses import dataclass

from .values import Call, Refusal, Reply

STEPS = (["a.txt", "b.txt"], ["c.txt", "d.txt"], [], ["e.txt"], [])
SECOND_PROMPT_STEP = 3
TASK_ID = re.compile(r"task-[0-9a-f]{12}")
WORD = re.compile(r"word-[0-9a-f]{8}")
# str.splitlines() breaks at the first three, and an SSE parser must not.
AWKWARD = "\u2028\u2029\x85 é 漢 🙂"


@dataclass
class Received:
    format: str
    target: str
    headers: dict
    body: dict


class Task:
    """`read_call` makes the call that reads a file. `deliver` replaces the way an answer is sent.

    Some agents forget when they resume. From the second prompt on, the turns numbered in `may_lose` may come without
    their state, and the prefix may change once if that takes away state which was sent before. Both are recorded.
    """

    def __init__(self, read_call=lambda name: Call("read", {"path": name}), *, deliver=None, may_lose=()):
        self.id = f"task-{secrets.token_hex(6)}"
        self.files = {name: f"word-{secrets.token_hex(4)}" for names in STEPS for name in names}
        words = list(self.files.values())
        self.prompts = [f"Read the files of {self.id} and list their words.", "Read the last file too."]
        self.answers = [" ".join(words[:-1]), " ".join(words)]
        self.deliver = deliver
        self.received = []
        self.refusals = []
        self.replies = {}
        self.lost_state = set()
        self.prefix_changed = False
        self._read_call = read_call
        self._may_lose = may_lose
        self._previous = {}

    def reply(self, format, vendor, history):
        step = len(history.turns)
        if step > len(self.replies) or step >= len(STEPS):
            raise Refusal("the history holds more assistant turns than were given")
        for index, turn in enumerate(history.turns):
            self._check_state(format, vendor, index, turn, resumed=step >= SECOND_PROMPT_STEP)
            self._check_turn(self.replies[index], turn)
        self._check_prefix(format, history, may_change=step == SECOND_PROMPT_STEP and 0 in self._may_lose)
        calls = [self._read_call(name) for name in STEPS[step]]
        words = " ".join(word for turn in history.turns for word in _words_in_call_order(turn))
        text = f"Reading {AWKWARD} step {step} of {self.id}." if calls else f"Found {AWKWARD} {words}"
        self.replies[step] = Reply(format, f"Thought {secrets.token_hex(8)} {AWKWARD} on step {step}.", text, calls)
        return self.replies[step]

    def _check_state(self, format, vendor, index, turn, resumed):
        given = self.replies[index]
        if given.format != format:
            if vendor.is_signed(turn.state):
                raise Refusal(f"foreign reasoning state in turn {index}")
        elif not turn.state:
            if not (resumed and index in self._may_lose):
                raise Refusal(f"missing reasoning state in turn {index}")
            self.lost_state.add(index)
        elif turn.state != vendor.state(given):
            raise Refusal(f"altered reasoning state in turn {index}")

    def _check_turn(self, given, turn):
        if sorted(call.id for call in turn.calls) != sorted(call_id for call_id, _ in turn.results):
            raise Refusal("unpaired calls: each needs exactly one result, directly after its turn")
        if (turn.text, turn.calls) != (given.text, given.calls):
            raise Refusal(f"altered turn: {turn.text!r} {turn.calls} was given as {given.text!r} {given.calls}")

    def _check_prefix(self, format, history, may_change):
        before = self._previous.get(format, history)
        for old, new in ((before.tools, history.tools), (before.blocks, history.blocks)):
            if new[: len(old)] != old:
                if not may_change:
                    raise Refusal("changed prefix: the request does not extend the one before")
                self.prefix_changed = True
        self._previous[format] = history


def _words_in_call_order(turn):
    ids = [call.id for call in turn.calls]
    results = sorted(turn.results, key=lambda result: ids.index(result[0]))
    return [word for _, text in results for word in WORD.findall(text)]
