"""Reasoning that a client did not ask for, where it would stand in the answer's place.

Programs written for Claude read `content[0].text`. With no tools there is no turn to go on with, so no upstream needs
the reasoning back.
"""

from ..core.conversion import Conversion
from ..core.reasoning import Intent
from ..ir.parts import Call, Compaction, Part, StateKind, Thought, take_state
from ..ir.request import Request


def withhold(part: Part, job: Conversion) -> bool:
    """Take the part's state, unless it is a call's. True if the whole part must go."""
    state = None if type(part) is Call else take_state(part)
    message = "the client asked for no reasoning and has no tools, so it gets the answer alone"
    if type(part) is Thought:
        job.report("reasoning_not_requested", part.at, message)
    elif state is not None and state.kind is not StateKind.PHASE:
        job.report("reasoning_not_requested", state.at, message)
    # A compaction with state travels only in an envelope, so it goes too.
    return type(part) is Thought or (type(part) is Compaction and state is not None)


def wants_answer_only(request: Request, job: Conversion) -> bool:
    """An effort alone is no wish to see reasoning. The host may state one, as for a `-thinking` suffix."""
    intent, preset = request.intent, job.context.reasoning
    if request.tools or request.hosted or (isinstance(preset, Intent) and preset.include_thoughts):
        return False
    return not (intent.mode or intent.include_thoughts) or intent.disabled
