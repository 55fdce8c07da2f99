import pytest

pytest.register_assert_rewrite("tests.answers.client")

from .client import streamed, whole  # noqa: E402


@pytest.fixture(params=[whole, streamed], ids=["whole", "streamed"])
def answer(request):
    """Converts an answer given as parts, once as a response and once as a stream."""
    return request.param
