"""The rules of a dialect that the general passes apply, because an answer must undo them or history must move.

A converted request meets them as narrower traits. A same-format request that breaks one is not copied: it is read and
written like any other, in its own format.
"""

import re
from dataclasses import replace
from functools import lru_cache

from ..core.conversion import Conversion
from ..core.fields import dicts_in
from ..core.format import Format
from ..core.paths import Json
from ..ir.parts import File, FileKind
from ..ir.roles import USER, Role
from ..ir.traits import Forcing, LateSystem, RequestTraits
from .content import MEDIA_PARTS, url_starts_with
from .dialect import Dialect
from .output import lacks_format
from .parameters import has_excess_stops, refuses
from .tools import name_of


@lru_cache(maxsize=256)
def narrow(traits: RequestTraits, dialect: Dialect, target: Format, has_output: bool) -> RequestTraits:
    if dialect.tool_name:
        both = f"(?=(?:{dialect.tool_name})$)(?:{traits.tool_name.pattern})"
        traits = replace(traits, tool_name=re.compile(both))
    if dialect.most_tools is not None:
        traits = replace(traits, most_tools=dialect.most_tools)
    if not dialect.media_urls and dialect.media:  # media that will be left out is not worth fetching
        traits = replace(traits, takes_url=lambda file: False)
    if not dialect.hosted_tools or (target is Format.OPENAI_CHAT and refuses(dialect, "web_search_options")):
        traits = replace(traits, hosted={}, mcp_servers=False)
    if has_output:
        traits = _narrow_output(traits, dialect)
    if target is Format.OPENAI_CHAT:
        return traits  # its messages are fitted as written, which serves copies too
    takes_file = traits.takes_file

    def server_takes_file(file: File, role: Role) -> bool:
        known = bool(dialect.files) if file.kind is FileKind.DOCUMENT else file.kind in dialect.media
        return known and (dialect.result_media or role is USER) and takes_file(file, role)

    traits = replace(traits, takes_file=server_takes_file)
    if dialect.system_messages == "first":
        traits = replace(traits, late_system=LateSystem.NEVER)
    if not dialect.custom_tools:
        traits = replace(traits, custom_tools=False)
    if not dialect.refusal_parts:
        traits = replace(traits, refusals=False)
    return traits


def _narrow_output(traits: RequestTraits, dialect: Dialect) -> RequestTraits:
    """Where there is JSON mode, `profiles/output.py` falls back to it, and reports that in the dialect's own code."""
    forces = {"required", "named"}.issubset(dialect.tool_choices) and dialect.forced_choice == "always"
    json_mode = traits.json_mode and dialect.json_mode
    return replace(
        traits,
        output_schema=traits.output_schema and (dialect.json_schema or json_mode),
        json_mode=json_mode,
        json_with_tools=traits.json_with_tools and dialect.json_with_tools,
        forcing=traits.forcing if forces else Forcing.NEVER,
    )


def needs_lowering(body: Json, dialect: Dialect, job: Conversion) -> bool:
    """Whether a copy of this request would be refused, whatever is done to it in place."""
    target = job.route.target
    if target is Format.OPENAI_RESPONSES:
        return not dialect.custom_tools  # such a server knows only the plainest kinds of tool and item
    if target is Format.OPENAI_CHAT and (has_excess_stops(body, dialect) or lacks_format(body, dialect)):
        return True  # its answer is written anew, with an envelope that a copy of the next request could not open
    for index, tool in dicts_in(body, "tools"):
        if target is Format.OPENAI_CHAT and tool.get("type") == "custom" and not dialect.custom_tools:
            return True
        name = name_of(tool, ("tools", index)) if tool.get("type") == "function" else ""
        if name and dialect.tool_name and not re.fullmatch(dialect.tool_name, name):
            return True
    if body.get("functions") and not dialect.legacy_functions:
        code = dialect.codes.get("functions", "unsupported_request_field")
        job.report(code, "functions", f"{dialect.name} takes functions only as tools")
        return True
    if dialect.result_media and dialect.media_urls:
        return False
    return any(_has_misplaced_media(message, dialect) for _, message in dicts_in(body, "messages"))


def _has_misplaced_media(message: Json, dialect: Dialect) -> bool:
    for _, part in dicts_in(message, "content"):
        for kind in MEDIA_PARTS.keys() & part.keys():
            if not dialect.result_media and message.get("role") == "tool":
                return True
            if not dialect.media_urls and url_starts_with(part, kind, ("http://", "https://")):
                return True
    return False
