"""An upstream's address and key, and the request that goes there."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from urllib.parse import quote, urlsplit

from ..core.context import ConversionContext
from ..core.errors import ConversionError
from ..core.format import Format
from ..core.jsontext import to_utf8
from ..core.result import ConversionResult
from ..pipeline.registry import protocol_of
from ..profiles import ProviderProfile
from ..protocols.common.endpoint import Outgoing, Platform
from .messages import JSON, UpstreamRequest, fits_a_header

_URL = re.compile(r"https?://(?:[^\s/?#\[\]]+|\[[0-9a-f:]+\](?::\d+)?)(?:[/?]\S*)?", re.IGNORECASE)
_VERSION = re.compile(r"/v\d\w*(?:/|$)")


@dataclass(frozen=True, slots=True)
class Upstream:
    """A provider's endpoint and the gateway's key for it. Threads can share one.

    name: a stable name. Reasoning state returns only to the name that issued it, unless a context sets `upstream_id`.
    url: the base URL, as the provider's SDK takes it. Empty for the format's own vendor.
    key: an API key or an access token. Empty sends none.
    platform: `azure`, `vertex` or `bedrock`, a cloud that serves the format in its own way, with its own rules.
    headers: sent with each request, and win over ours.
    """

    name: str
    format: Format | str
    url: str = ""
    key: str = field(default="", repr=False)
    _: KW_ONLY
    platform: str = ""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)

    def __post_init__(self) -> None:
        if problem := _problem_of(self):
            raise ConversionError(f"the upstream {self.name!r} {problem}", status=500)


def _problem_of(upstream: Upstream) -> str:
    """A host should learn of these when it starts, not at its first request."""
    platforms = protocol_of(upstream.format).endpoint.platforms
    if upstream.platform not in platforms:
        return f"names the platform {upstream.platform!r}, but its format has only {', '.join(filter(None, platforms))}"
    if not _URL.fullmatch(upstream.url or platforms[upstream.platform].url):
        return "needs a URL such as https://host/path"
    if not all(map(fits_a_header, [upstream.key, *upstream.headers, *upstream.headers.values()])):
        return "has a key or a header with a character that HTTP does not allow, such as a line end"
    return ""


def fit_to_platform(context: ConversionContext, upstream: Upstream) -> None:
    """Give an attempt's context the platform's rules. A profile of the host's own wins."""
    platform = protocol_of(upstream.format).endpoint.platforms[upstream.platform]
    if platform.profile and context.options.provider_profile is None:
        context.options = replace(context.options, provider_profile=ProviderProfile.named(platform.profile))
    family = context.model_family or context.upstream_model
    if platform.family_prefix and family not in (context.options.model_rules or ()):
        context.model_family = platform.family_prefix + family


def request_to(
    upstream: Upstream, converted: ConversionResult, model: str, client_headers: Mapping[str, str], *, counts: bool
) -> UpstreamRequest | None:
    """None if the upstream has no counting call. Nothing of the client's gets in but what the platform picks."""
    endpoint = protocol_of(converted.target).endpoint
    platform = endpoint.platforms[upstream.platform]
    body = converted.value.copy()
    path = platform.stream if converted.stream and platform.stream else platform.generate
    if counts:
        if endpoint.counting is None or not platform.count or platform.counted_models not in model:
            return None
        body, path = {key: body[key] for key in body if key in endpoint.counting.request_keys}, platform.count
    model = model.removeprefix(platform.model_prefix)
    client_headers = {name: value for name, value in client_headers.items() if fits_a_header(value)}
    outgoing = Outgoing(
        model=model, counts=counts, body=body, headers={"content-type": JSON}, client_headers=client_headers
    )
    if upstream.key:
        bearer = platform.key_header == "authorization"
        outgoing.headers[platform.key_header] = f"Bearer {upstream.key}" if bearer else upstream.key
    if platform.prepare is not None:
        platform.prepare(outgoing)
    outgoing.headers.update((name.lower(), value) for name, value in upstream.headers.items())
    converted.value = outgoing.body  # only the result knows whether its numbers need the exact writer
    # The name may be the client's own, so it must not reach beyond its segment of the path.
    path = path.format(model=quote(to_utf8(outgoing.model), safe="@"))
    url = _url(upstream.url or platform.url, platform, path)
    return UpstreamRequest(url, outgoing.headers, converted.json().encode())


def _url(base_url: str, platform: Platform, path: str) -> str:
    base = urlsplit(base_url)
    root = base.path.rstrip("/")
    if not (_VERSION.search(root) or "api-version=" in base.query):
        before, projects, after = root.partition("/projects/")  # Google Cloud has the version before the project
        root = before + platform.version + projects + after
    path, _, query = path.partition("?")
    return base._replace(path=root + path, query="&".join(filter(None, [query, base.query]))).geturl()
