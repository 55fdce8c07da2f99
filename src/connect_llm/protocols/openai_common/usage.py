"""Usage. The two formats differ only in their words for input and output."""

from ...core.format import Format
from ...core.paths import Json
from ...core.usage import Usage, read_usage

_LIFETIMES = "cache_write_tokens_details"
_CREATION = "cache_creation_input_tokens"
_NONE: Json = {}


class Spelling:
    __slots__ = ("format", "input", "input_details", "output", "output_details")

    def __init__(self, format: Format, input: str, output: str) -> None:
        self.format = format
        self.input, self.input_details = f"{input}_tokens", f"{input}_tokens_details"
        self.output, self.output_details = f"{output}_tokens", f"{output}_tokens_details"

    def decode(self, raw: Json) -> Usage:
        return read_usage(raw, "usage", self.format, self._add_up)

    def _add_up(self, raw: Json) -> tuple[int, ...]:
        details = raw.get(self.input_details) or _NONE
        sent, made, cached = raw.get(self.input), +(raw.get(self.output) or 0), details.get("cached_tokens")
        if sent is None:
            sent = (raw.get("prompt_cache_hit_tokens") or 0) + (raw.get("prompt_cache_miss_tokens") or 0)
        if cached is None:  # DeepSeek, Kimi and Mistral have keys of their own
            cached = raw.get("prompt_cache_hit_tokens") or raw.get("cached_tokens") or raw.get("num_cached_tokens") or 0
        thought = +((raw.get(self.output_details) or _NONE).get("reasoning_tokens") or 0)
        total = +(raw.get("total_tokens") or sent + made)
        if total == sent + made + thought:  # xAI counts reasoning apart from the output
            made += thought
        if not (details.get("cache_write_tokens") or "cached_creation_tokens" in details or _CREATION in details):
            return +sent, made, total, +cached, thought, 0, 0, 0, 0, 0
        written = max(+(details.get(key) or 0) for key in ("cache_write_tokens", "cached_creation_tokens", _CREATION))
        lifetimes = details.get(_LIFETIMES) or _NONE
        short, long = (min(written, +(lifetimes.get(key) or 0)) for key in ("ttl_30m_tokens", "ttl_12h_tokens"))
        return +sent, made, total, +cached, thought, written, 0, 0, short, long

    def encode(self, usage: Usage) -> Json:
        inward: Json = {"cached_tokens": usage.cached_tokens}
        outward: Json = {"reasoning_tokens": usage.reasoning_tokens}
        twin = SPELLINGS.get(usage.source)
        if twin is not None and usage.raw is not None:  # modalities and the like cross as they are
            _add_counts(usage.raw.get(twin.input_details), inward)
            _add_counts(usage.raw.get(twin.output_details), outward)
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


def _add_counts(details: object, written: Json) -> None:
    if isinstance(details, dict) and not details.keys() <= written.keys():
        for key, value in details.items():
            if type(value) is int and value >= 0 and key not in written:
                written[key] = value


SPELLINGS: dict[Format | None, Spelling] = {
    Format.OPENAI_CHAT: Spelling(Format.OPENAI_CHAT, "prompt", "completion"),
    Format.OPENAI_RESPONSES: Spelling(Format.OPENAI_RESPONSES, "input", "output"),
}
