"""`connect-llm`: converts saved or piped requests, responses and streams."""

import argparse
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from io import DEFAULT_BUFFER_SIZE, BufferedReader
from typing import BinaryIO, TypeVar

from ..connect import Connect
from ..core.advice import GIVE_RESOLVER, SET_MODEL, SET_TOKEN_LIMIT
from ..core.context import ConversionContext
from ..core.diagnostics import Diagnostic
from ..core.errors import ConversionError
from ..core.format import Format
from ..core.options import LossPolicy, Options
from ..core.result import ConversionResult
from ..pipeline.registry import protocol_of
from ..pipeline.stream import ResponseStreamState
from ..profiles import ProviderProfile
from ..protocols.common.aws_frames import opens_frame
from .records import RecordReader

_FAILED = 2
_INTERRUPTED = 130
_Parsed = TypeVar("_Parsed")
_FLAGS = {SET_TOKEN_LIMIT: "pass --max-tokens", SET_MODEL: "pass MODEL", GIVE_RESOLVER: "this command fetches nothing"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command and return its exit status."""
    arguments = _parse(argv)
    # Bytes on the descriptors themselves: the locale has no say, and nothing is left to flush into a closed pipe.
    try:
        with (
            open(0 if arguments.input == "-" else arguments.input, "rb") as source,
            open(1, "wb", buffering=1 << 16, closefd=False) as output,
        ):
            return _Command(arguments, source, output).convert()
    except BrokenPipeError:
        return 0
    except OSError as error:
        _log(f"connect-llm: {error.filename or 'input or output'}: {error.strerror}")
        return _FAILED
    except KeyboardInterrupt:
        return _INTERRUPTED


class _Command:
    def __init__(self, arguments: argparse.Namespace, source: BufferedReader, output: BinaryIO) -> None:
        self._arguments = arguments
        self._source = source
        self._frames = protocol_of(arguments.target).endpoint.writer(None)
        self._output = output
        options = Options(
            tool_loss_policy=LossPolicy(arguments.policy),
            provider_profile=arguments.profile,
            claude_default_max_tokens=arguments.max_tokens,
        )
        self._context = ConversionContext(options, upstream_model=arguments.model)
        self._reader = RecordReader(self._read, stream=arguments.kind == "stream", max_length=options.max_payload_bytes)

    def convert(self) -> int:
        try:
            if self._arguments.kind == "stream":
                self._convert_stream()
            else:
                self._convert_payloads()
        except ConversionError as error:
            self._output.flush()
            _report(error.diagnostics, f"line {self._reader.line}: ")
            _log(f"connect-llm: {self._describe(error)}")
            return _FAILED
        return 0

    def _read(self, count: int) -> bytes:
        """Flushing before each wait for input writes every event as it arrives, and a file in large blocks."""
        self._output.flush()
        return self._source.read1(count)

    def _convert_payloads(self) -> None:
        connect, arguments = Connect(), self._arguments
        convert = connect.convert_request if arguments.kind == "request" else connect.convert_response
        result = None
        for record in self._reader:
            result = convert(arguments.source, arguments.target, record, self._context)
            self._write((result,))
            _report(result.diagnostics, f"line {self._reader.line}: ")
        if result is None:
            self._reader.line = 1
            raise ConversionError(f"the input holds no {arguments.kind}")

    def _convert_stream(self) -> None:
        state = Connect().new_response_stream(self._arguments.source, self._arguments.target, context=self._context)
        try:
            for record in self._events():
                self._write(state.accept(record))
            self._write(state.finish())
        except ConversionError as error:
            self._write(state.fail("server_error", self._describe(error)))
            self._end_stream(state)
            raise
        self._end_stream(state)

    def _events(self) -> Iterator[str | bytes]:
        if not opens_frame(self._source.peek(1)):
            yield from self._reader
            return
        frames = protocol_of(self._arguments.source).endpoint.reader(self._context.options.max_payload_bytes)
        while chunk := self._read(DEFAULT_BUFFER_SIZE):
            yield from frames.feed(chunk)

    def _end_stream(self, state: ResponseStreamState) -> None:
        if self._arguments.sse:
            self._output.write(state.sse_end)
        self._output.flush()
        _report(state.diagnostics)

    def _write(self, results: Iterable[ConversionResult]) -> None:
        for result in results:
            self._output.write(self._frames.event(result) if self._arguments.sse else f"{result.json()}\n".encode())

    def _describe(self, error: ConversionError) -> str:
        """The parser counts lines from the start of the record, and the user from the start of the file."""
        line, syntax = self._reader.line, error.__context__
        if error.diagnostics:  # They have had a line each.
            return f"line {line}: the {self._arguments.policy} policy refuses this request"
        if not isinstance(syntax, json.JSONDecodeError) or error.path != "$":
            advice = f"; {_FLAGS[error.advice]}" if error.advice in _FLAGS else ""  # Python's options are no use here
            return f"line {line}: {error.message}{advice}"
        place = f"column {syntax.colno} of the record" if syntax.lineno == 1 else f"line {line + syntax.lineno - 1}"
        return f"line {line}: malformed JSON: {syntax.msg.removesuffix(' at')} at {place}"


def _report(diagnostics: Sequence[Diagnostic], prefix: str = "") -> None:
    for diagnostic in diagnostics:
        _log(f"{prefix}{diagnostic}")


def _log(line: str) -> None:
    text = " ".join(line.splitlines()) + "\n"
    with suppress(OSError), open(2, "wb", closefd=False) as errors:  # Results still flow if nobody reads these.
        errors.write(text.encode(errors="backslashreplace"))


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="connect-llm",
        description="Convert LLM requests, responses or a stream. Results go to stdout and diagnostics to stderr.",
        epilog="Example: connect-llm request openai claude claude-sonnet-4-6 --max-tokens 1024 < request.json",
    )
    add = parser.add_argument
    add("kind", choices=("request", "response", "stream"), help="what the input holds")
    add("source", metavar="SOURCE", type=_checked(Format.parse), help=f"the input's format: {', '.join(Format)}")
    add("target", metavar="TARGET", type=_checked(Format.parse), help="the output's format")
    add("model", metavar="MODEL", nargs="?", default="", help="the upstream's model; needed from Gemini and Bedrock")
    add("-i", "--input", metavar="FILE", default="-", help="read FILE in place of stdin")
    add("--max-tokens", metavar="N", type=_positive, help="Claude's token limit for requests that have none")
    add("--sse", action="store_true", help="frame a stream as the target does (SSE or AWS frames), not as JSON lines")
    add(
        "--policy",
        type=str.lower,
        choices=[policy.value for policy in LossPolicy],
        default="allow",
        help="when diagnostics fail a request: never (default), on an error, or on any",
    )
    add(
        "--profile",
        metavar="NAME",
        type=_checked(ProviderProfile.named),
        help=f"fit requests to a provider: {', '.join(ProviderProfile.names())}",
    )
    add("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.sse and arguments.kind != "stream":
        parser.error("--sse applies only to stream")
    return arguments


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # Too slow an import for every run.

        print(parser.prog, version("connect-llm"))
        parser.exit()


def _checked(parse: Callable[[str], _Parsed]) -> Callable[[str], _Parsed]:
    def check(text: str) -> _Parsed:
        try:
            return parse(text)
        except ConversionError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return check


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)
