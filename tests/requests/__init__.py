"""Contract tests for requests."""

import pytest

pytest.register_assert_rewrite("tests.requests.builders")
