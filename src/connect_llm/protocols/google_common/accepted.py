"""What Google's servers accept in a request, however its format spells it."""

import re
from collections.abc import Callable
from typing import Final

from ...core.conversion import Conversion
from ...core.diagnostics import Severity
from ...ir.files import GOOGLE_FILES
from ...ir.media_types import PDF, PLAIN_TEXT, WEB_IMAGES, is_office
from ...ir.parts import File, FileKind, Link
from ...ir.request import FittedRequest, Mode, OutputFormat
from ...ir.roles import SYSTEM, TOOL, Role
from ...models import ModelRules
from ...request.media import model_reads
from ...request.tools import is_enforced
from ..common import settings

TOOL_NAME: Final = re.compile(r"[a-zA-Z_][a-zA-Z0-9_.:-]{0,63}")
MOST_FUNCTIONS: Final = 512  # `Tool.function_declarations` in google-genai
SETTING_FITS: Final = {
    "temperature": settings.within(0, 2),
    "top_p": settings.within(0, 1),
    "seed": settings.signed_bits(32),
    "stop": settings.stop_sequences(5, blank=True),
}

# Google fetches these itself. Any other URL needs its bytes.
_OWN_URLS: Final = ("gs://", GOOGLE_FILES, "https://www.youtube.com/", "https://youtube.com/", "https://youtu.be/")
_RESULT_TYPES: Final = (PDF, PLAIN_TEXT, "image/png", "image/jpeg", "image/webp")
_IMAGES: Final = WEB_IMAGES | {"image/heic", "image/heif", "image/avif", "image/bmp", "image/tiff"}
_DOCUMENTS: Final = (PDF, PLAIN_TEXT, "text/markdown", "text/csv", "text/html", "application/rtf")
_HARMS: Final = [
    f"HARM_CATEGORY_{harm}" for harm in ("HARASSMENT", "HATE_SPEECH", "SEXUALLY_EXPLICIT", "DANGEROUS_CONTENT")
]


def takes_file(rules: ModelRules, file: File, role: Role) -> bool:
    if role is TOOL:  # a result holds only bytes (`FunctionResponsePart.file_data` in google-genai)
        return rules.result_media and file.mime in _RESULT_TYPES and not isinstance(file.source, Link)
    if role is SYSTEM or not model_reads(rules, file):
        return False
    if isinstance(file.source, Link) or file.kind in (FileKind.AUDIO, FileKind.VIDEO):
        return True
    return file.mime in _IMAGES or file.mime in _DOCUMENTS or is_office(file.mime)


def takes_url(file: File) -> bool:
    return isinstance(file.source, Link) and file.source.url.startswith(_OWN_URLS)


def takes_output(output: OutputFormat, request: FittedRequest, job: Conversion) -> bool:
    """If not, that is reported."""
    is_forced = request.choice is not None and request.choice.mode is Mode.REQUIRED
    if is_forced:
        message = "JSON output is refused beside a forced call, whose answer has no text to shape"
        job.report("response_format_omitted", output.at, message, Severity.WARNING)
    return not is_forced


def is_strict(request: FittedRequest, job: Conversion) -> bool:
    """Gemini holds all of a request's calls to their schemas, or none."""
    for tool in request.tools:
        if tool.strict:
            return is_enforced(tool, request.rules, job)
    return False


def safety_thresholds(threshold_for: Callable[[str], str | None]) -> dict[str, str]:
    """By the category of harm, those that the host sets."""
    return {harm: threshold for harm in _HARMS if (threshold := threshold_for(harm))}
