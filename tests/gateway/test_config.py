import os
import subprocess

import pytest

from connect_llm import Format
from examples.gateway.config import load_models

from .process import COMMAND, PATIENCE, ROOT

CONFIG = """
upstreams.vendor = { format = "claude", url = "http://vendor.invalid/v1", key_env = "VENDOR_KEY" }
models.alias = { upstream = "vendor", model = "name" }
"""


def test_the_sample_config_loads_and_covers_every_format(monkeypatch):
    for vendor in ("ANTHROPIC", "OPENAI", "GEMINI", "DEEPSEEK"):
        monkeypatch.setenv(f"{vendor}_API_KEY", "secret-key")
    models = load_models(ROOT / "examples/gateway/gateway.toml")
    assert {model.upstream.format for model in models.values()} == set(Format)
    assert "secret-key" not in repr(models)


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("VENDOR_KEY", "UNSET_KEY", "UNSET_KEY"),
        ('"claude"', '"clawed"', "clawed"),
        ('upstream = "vendor"', 'upstream = "nobody"', "nobody"),
        ('"name"', '"name", profile = "nonesuch"', "nonesuch"),
        ('"name"', '"name", steam = true', "steam"),
        ('"name"', "name", "line 3"),
    ],
)
def test_a_bad_config_stops_the_start_with_a_message(tmp_path, right, wrong, complaint):
    config = tmp_path / "gateway.toml"
    config.write_text(CONFIG.replace(right, wrong))
    command, env = [*COMMAND, config, "--port", "0"], os.environ | {"VENDOR_KEY": "key"}
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=PATIENCE)
    assert result.returncode == 2
    assert complaint in result.stderr
    assert "Traceback" not in result.stderr
