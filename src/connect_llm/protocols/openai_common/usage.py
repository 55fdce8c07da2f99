"""Usage. The two formats differ only in their words for input and output."""

from ...core.format import Format
from ...core.paths import Json
from ...core.usage import Counts, check_counts, read_usage

_LIFETIMES = "cache_write_tokens_details"
_CREATION = "cache_creation_input_tokens"
_NONE: Json = {}


class Spelling:
    __slots__ = ("format", "input", "input_details", "output", "output_details")

    def __init__(self, format: Format, input: str, output: str) -> None:
        self.format = format
        self.input, self.input_details = f"{input}_tokens", f"{input}_tokens_details"
        self.output, self.output_details = f"{output}_tokens", f"{output}_tokens_details"

    def decode(self, raw: Json) -> Counts:
        return read_usage(raw, "usage", self._add_up)

    def _add_up(self, counts: Json, raw: Json) -> Counts:
        details = counts.get(self.input_details) or _NONE
        sent, made, cached = counts.get(self.input), counts.get(self.output) or 0, details.get("cached_tokens")
        if sent is None:
            sent = (counts.get("prompt_cache_hit_tokens") or 0) + (counts.get("prompt_cache_miss_tokens") or 0)
        if cached is None:
            cached = counts.get("prompt_cache_hit_tokens") or counts.get("cached_tokens")  # of DeepSeek and Kimi
            cached = cached or counts.get("num_cached_tokens") or 0  # of Mistral
        thought = (counts.get(self.output_details) or _NONE).get("reasoning_tokens") or 0
        total = counts.get("total_tokens") or sent + made
        check_counts(sent | made | total | cached | thought)
        if thought > 0 and total == sent + made + thought:  # xAI counts reasoning apart from the output
            made += thought
        written = short = long = 0
        if details.get("cache_write_tokens") or "cached_creation_tokens" in details or _CREATION in details:
            written = max(details.get(key) or 0 for key in ("cache_write_tokens", "cached_creation_tokens", _CREATION))
            lifetimes = details.get(_LIFETIMES) or _NONE
            short, long = (min(written, lifetimes.get(key) or 0) for key in ("ttl_30m_tokens", "ttl_12h_tokens"))
            check_counts(written | short | long)
        return +sent, +made, +total, +cached, +thought, +written, 0, 0, +short, +long, self.format, raw

    def encode(self, usage: Counts) -> Json:
        sent, made, total, cached, thought, written, _, _, short, long, source, raw = usage
        inward: Json = {"cached_tokens": cached}
        outward: Json = {"reasoning_tokens": thought}
        if raw is not None and source in SPELLINGS:  # modalities and the like cross as they are
            _add_counts(raw.get(SPELLINGS[source].input_details), inward)
            _add_counts(raw.get(SPELLINGS[source].output_details), outward)
        if written > 0:
            inward["cache_write_tokens"] = written
            if short or long:
                inward[_LIFETIMES] = {"ttl_30m_tokens": short, "ttl_12h_tokens": long}
        return {
            self.input: sent,
            self.output: made,
            "total_tokens": total,
            self.input_details: inward,
            self.output_details: outward,
        }


def _add_counts(details: object, written: Json) -> None:
    if isinstance(details, dict):
        for key in details:
            if key not in written and type(value := details[key]) is int and value >= 0:
                written[key] = value


SPELLINGS: dict[Format | None, Spelling] = {
    Format.OPENAI_CHAT: Spelling(Format.OPENAI_CHAT, "prompt", "completion"),
    Format.OPENAI_RESPONSES: Spelling(Format.OPENAI_RESPONSES, "input", "output"),
}
