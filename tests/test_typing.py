"""A user's own mypy, run on the installed package, accepts correct code and catches misuse."""

import re
import subprocess
import sys

import pytest

pytest.importorskip("mypy")

CORRECT = """\
from typing import Any, assert_type

import connect_llm
from connect_llm import Adaptation, Connect, ConversionContext, ErrorResult, Format, Media, Options, Reasoning


def no_seed(request: dict[str, Any], adaptation: Adaptation) -> None:
    adaptation.warning("seed_omitted", "seed", "no seed")


connect = Connect(lambda url: Media("image/png", "AAAA"))
options = Options(provider_profile=no_seed, claude_default_max_tokens=lambda model: 100)
context = ConversionContext(options, reasoning=Reasoning.Intent(effort="high"))
result = connect.convert_response(Format.CLAUDE, "openai", b"{}", context)
stream = connect.new_response_stream("claude", "openai", context=context)
assert_type(result.usage.billed.input_tokens, int)
assert_type(stream.accept("{}")[0].sse(), bytes)
if isinstance(result, ErrorResult):
    assert_type(result.retry_after, float | None)
"""
MISUSE = {
    "connect_llm.Conect": "attr-defined",
    "context.upstreamModel = 'gpt-5'": "attr-defined",
    "context.reasoning = 'high'": "assignment",
    "Options(toolLossPolicy=None)": "call-arg",
    "Options(claude_default_max_tokens='100')": "arg-type",
    "Options(provider_profile='deepseek')": "arg-type",
    "Connect(lambda url: b'bytes')": "arg-type",
    "connect.convert_request('openai', 'claude', ['message'])": "arg-type",
    "connect.convert_request('openai', 'claude', {}, options)": "arg-type",
    "connect.new_response_stream('claude', 'openai', context)": "arg-type",
    "stream.accept('{}').sse()": "attr-defined",
    "result.json.encode()": "attr-defined",
    "result.status": "attr-defined",
    "result.usage.input_tokens = 0": "misc",
}


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """Each line that mypy refuses, with its error's code."""
    folder, lines = tmp_path_factory.mktemp("user"), [*CORRECT.splitlines(), *MISUSE]
    (folder / "user.py").write_text("\n".join(lines), encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "--no-color-output", "user.py"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 1, run.stdout + run.stderr
    found = re.findall(r"^user\.py:(\d+): error: .*\[([a-z-]+)\]$", run.stdout, re.MULTILINE)
    return {(lines[int(number) - 1], code) for number, code in found}


def test_correct_code_passes(errors):
    assert [error for error in errors if error[0] not in MISUSE] == []


@pytest.mark.parametrize(("line", "code"), MISUSE.items())
def test_misuse_is_caught(errors, line, code):
    assert (line, code) in errors
