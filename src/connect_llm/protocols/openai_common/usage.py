"""Usage. The two formats differ only in their words for input and output."""

from ...core.fields import count, mapping
from ...core.format import Format
from ...core.paths import Json
from ...core.usage import Usage

_AT = "usage"
_LIFETIMES = "cache_write_tokens_details"
_WRITE_KEYS = ("cache_write_tokens", "cached_creation_tokens", "cache_creation_input_tokens")
_HIT_KEYS = ("prompt_cache_hit_tokens", "cached_tokens", "num_cached_tokens")  # DeepSeek, Kimi, Mistral


class Spelling:
    __slots__ = ("format", "input", "input_details", "output", "output_details")

    def __init__(self, format: Format, input: str, output: str) -> None:
        self.format = format
        self.input, self.input_details = f"{input}_tokens", f"{input}_tokens_details"
        self.output, self.output_details = f"{output}_tokens", f"{output}_tokens_details"

    def decode(self, raw: Json) -> Usage:
        details, at = mapping(raw, self.input_details, _AT), (_AT, self.input_details)
        sent, made = count(raw, self.input, _AT), count(raw, self.output, _AT)
        if not sent and raw.get(self.input) is None:
            sent = count(raw, "prompt_cache_hit_tokens", _AT) + count(raw, "prompt_cache_miss_tokens", _AT)
        if details.get("cached_tokens") is not None:
            cached = count(details, "cached_tokens", at)
        else:
            cached = next((count(raw, key, _AT) for key in _HIT_KEYS if key in raw), 0)
        thought = count(mapping(raw, self.output_details, _AT), "reasoning_tokens", (_AT, self.output_details))
        total = count(raw, "total_tokens", _AT)
        if thought and total == sent + made + thought:  # xAI counts reasoning apart from the output
            made += thought
        written = short = long = 0
        if len(details) > 1 or "cached_tokens" not in details:
            for key in _WRITE_KEYS:
                if key in details:
                    written = max(written, count(details, key, at))
        if written:
            lifetimes = mapping(details, _LIFETIMES, at)
            short = min(written, count(lifetimes, "ttl_30m_tokens", (at, _LIFETIMES)))
            long = min(written, count(lifetimes, "ttl_12h_tokens", (at, _LIFETIMES)))
        return Usage(sent, made, total or sent + made, cached, thought, written, 0, 0, short, long, self.format, raw)

    def encode(self, usage: Usage) -> Json:
        inward: Json = {"cached_tokens": usage.cached_tokens}
        outward: Json = {"reasoning_tokens": usage.reasoning_tokens}
        twin = SPELLINGS.get(usage.source)
        if twin is not None and usage.raw is not None:  # modalities and the like cross as they are
            inward = _counts(usage.raw.get(twin.input_details)) | inward
            outward = _counts(usage.raw.get(twin.output_details)) | outward
        if usage.cache_write_tokens:
            inward["cache_write_tokens"] = usage.cache_write_tokens
            if usage.cache_write_30m_tokens or usage.cache_write_12h_tokens:
                short, long = usage.cache_write_30m_tokens, usage.cache_write_12h_tokens
                inward[_LIFETIMES] = {"ttl_30m_tokens": short, "ttl_12h_tokens": long}
        return {
            self.input: usage.input_tokens,
            self.output: usage.output_tokens,
            "total_tokens": usage.total_tokens,
            self.input_details: inward,
            self.output_details: outward,
        }


def _counts(details: Json | None) -> Json:
    return {key: value for key, value in details.items() if type(value) is int and value >= 0} if details else {}


SPELLINGS: dict[Format | None, Spelling] = {
    Format.OPENAI_CHAT: Spelling(Format.OPENAI_CHAT, "prompt", "completion"),
    Format.OPENAI_RESPONSES: Spelling(Format.OPENAI_RESPONSES, "input", "output"),
}
