"""The config file: upstreams, and the model aliases that lead to them."""

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from connect_llm import ConversionContext, Format, Options, ProviderProfile

CONFIG_VARIABLE = "GATEWAY_CONFIG"


@dataclass(frozen=True)
class Upstream:
    name: str
    format: Format
    url: str
    key: str = field(repr=False)

    def endpoint(self, model: str, stream: bool) -> str:
        match self.format:
            case Format.OPENAI_CHAT:
                return f"{self.url}/chat/completions"
            case Format.OPENAI_RESPONSES:
                return f"{self.url}/responses"
            case Format.CLAUDE:
                return f"{self.url}/messages"
            case Format.GEMINI:
                return f"{self.url}/models/{model}:{'streamGenerateContent?alt=sse' if stream else 'generateContent'}"

    def headers(self) -> dict[str, str]:
        match self.format:
            case Format.OPENAI_CHAT | Format.OPENAI_RESPONSES:
                return {"authorization": f"Bearer {self.key}"}
            case Format.CLAUDE:
                return {"x-api-key": self.key, "anthropic-version": "2023-06-01"}
            case Format.GEMINI:
                return {"x-goog-api-key": self.key}


@dataclass(frozen=True)
class Model:
    upstream: Upstream
    model: str
    options: Options
    stream: bool | None = None
    max_output_tokens: int | None = None

    def new_context(self, alias: str, client_streams: bool) -> ConversionContext:
        return ConversionContext(
            self.options,
            upstream_model=self.model,
            origin_model=alias,
            upstream_id=self.upstream.name,
            upstream_stream=client_streams if self.stream is None else self.stream,
            max_output_tokens=self.max_output_tokens,
        )


def load_models(path: Path) -> dict[str, Model]:
    config = tomllib.loads(path.read_text(encoding="utf-8"))
    upstreams = {name: _upstream(name, **table) for name, table in config["upstreams"].items()}
    return {alias: _model(upstreams, **table) for alias, table in config["models"].items()}


def _upstream(name: str, *, format: str, url: str, key_env: str) -> Upstream:
    return Upstream(name, Format.parse(format), url.rstrip("/"), os.environ[key_env])


def _model(
    upstreams: dict[str, Upstream],
    *,
    upstream: str,
    profile: str | None = None,
    options: dict[str, Any] | None = None,
    **settings: Any,
) -> Model:
    dialect = ProviderProfile.named(profile) if profile else None
    return Model(upstreams[upstream], options=Options(provider_profile=dialect, **(options or {})), **settings)
