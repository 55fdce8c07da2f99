"""Writing parts."""

from typing import Final

from ...core.paths import Json
from ...ir.media_types import PDF, type_of_name
from ...ir.parts import Call, File, FileKind, HostedCall, HostedResult, Inline, Native, Part, Text, Thought
from .hosted_parts import write_code
from .wire import RESOLUTIONS

_USUAL_TYPES: Final = {  # `fileData` needs a type, even where nothing tells it
    FileKind.IMAGE: "image/jpeg",
    FileKind.AUDIO: "audio/mp3",
    FileKind.VIDEO: "video/mp4",
    FileKind.DOCUMENT: PDF,
}


def write_part(part: Part) -> Json:
    written: Json
    if type(part) is Text:
        written = {"text": part.text}
    elif type(part) is Call:
        written = {"functionCall": {"id": part.id, "name": part.name, "args": part.arguments}}
        if not part.id:
            del written["functionCall"]["id"]
    elif type(part) is Thought:
        written = {"text": part.text, "thought": True}
    elif type(part) is File:
        written = write_file(part)
        if part.detail in RESOLUTIONS and part.kind is FileKind.IMAGE:
            written["mediaResolution"] = {"level": RESOLUTIONS[part.detail]}
    elif type(part) is HostedCall or type(part) is HostedResult:
        written = write_code(part)
    else:
        assert isinstance(part, Native), "the traits admit no other part"
        return part.value
    if part.state is not None:
        written["thoughtSignature"] = part.state.data
    return written


def write_file(file: File) -> Json:
    if isinstance(file.source, Inline):
        return {"inlineData": {"mimeType": file.mime, "data": file.source.base64}}
    url = file.as_url()
    return {"fileData": {"mimeType": file.mime or type_of_name(url) or _USUAL_TYPES[file.kind], "fileUri": url}}
