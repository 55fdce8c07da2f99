"""Writing content blocks."""

from typing import Final

from ...core.paths import Json
from ...ir.parts import Call, File, FileKind, Inline, StateKind, Thought
from .wire import FORMATS

_KINDS: Final = {
    FileKind.IMAGE: "image",
    FileKind.AUDIO: "audio",
    FileKind.VIDEO: "video",
    FileKind.DOCUMENT: "document",
}


def write_call(call: Call) -> Json:
    return {"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}}


def write_thought(thought: Thought) -> Json:
    state = thought.state
    if state is not None and state.kind is StateKind.REDACTED:
        return {"reasoningContent": {"redactedContent": state.data}}
    shown = {"text": thought.text} if state is None else {"text": thought.text, "signature": state.data}
    return {"reasoningContent": {"reasoningText": shown}}


def write_file(file: File) -> Json:
    given = file.source
    source: Json = {"bytes": given.base64} if isinstance(given, Inline) else {"s3Location": {"uri": file.as_url()}}
    return {_KINDS[file.kind]: {"format": FORMATS.get(file.mime, ""), "source": source}}
