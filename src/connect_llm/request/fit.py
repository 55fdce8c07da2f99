"""Fitting a request to its target: the steps, in order."""

from collections.abc import Sequence

from ..calls.ids import assign_upstream_ids
from ..core.advice import DROP_SERVER_STATE
from ..core.conversion import Conversion
from ..core.errors import invalid
from ..core.failure import Cause
from ..core.paths import path_of
from ..ir.notes import Prompt
from ..ir.parts import CacheMark, MarkStyle
from ..ir.reading import Reading
from ..ir.request import FittedRequest, Mode, StoredHistory
from ..reasoning.unsealing import Restorer
from .abilities import ask_for_call, ask_for_one_call, remove_functions
from .content import move_media, without_natives
from .history import History
from .hosted import fit_hosted, fit_mcp_servers
from .limit import fit_limit
from .output import OutputPlanner
from .summary import since_compaction
from .tools import lower_tools


def fit_request(request: FittedRequest, reading: Reading, job: Conversion) -> None:
    """Change what a reader has filled in until the target accepts it, and note what its answer must know."""
    items, notes, traits = request.items, request.notes, request.traits
    if request.stored:
        _refuse_stored(request.stored, job)
    if request.limit is not None or traits.needs_limit or job.context.max_output_tokens is not None:
        notes.token_limit = request.limit = fit_limit(request, job)
    notes.one_answer, notes.asked_stops, notes.searches = True, (), False
    if request.mcp_servers:
        fit_mcp_servers(request, job)
    if request.hosted:
        notes.searches = True
        fit_hosted(request, job)
    if request.settings:
        _fit_settings(request)
    if (output := request.output) is not None:
        notes.wants_json = True
        OutputPlanner(output, request, job).fit()
    if reading.has_summary:
        items = since_compaction(items, job)
    if reading.has_natives:
        items = without_natives(items, job)
    if reading.has_reasoning:
        restorer = Restorer(bool(request.hosted), traits, job)
        items = restorer.restore(items)
        if restorer.found_summary:
            items = since_compaction(items, job)
    history = History(request, job)
    history.repair(items)
    if traits.tagged_reasoning:
        notes.prompt = Prompt(request.system + items[-1:])
    calls = history.calls
    if not (calls or request.tools or request.choice):
        return
    if not request.rules.functions:
        remove_functions(request, job)
        calls = []
    if calls:
        notes.call_ids = assign_upstream_ids(history.rounds, calls, traits.ids, job)
    notes.tools = lower_tools(request, calls, job)
    if request.choice is not None and not request.rules.forced_choice and request.choice.mode is Mode.REQUIRED:
        ask_for_call(request.choice, request, job)
    if history.media_must_move:
        move_media(request)


def _fit_settings(request: FittedRequest) -> None:
    """Those that concern more than the writer."""
    settings, notes = request.settings, request.notes
    if "choices" in settings:
        notes.one_answer = settings["choices"].value == 1
    if "stop" in settings:
        notes.asked_stops = tuple(settings["stop"].value)
    if "parallel_calls" in settings:
        ask_for_one_call(request)


def _refuse_stored(references: Sequence[StoredHistory], job: Conversion) -> None:
    """Without it the model would answer a different conversation, so dropping it takes the host's consent."""
    for stored in references:
        name, at = stored.name, stored.at
        if not job.options.drop_server_state:
            problem = "names history that only the source's provider holds; send the whole conversation"
            raise invalid(at, f"{name or 'this'} {problem}", DROP_SERVER_STATE, Cause.UNKNOWN_HISTORY)
        job.report(stored.code, at, f"{name or path_of(at)} names history that the target does not have")


def report_unwritten(marks: Sequence[CacheMark], job: Conversion) -> None:
    for mark in marks:
        if not mark.written:
            code = "cache_control_omitted" if mark.style is MarkStyle.CACHE_CONTROL else "prompt_cache_control_omitted"
            job.report(code, mark.at, f"{mark.style} has no place in the target")
