"""What a host can do about an error. It is kept apart from the cause, which is all that a client is told."""

from typing import Final, NamedTuple


class Advice(NamedTuple):
    """The `setting` that decides an error, by its name in Python, and in `text` what to do with it."""

    setting: str
    text: str


def _advise(verb: str, setting: str) -> Advice:
    return Advice(setting, f"{verb} {setting}")


SET_MODEL: Final = _advise("set", "context.upstream_model")
SET_TOKEN_LIMIT: Final = _advise("set", "Options.claude_default_max_tokens")
DROP_SERVER_STATE: Final = _advise("to go on without it, set", "Options.drop_server_state")
GIVE_RESOLVER: Final = _advise("give Connect a", "media_resolver")
RAISE_DEPTH: Final = _advise("raise", "Options.max_depth")
RAISE_PAYLOAD_SIZE: Final = _advise("raise", "Options.max_payload_bytes")
RAISE_BUFFER_SIZE: Final = _advise("raise", "Options.max_stream_buffer_bytes")
