"""What a protocol can hold, as data. Shared code acts on these traits, and never on a format's name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from re import Pattern

from ..models.rules import ModelRules
from ..schemas.rules import SchemaRules
from .hosted import HostedSupport
from .parts import File, Hosted, State
from .roles import Role


class LateSystem(Enum):
    """Where a system message may stand once the conversation has begun."""

    ANYWHERE = auto()
    AFTER_USER = auto()  # after a user turn, and before the assistant's or the end
    NEVER = auto()


class PlainReasoning(Enum):
    """Whose unsigned reasoning a target takes as history."""

    ANYONE = auto()
    OWN = auto()
    NEVER = auto()


class Forcing(Enum):
    """When a call can be forced at no cost to the model's thinking."""

    ALWAYS = auto()
    UNLESS_THINKING = auto()
    NEVER = auto()


class CarrierStyle(Enum):
    """Which field of an answer a client sends back, and so can carry an envelope."""

    BLOCK = auto()  # each reasoning block
    TURN = auto()  # one field of the whole message
    PARTS = auto()  # a text or a call


@dataclass(frozen=True, slots=True, kw_only=True)
class IdRules:
    """The legal ids of calls."""

    pattern: Pattern[str] | None = None  # that the whole id must match
    longest: int = 256  # in characters
    optional: bool = False  # calls may have none
    always_short: bool = False  # `longest` binds an answer's ids too, even if we must make up a new one
    takes_own_back: bool = True  # an id that it issued is good as it was, even if it issued it twice


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class RequestTraits:
    """For one model. A `File` test is asked before a URL is resolved, when the MIME type may be unknown, and after."""

    rules: ModelRules  # of that model
    tool_name: Pattern[str]  # the legal names of tools
    ids: IdRules  # the legal ids of calls
    schemas: SchemaRules  # the legal schemas of tools and output
    takes_file: Callable[[File, Role], bool]  # in the parts of this speaker
    takes_url: Callable[[File], bool]  # it fetches this file itself
    takes_state: Callable[[State, bool], bool]  # on reasoning, or else on text or a call
    upload_vendor: str = ""  # whose stored files it can name by id
    prefers_bytes: bool = False  # a resolver is used even for URLs that the target takes
    file_names: bool = True  # the model sees a document's name
    longest_file_name: int | None = None  # a longer one is cut
    image_detail: bool = False  # an image can say how closely to look at it
    result_detail: bool = True  # so can one in a result
    original_detail: bool = True  # that may be `original`
    least_limit: int = 1  # the lowest token limit
    needs_limit: bool = False  # a request must have a token limit
    object_arguments: bool = False  # a call's arguments are an object, not JSON text
    custom_tools: bool = False  # tools whose input is free text
    allowed_tools: bool = True  # the tool choice can list a subset of the tools
    one_call_setting: bool = True  # a setting forbids parallel calls; if not, the system prompt does
    most_tools: int | None = None  # in one request
    hosted: Mapping[Hosted, HostedSupport] = field(default_factory=dict)  # the tools that it runs itself
    hosted_choice: bool = False  # the tool choice governs those too, and can name them
    mcp_servers: bool = False  # it calls the tools of remote MCP servers
    forcing: Forcing = Forcing.UNLESS_THINKING  # when we may force a call of our own
    output_schema: bool = True  # it has a place for one
    json_mode: bool = True  # and for JSON with no schema
    json_with_tools: bool = True  # either may stand beside tools
    json_mode_with_search: bool = True  # JSON with no schema may stand beside web search
    error_flag: bool = False  # a result can be marked as an error
    error_media: bool = True  # such a result may hold media
    refusals: bool = False  # an assistant's refusal is a part of its own
    blank_text: bool = True  # text that is only white space
    empty_messages: bool = False  # messages with no content
    user_first: bool = False  # the user must have the first turn
    prefill: bool = True  # the assistant may have the last turn
    prefill_with_output: bool = True  # even beside an output schema
    system: bool = True  # there is a system prompt; if not, its text is the user's
    late_system: LateSystem = LateSystem.ANYWHERE  # where later system messages may stand
    plain_reasoning: PlainReasoning = PlainReasoning.NEVER  # whose unsigned reasoning it takes as history
    tagged_reasoning: bool = False  # it may answer with reasoning between tags, which a prompt can also ask for
    dangling_reasoning: bool = True  # reasoning with nothing after it in its turn
    regrouped_reasoning: bool = True  # signed reasoning blocks side by side, though it did not send them so


@dataclass(frozen=True, slots=True, kw_only=True)
class AnswerTraits:
    """What a client of the protocol can be given."""

    ids: IdRules  # the legal ids of calls
    takes_file: Callable[[File], bool]  # an answer may hold this file
    takes_urls: bool = False  # by its URL too
    carrier: CarrierStyle  # where envelopes go
    repeats_reasoning: bool = True  # the envelope holds the reasoning text, which may not come back by itself
    tagged_reasoning: bool = False  # as an upstream, it may give its reasoning between tags in the text
    answer_first: bool = False  # programs that ask for no reasoning take the first part for the answer
    id_prefix: str = ""  # of an answer's id
    needs_time: bool = False  # an answer must say when it was made
    many_choices: bool = False  # a response may hold several answers
    streams_many_choices: bool = False  # so may a stream
    object_arguments: bool = False  # a call's arguments are an object, not JSON text
    streams_arguments: bool = True  # they may come in pieces
    repeats_calls: bool = False  # a stream tells their arguments again at its end
    refusals: bool = False  # a refusal is a part of its own
    summaries: bool = False  # an answer can be a summary of the history, for a client that asked for one
    refusal_finishes: bool = False  # it says "refusal" with its finish reason
    citations: bool = False  # text may cite web pages
    document_citations: bool = False  # and documents
    search_pages: bool = True  # a search that it shows can list the pages that were found
    page_text: bool = False  # a fetch that it shows can have the text of its page
    lists_sources: bool = False  # its clients read links from search results, so each cited page must be in one
    hosted: frozenset[Hosted] = frozenset()  # the hosted tools whose calls and results it can show
    logprobs: bool = True  # text may have log probabilities
