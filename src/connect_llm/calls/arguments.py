"""A call's arguments as text or as an object. They are parsed or serialised only if they came the other way."""

from collections.abc import Mapping

from ..core.conversion import Conversion
from ..core.paths import At, Json
from ..core.values import Values
from ..ir.parts import Call


def as_text(arguments: str | Json, values: Values) -> str:
    if isinstance(arguments, str):
        return arguments if arguments and not arguments.isspace() else "{}"
    return values.dumps(arguments)


def as_object(call: Call, job: Conversion) -> Json | None:
    """None, reported, unless the arguments are blank or a whole JSON object."""
    arguments = call.arguments
    if not isinstance(arguments, str):
        return arguments
    parsed = parse_object(arguments, call.at, job.values)
    if parsed is None:
        if not arguments.strip():
            return {}
        report_invalid(call, job)
    return parsed


def parse_object(text: str, at: At, values: Values) -> Json | None:
    try:
        value = values.parse(text, at)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def report_invalid(call: Call, job: Conversion) -> None:
    job.report("tool_arguments_invalid", call.at, "a call's arguments are not a whole JSON object")


def rename_arguments(call: Call, names: Mapping[str, object], job: Conversion) -> None:
    """Only top-level keys have aliases. Arguments that are not a whole object stay, for the caller to report."""
    given = call.arguments
    arguments = parse_object(given, call.at, job.values) if isinstance(given, str) else given
    if arguments is None:
        return
    call.arguments = {names.get(name, name): value for name, value in arguments.items()}
    if len(call.arguments) < len(arguments):
        job.report("tool_arguments_invalid", call.at, "a call gives an argument under both its name and its alias")
