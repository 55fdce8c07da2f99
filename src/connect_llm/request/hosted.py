"""Deciding which hosted tools a target gets, and with which options. What it does not get, the model is told."""

from typing import Final

from ..core.conversion import Conversion
from ..ir.hosted import HostedOption, HostedSupport, HostedTool
from ..ir.parts import Hosted
from ..ir.request import FittedRequest, Mode, ToolChoice

_NAMES: Final = {Hosted.WEB_SEARCH: "web search", Hosted.WEB_FETCH: "web fetch", Hosted.CODE: "code execution"}
# These say what a tool may reach. Without one it would read what the client has ruled out, so it is not sent.
_BOUNDARIES: Final = (HostedOption.ALLOWED_DOMAINS, HostedOption.BLOCKED_DOMAINS, HostedOption.OFFLINE)
# An agent takes any text for the tool's result, and a model that is asked to search will play along unless it is told.
_UNAVAILABLE: Final = (
    "Built-in {} is not available in this conversation. Never make up its results or claim to have used it. "
    "If the task needs it and no other tool can do the job, say so."
)


def fit_hosted(request: FittedRequest, job: Conversion) -> None:
    """Runs before the history is repaired, since it may add a message."""
    choice = request.choice
    if choice is not None and choice.mode is Mode.NONE and not (request.tools and request.traits.hosted_choice):
        request.hosted = []  # nothing else would stop them
        return
    if choice is not None and choice.allowed:
        _fit_choice(choice, request, job)
    declared, request.hosted = request.hosted, []
    instructions: list[str] = []
    for tool in sorted(declared, key=lambda tool: tool.kind is Hosted.WEB_FETCH):  # a fetch may join the search
        name = _NAMES[tool.kind]
        # Codex offers an offline search beside its functions in every request, and does as well without it.
        if not _admit(tool, request, instructions, job) and not (tool.offline and request.tools):
            instructions.append(_UNAVAILABLE.format(name))
    request.hosted.sort(key=lambda tool: tool.position)
    if choice is not None and choice.hosted:
        _keep_chosen(choice, request, job)
    if instructions:
        request.instruct("\n".join(instructions), declared[0].at)


def fit_mcp_servers(request: FittedRequest, job: Conversion) -> None:
    if not (request.traits.mcp_servers and request.rules.functions):
        job.report("hosted_tool_omitted", request.mcp_servers[0].at, "the target calls no MCP servers")
        request.mcp_servers = ()
    elif request.choice is not None and request.choice.mode is Mode.NONE:
        request.mcp_servers = ()


def reserved_names(request: FittedRequest) -> list[str]:
    """The names that no function may have."""
    return [request.traits.hosted[tool.kind].name for tool in request.hosted if tool.kind in request.traits.hosted]


def _admit(tool: HostedTool, request: FittedRequest, instructions: list[str], job: Conversion) -> bool:
    """Add the tool to the request, if the target can run it."""
    if tool.kind is Hosted.WEB_SEARCH and (encoder := job.options.web_search_encoder):
        encoded: object = encoder(job.route.target, job.values.detach(tool.config, tool.at))
        if isinstance(encoded, dict):
            tool.encoded = job.values.detach(encoded, "web_search_encoder")
            request.hosted.append(tool)
            return True
    name, support = _NAMES[tool.kind], request.traits.hosted.get(tool.kind)
    search = request.traits.hosted.get(Hosted.WEB_SEARCH)
    as_search = support is None and tool.kind is Hosted.WEB_FETCH and search is not None and search.opens_pages
    support = search if as_search else support
    if support is None:
        job.report("hosted_tool_omitted", tool.at, f"this model has no {name} in this format")
    elif request.tools and request.rules.functions and not request.rules.search_with_functions:
        job.report("hosted_tool_omitted", tool.at, f"this model cannot have {name} beside functions")
    elif _keeps_boundaries(tool, support, job):
        _drop_other_options(tool, support, instructions, job)
        if as_search:
            _fetch_by_search(tool, request, job)
        else:
            request.hosted.append(tool)
        return True
    return False


def _keeps_boundaries(tool: HostedTool, support: HostedSupport, job: Conversion) -> bool:
    lost = [option for option in tool.places if option in _BOUNDARIES and option not in support.options]
    if tool.allowed_domains and tool.blocked_domains and not (lost or support.both_domain_lists):
        lost = [HostedOption.BLOCKED_DOMAINS]
    for option in lost:
        message = f"the target's {_NAMES[tool.kind]} cannot keep this limit, so the tool is left out"
        job.report("hosted_tool_omitted", tool.places[option], message)
    return not lost


def _drop_other_options(tool: HostedTool, support: HostedSupport, instructions: list[str], job: Conversion) -> None:
    name = _NAMES[tool.kind]
    for option, at in list(tool.places.items()):
        if option in support.options:
            continue
        if option is HostedOption.PERIOD and tool.period is not None:
            instructions.append(f"Use only web sources published between {tool.period.start} and {tool.period.end}.")
            job.report("hosted_tool_limit_omitted", at, f"the time range of the {name} is asked for, not enforced")
        elif option is not HostedOption.CONTEXT_SIZE or tool.context_size != "medium":  # the default is no loss
            job.report("web_search_options_approximated", at, f"the target's {name} has no {option}")
        tool.clear_option(option)


def _fetch_by_search(fetch: HostedTool, request: FittedRequest, job: Conversion) -> None:
    search = next((tool for tool in request.hosted if tool.kind is Hosted.WEB_SEARCH), None)
    job.report("web_fetch_as_search", fetch.at, "the target opens pages with its web search")
    if search is None:
        fetch.kind = Hosted.WEB_SEARCH
        request.hosted.append(fetch)
        return
    if (fetch.allowed_domains, fetch.blocked_domains) != (search.allowed_domains, search.blocked_domains):
        job.report("hosted_tool_limit_omitted", fetch.at, "pages are opened within the domains of the search")
    if search.max_uses and fetch.max_uses:
        search.max_uses += fetch.max_uses
    elif fetch.max_uses:
        job.report("web_search_options_approximated", fetch.places[HostedOption.MAX_USES], "the search has no limit")


def _fit_choice(choice: ToolChoice, request: FittedRequest, job: Conversion) -> None:
    """Where a choice cannot name hosted tools, the tools that it rules out are removed."""
    traits = request.traits
    chosen = [tool for tool in request.hosted if tool.key in choice.allowed]
    if chosen and not traits.hosted:
        return  # it is reported, like any choice of a tool that the target does not get
    keys = [tool.key for tool in chosen]
    choice.allowed = [key for key in choice.allowed if key not in keys]
    if traits.hosted_choice and (choice.named or traits.allowed_tools):
        choice.hosted = chosen
    elif chosen or not (choice.named or traits.allowed_tools):
        if len(chosen) < len(request.hosted) or (request.tools and not choice.allowed):
            job.report("allowed_tool_names_approximated", choice.at, "the tools that are not allowed were removed")
        request.hosted, choice.named = chosen, False
        if not choice.allowed:
            request.tools = []


def _keep_chosen(choice: ToolChoice, request: FittedRequest, job: Conversion) -> None:
    sent = [tool for tool in choice.hosted if tool in request.hosted]
    if len(sent) < len(choice.hosted):
        job.report("tool_choice_omitted", choice.at, "the tool choice names a tool that the target does not get")
    choice.hosted = sent
    if not (sent or choice.allowed):
        request.choice = None
