"""What type a file has, by its name or its first bytes."""

import re
from base64 import b64decode
from typing import Final

PDF, PLAIN_TEXT, UNKNOWN = "application/pdf", "text/plain", "application/octet-stream"
WEB_IMAGES: Final = frozenset({"image/png", "image/jpeg", "image/gif", "image/webp"})
ALIASES: Final = {"image/jpg": "image/jpeg", "audio/x-wav": "audio/wav", "audio/wave": "audio/wav"}
_EXTENSIONS: Final = {  # `mimetypes` reads the machine's files, so its answers differ among workers
    "pdf": PDF,
    "txt": PLAIN_TEXT,
    "md": "text/markdown",
    "csv": "text/csv",
    "html": "text/html",
    "json": "application/json",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
    "wav": "audio/wav",
    "mp3": "audio/mp3",
    "mp4": "video/mp4",
}
_OFFICE: Final = (
    "application/msword",
    "application/vnd.ms-",
    "application/vnd.openxmlformats-",
    "application/vnd.oasis.",
)
_TEXTUAL: Final = re.compile(
    r"text/.*|.*\+(?:json|xml|yaml)|message/rfc822|application/(?:x-)?"
    r"(?:json[l5]?|ndjson|xml|ya?ml|toml|csv|sql|graphql|(?:java|ecma|type|shell)script|sh|python(?:-code)?|ruby|perl"
    r"|(?:httpd-)?php|(?:la)?tex|subrip)"
)
# Containers such as MP4 and WebM are left out: their first bytes do not say whether they hold sound or pictures.
_FIRST_BYTES: Final = {
    "image/png": re.compile(rb"\x89PNG\r\n\x1a\n"),
    "image/jpeg": re.compile(rb"\xff\xd8\xff"),
    PDF: re.compile(rb"%PDF-"),
    "image/gif": re.compile(rb"GIF8[79]a"),
    "image/webp": re.compile(rb"RIFF....WEBP", re.DOTALL),
    "image/avif": re.compile(rb"....ftypavi[fs]", re.DOTALL),
    "image/heic": re.compile(rb"....ftyphei[cx]", re.DOTALL),
    "image/bmp": re.compile(rb"BM....\0\0\0\0", re.DOTALL),
    "image/tiff": re.compile(rb"II\*\0|MM\0\*"),
    "audio/wav": re.compile(rb"RIFF....WAVE", re.DOTALL),
    "audio/mp3": re.compile(rb"ID3[\2\3\4]|\xff[\xe3\xf2\xf3\xfa\xfb]"),
    "audio/flac": re.compile(rb"fLaC[\0\x80]"),
}
_RAW_AUDIO: Final = ("audio/pcm", "audio/l16")  # has no header, so it may start with any bytes
# Other labels for the same bytes.
_ALSO_RIGHT: Final = {"audio/mp3": ("audio/mpeg", "audio/aac"), "image/heic": ("image/heif",)}


def type_of_name(name: str) -> str:
    return _EXTENSIONS.get(name.rpartition(".")[2].lower(), "")


def name_for_type(mime: str) -> str:
    return next((f"file.{end}" for end, known in _EXTENSIONS.items() if known == mime), "file")


def true_type(mime: str, data: str) -> str:
    """The type that the base64 `data` starts like, or `mime` if it shows no other."""
    if mime.startswith(_RAW_AUDIO):
        return mime
    try:
        start = b64decode(data[:16] + "==")
    except ValueError:
        return mime
    for shown, pattern in _FIRST_BYTES.items():
        if pattern.match(start):
            return mime if mime in _ALSO_RIGHT.get(shown, ()) else shown
    return mime


def is_textual(mime: str) -> bool:
    return _TEXTUAL.fullmatch(mime) is not None


def is_office(mime: str) -> bool:
    return mime.startswith(_OFFICE)
