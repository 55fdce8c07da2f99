"""Fitting media to a target: as it is, as the resolver's bytes, as text, or not at all."""

from ..core.advice import GIVE_RESOLVER
from ..core.conversion import Conversion
from ..core.errors import ConversionError, invalid
from ..core.media import Media
from ..core.paths import At, label
from ..ir.files import is_public_url, set_type, text_of
from ..ir.media_types import PDF, PLAIN_TEXT, UNKNOWN, is_office, is_textual, true_type, type_of_name
from ..ir.parts import File, FileKind, Inline, Link, Text, Upload
from ..ir.roles import Role
from ..ir.traits import AnswerTraits, RequestTraits
from ..models import ModelRules


def model_reads(rules: ModelRules, file: File) -> bool:
    """Whether the model takes this kind of media, in a format that has a place for it."""
    if file.kind is FileKind.DOCUMENT:
        return rules.office_documents if is_office(file.mime) else rules.documents or is_textual(file.mime)
    if file.kind is FileKind.IMAGE:
        return rules.images
    return rules.audio if file.kind is FileKind.AUDIO else rules.video


def fit_file(file: File, role: Role, traits: RequestTraits, job: Conversion) -> File | Text | None:
    """Fit a file of a request."""
    if isinstance(file.source, Upload) and file.source.vendor != traits.upload_vendor:
        job.report("file_id_unsupported", file.at, "a file id means nothing to the target")
        return None
    if isinstance(file.source, Link) and _needs_bytes(file, role, traits, job):
        _resolve(file, file.source.url, job)
    if isinstance(file.source, Inline) and not file.source.base64:
        job.report("unsupported_content_block", file.at, "a file is empty, which the target refuses")
        return None
    declared = file.mime
    if isinstance(file.source, Inline):
        _correct(file, file.source)
    if not traits.takes_file(file, role):
        text = text_of(file) if is_textual(file.mime) or file.mime == UNKNOWN else None
        if text is None or "\0" in text:
            _report(file, "unsupported_media_type", f"in a {role} message", job)
            return None
        _relabel(file, PLAIN_TEXT)
        if not traits.takes_file(file, role):
            job.report("text_file_inlined", file.at, "a text file became text in its message")
            return Text(f"{file.name}:\n{text}" if file.name else text, file.cache)
    if file.mime != declared:
        job.report("media_type_changed", file.at, f"a file labelled {label(declared)} is sent as {label(file.mime)}")
    if file.detail not in ("", "auto") and not (traits.image_detail and file.kind is FileKind.IMAGE):
        job.report("unsupported_request_field", file.detail_at, "detail has no equivalent in the target")
        file.detail = ""
    elif file.detail == "original" and not traits.original_detail:
        file.detail = "high"
        job.report("parameter_adjusted", file.detail_at, "detail became high, the most that this model takes")
    if file.name and file.kind is not FileKind.DOCUMENT:
        job.report("unsupported_request_field", file.at, "a file's name has no equivalent in the target")
    elif traits.longest_file_name is not None and len(file.name) > traits.longest_file_name:
        file.name = file.name[: traits.longest_file_name]
        job.report("parameter_adjusted", file.at, f"a file's name was cut to {traits.longest_file_name} characters")
    return file


def _needs_bytes(file: File, role: Role, traits: RequestTraits, job: Conversion) -> bool:
    if not traits.takes_file(file, role):
        return job.resolver is not None and is_textual(file.mime)  # its text can still cross
    return not traits.takes_url(file) or (job.resolver is not None and traits.prefers_bytes)


def _correct(file: File, source: Inline) -> None:
    """Claude refuses a label that the bytes contradict, and only Gemini takes base64 without its padding."""
    data = source.base64
    if len(data) % 4 > 1 and "=" not in data and "\n" not in data:
        source.base64 = data + "=" * (-len(data) % 4)
        source.data_url = ""
    labelled = (type_of_name(file.name) or UNKNOWN) if file.mime == UNKNOWN else file.mime
    mime = true_type(labelled, source.base64)
    if mime != labelled and is_textual(labelled) and mime != PDF and text_of(file) is not None:
        mime = labelled  # text may start with any letters
    if mime != file.mime:
        _relabel(file, mime)


def _relabel(file: File, mime: str) -> None:
    set_type(file, mime)
    if isinstance(file.source, Inline):
        file.source.data_url = ""


def fit_answer_file(file: File, traits: AnswerTraits, code: str, job: Conversion) -> bool:
    """Whether the client can be given this file."""
    if isinstance(file.source, Link) and traits.takes_file(file) and not (traits.takes_urls and is_public_url(file)):
        _resolve(file, file.source.url, job)
    if isinstance(file.source, Upload) or not traits.takes_file(file):
        _report(file, code, "in an answer", job)
        return False
    return True


def _report(file: File, code: str, where: str, job: Conversion) -> None:
    job.report(code, file.at, f"the target takes no {label(file.mime or file.kind)} {where}")


def _resolve(file: File, url: str, job: Conversion) -> None:
    resolved = job.resolved = job.resolved or {}
    media = resolved[url] = resolved.get(url) or _ask_resolver(url, file.at, job)
    file.source = Inline(media.base64_data)
    declared = media.mime_type.partition(";")[0].strip()
    set_type(file, file.mime if file.mime and declared in ("", UNKNOWN) else declared)


def _ask_resolver(url: str, at: At, job: Conversion) -> Media:
    if job.resolver is None:
        raise invalid(at, "the target needs this URL's bytes", GIVE_RESOLVER)
    try:
        media: object = job.resolver(url)
    except ConversionError as error:
        job.hosts_error = error
        raise
    if not isinstance(media, Media):
        raise invalid(at, "the media resolver gave no Media for this URL")
    return media
